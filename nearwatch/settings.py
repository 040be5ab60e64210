"""The settings file, with overrides from the environment and the command line."""

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from alerts.delivery.settings import AlertingSettings
from models.errors import InputError
from nearwatch.api.settings import ConsoleSettings, ServerSettings
from streams.kafka.settings import KafkaSettings
from streams.settings import MonitorSettings
from streams.stores.settings import RedisSettings

PREFIX = "NEARWATCH_"
# Read by command-line options; they are not settings.
OPTION_VARIABLES = {"NEARWATCH_CONFIG", "NEARWATCH_TOKEN", "NEARWATCH_URL"}


class Settings(MonitorSettings):
    data_dir: str = "nearwatch-data"
    redis: RedisSettings = RedisSettings()
    kafka: KafkaSettings = KafkaSettings()
    alerting: AlertingSettings = AlertingSettings()
    server: ServerSettings = ServerSettings()
    console: ConsoleSettings = ConsoleSettings()


def load_settings(
    path: str | Path | None = None,
    overrides: Mapping[str, Any] | None = None,
    environment: Mapping[str, str] = os.environ,
) -> Settings:
    """Settings from a TOML file, then `NEARWATCH_SECTION__KEY` variables, then `overrides`; the last wins.

    Overrides have dotted keys, and those that are None are passed over.

    >>> settings = load_settings(None, {"hotspots.radius": 250}, {"NEARWATCH_HOTSPOTS__SPAN": "14"})
    >>> settings.hotspots.scale("theft")
    Scale(radius=250.0, span=14.0, min_points=3)
    """
    tree = _read(Path(path)) if path else {}
    _check(tree, str(path))
    for name, text in environment.items():
        if name.startswith(PREFIX) and name not in OPTION_VARIABLES:
            _set(tree, name.removeprefix(PREFIX).lower().split("__"), _parse(text))
    _check(tree, f"the {PREFIX}* environment variables")
    for key, value in (overrides or {}).items():
        if value is not None:
            _set(tree, key.split("."), value)
    return _check(tree, "the options")


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise InputError(f"cannot read the settings in {path}: {error}") from None


def _parse(text: str) -> Any:
    """Lists and tables are written as in TOML. Other text is left for `convert`, which knows its type."""
    if text.startswith(("[", "{")):
        try:
            return tomllib.loads(f"value = {text}")["value"]
        except tomllib.TOMLDecodeError:
            return text
    return text


def _set(tree: dict[str, Any], keys: list[str], value: Any) -> None:
    for key in keys[:-1]:
        tree = tree.setdefault(key, {})
        if not isinstance(tree, dict):
            raise InputError(f"the setting `{key}` has no `{keys[-1]}`")
    tree[keys[-1]] = value


def _check(tree: dict[str, Any], source: str) -> Settings:
    try:
        return msgspec.convert(tree, Settings, strict=False)
    except msgspec.ValidationError as error:
        problem = str(error).replace("Object contains unknown field", "unknown key").replace("`$.", "`")
        raise InputError(f"bad setting in {source}: {problem}") from None
