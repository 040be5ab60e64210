"""`nearwatch demo` as a newcomer meets it, which is also the one city with every kind of evidence."""

import re

import pytest
from playwright.sync_api import expect

from tests.nearwatch.console.screens import assert_accessible, details, rows, visit
from tests.nearwatch.demo.running import demo


@pytest.fixture(scope="module")
def entrance(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    # A deployment's settings are in the environment, and the demo must leave that deployment alone.
    with demo(folder, data_dir=str(folder / "real")) as printed:
        yield printed
    assert not (folder / "real").exists()


def test_a_series_emerges_in_a_loaded_city_that_is_said_to_be_simulated(screens, entrance):
    page = screens.open(entrance["links"]["operator"])
    expect(page.get_by_text("Simulated data")).to_be_visible()
    rows(page).filter(has_text=re.compile("Critical.*Burglary: a series of")).first.click()
    expect(details(page).get_by_role("group", name="Search areas")).to_be_visible()
    rows(page).filter(has_text="Emerging hotspot: burglary").first.click()
    for part in ("Observed against expected", "Usual hours", "Offender homogeneity", "Incidents", "History"):
        expect(details(page).get_by_role("heading", name=part, exact=True)).to_be_visible()
    assert_accessible(page)

    visit(page, "Briefing")
    expect(page.locator(".sheet")).to_contain_text(re.compile("Simulated data.*Emerging hotspot: burglary"))
    assert_accessible(page)
    page.emulate_media(media="print")
    expect(page.get_by_role("navigation")).to_be_hidden()


def test_the_map_with_no_base_calls_no_other_host_and_the_analyst_only_reads(screens, entrance):
    page = screens.open(entrance["links"]["analyst"], webgl=True)
    for layer in ("Hotspots", "Incidents", "Near-repeat flows"):
        expect(page.locator(".layer-head", has_text=layer)).to_have_text(re.compile(r"[1-9]\d+$"))
    rows(page).first.click()
    expect(details(page).get_by_role("heading", name="History")).to_be_visible()
    expect(details(page).locator(".actions button")).to_have_count(0)
    assert_accessible(page)
    visit(page, "Analysis")
    expect(page.get_by_role("group", name="Categories").locator("tbody tr")).to_have_count(5)


def test_one_persons_risk_rises_and_a_supervisor_sees_the_loads(screens, entrance):
    page = screens.open(entrance["links"]["officer"])
    expect(rows(page).first).to_contain_text(re.compile(r"(Rising|High).*▲ \d\d"))
    assert 0 < page.get_by_role("img", name="Changed").count() < rows(page).count() / 2
    visit(page, "Notifications")
    rows(page).first.click()
    expect(details(page).get_by_role("heading", name="What changed")).to_be_visible()
    assert_accessible(page)

    page = screens.open(entrance["links"]["supervisor"] + "#/team")
    page.get_by_role("link", name="unit-2").click()
    expect(rows(page).first).to_contain_text("unit-2")
