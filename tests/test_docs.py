"""The manual stays true to the product."""

import re
from pathlib import Path

import pytest

import nearwatch
from nearwatch.cli import COMMANDS
from nearwatch.settings import load_settings

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("deploy/*.md")]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        file = page.parent / target if target else page
        assert file.exists(), target
        assert not anchor or anchor in anchors(file), f"{target}#{anchor}"


def test_every_example_of_settings_loads(tmp_path):
    examples = [
        text for page in PAGES for text in re.findall(r"```toml\n(.*?)```", page.read_text(), re.DOTALL)
    ]
    assert len(examples) > 10
    for text in examples:
        named = re.findall(r"(?:receivers|escalate_to) = \[\"(\w+)", text)
        receivers = "".join(f"\n[alerting.receivers.{name}]\ntype = 'apprise'" for name in set(named))
        (tmp_path / "example.toml").write_text(text + receivers)
        load_settings(tmp_path / "example.toml", environment={})


def test_the_reference_has_every_command_and_python_name():
    reference = (ROOT / "docs" / "reference.md").read_text()
    for name in [*nearwatch.__all__, *(name for section in COMMANDS.values() for name in section)]:
        assert re.search(rf"`(nearwatch\.)?{name}[` ]", reference), name
    assert all(callable(getattr(nearwatch, name)) for name in nearwatch.__all__)
