"""The settings file, the environment and the options."""

import pytest

from models.errors import InputError
from nearwatch.settings import load_settings


def settings_from(tmp_path, text, overrides=None, **variables):
    (tmp_path / "nearwatch.toml").write_text(text)
    return load_settings(tmp_path / "nearwatch.toml", overrides, variables)


def test_options_beat_the_environment_which_beats_the_file(tmp_path):
    settings = settings_from(
        tmp_path,
        "[hotspots]\nradius = 100\nspan = 1\nmin_points = 4",
        {"hotspots.radius": 300, "hotspots.span": None},
        NEARWATCH_HOTSPOTS__RADIUS="200",
        NEARWATCH_HOTSPOTS__SPAN="2",
        NEARWATCH_CATEGORIES__EXCLUDE='["stop", "drugs"]',
        NEARWATCH_REDIS__PASSWORD="0123",
        NEARWATCH_TOKEN="not a setting",
    )
    assert settings.hotspots.scale("theft") == (300, 2, 4)
    assert (settings.categories.exclude, settings.redis.password) == (("stop", "drugs"), "0123")


@pytest.mark.parametrize(
    ("text", "variables", "cause"),
    [
        ("[hotspots]\nradious = 100", {}, "unknown key `radious` - at `hotspots`"),
        ("[hotspot]\nradius = 100", {}, "unknown key `hotspot`"),
        ("", {"NEARWATCH_KAFKA__SERVER": "x"}, "environment variables: unknown key `server`"),
        ("[hotspots]\nradius = -1", {}, "hotspots.radius"),
        ("[hotspots]\nradius = nan", {}, "hotspots.radius"),
        ("timezone = 'New York'", {}, "unknown timezone 'New York'"),
        ("[categories.groups]\na = ['theft']\nb = ['Theft ']", {}, "more than one group"),
        ("[kafka]\nusername = 'me'", {}, "go together"),
        ("[hotspots\n", {}, "line 1"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, text, variables, cause):
    with pytest.raises(InputError, match=cause):
        settings_from(tmp_path, text, **variables)
