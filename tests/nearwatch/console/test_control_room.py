"""Operators at their screens, against a real server."""

import csv
import json
import re

from playwright.sync_api import expect

from tests.alerts.delivery.receivers import webhook
from tests.nearwatch.api.serving import BEATS, incident, serving
from tests.nearwatch.console.screens import (
    MARKUP,
    assert_accessible,
    assert_markup_is_text,
    button,
    details,
    rows,
    submit,
    visit,
)
from tests.services import free_port


def series(offender, size=3, **fields):
    """One offender's incidents: an alert, which is critical from six."""
    offenders = [{"id": offender}]
    return [incident(f"{offender}-{n}", n, 60 * n, offenders=offenders, **fields) for n in range(size)]


def tab(page, name):
    return page.locator(".list").get_by_role("button", name=name)


def test_an_acknowledgement_outlasts_a_restart_and_neither_a_gap_nor_a_silence_goes_unseen(
    screens, tmp_path, monkeypatch
):
    settings = {"server.port": free_port()}
    with serving(tmp_path, settings) as api:
        page = screens.open(api.link("operator", name="ann"))
        expect(page.get_by_text("No open alerts")).to_be_visible()
        expect(page.get_by_text("It needs WebGL 2")).to_be_visible()
        api.send(series("o1"))
        rows(page).filter(has_text="Burglary: a series of 3").click()
        button(page, "Acknowledge").click()
        expect(details(page).locator(".standing")).to_have_text("Acknowledged by ann")

    expect(page.get_by_role("alert")).to_contain_text("Connection lost")
    expect(page).to_have_title(re.compile("^CONNECTION LOST"))
    assert_accessible(page)
    with serving(tmp_path) as elsewhere:  # on another port, so that this surely happens unheard
        elsewhere.send(series("o2", category="theft"))

    with serving(tmp_path, settings):
        expect(rows(page)).to_have_text([re.compile("Theft: a series of 3")])
        expect(page.get_by_role("alert")).to_be_empty()
        page.reload()
        tab(page, "Acknowledged").click()
        expect(rows(page)).to_have_text([re.compile("Burglary.*Acknowledged by ann")])

    monkeypatch.setattr("streams.intake.TICK_SECONDS", 0.2)
    with serving(tmp_path, settings | {"feed.minutes": 0.01}):
        expect(page.get_by_role("alert")).to_contain_text("The incident feed is silent")
        tab(page, "Open").click()
        rows(page).filter(has_text="Silent feed").click()
        expect(details(page)).to_contain_text("Tell whoever runs the feed")


def test_two_operators_see_each_others_actions_by_keyboard(screens, api):
    api.send([*series("o1"), *series("o2", 6, category="theft", lat=40.5)])
    ann, bob = (screens.open(api.link("operator", name=name)) for name in ("ann", "bob"))
    for page in (ann, bob):
        expect(rows(page)).to_have_text([re.compile("Critical.*Theft"), re.compile("Warning.*Burglary")])
        page.keyboard.press("j")
        expect(details(page).get_by_role("heading", level=2)).to_contain_text("Theft")
    ann.keyboard.press("a")
    expect(details(bob).locator(".standing")).to_have_text("Acknowledged by ann")
    bob.keyboard.press("n")
    bob.keyboard.type("ask the shops")  # these letters are also shortcuts
    bob.keyboard.press("Control+Enter")
    expect(details(ann).locator("blockquote")).to_have_text("ask the shops")

    ann.keyboard.press("j")
    expect(details(ann).get_by_role("heading", level=2)).to_contain_text("Burglary")
    ann.keyboard.press("s")
    submit(ann, "Shelve")
    expect(tab(bob, "Shelved")).to_have_text("Shelved1")
    bob.keyboard.press("r")
    bob.get_by_label("False alarm").check()
    submit(bob, "Resolve")
    tab(ann, "Resolved").click()
    expect(rows(ann)).to_have_text([re.compile("Theft.*False alarm · bob")])

    api.service.accounts.revoke("bob")
    api.send(series("o3", category="arson"))
    expect(bob.get_by_role("alert").first).to_contain_text("no longer receiving alerts")


def test_markup_shows_as_text_and_a_formula_is_exported_as_text(screens, api):
    api.send([*series(MARKUP, category=MARKUP, area=MARKUP), incident("=1+1", category="=SUM(A1)")])
    page = screens.open(api.link("operator"))
    assert_markup_is_text(page, rows(page))
    rows(page).click()
    button(page, "Note").click()
    submit(page, "Add note", note=MARKUP)
    for part in ("h2", "blockquote", ".section .badge", ".table >> nth=-1"):
        assert_markup_is_text(page, details(page).locator(part))
    assert_markup_is_text(page, page.get_by_label("Category"))

    page.get_by_label("Category").select_option("=SUM(A1)")
    expect(page.get_by_text("Filters hide 1 open alert.")).to_be_visible()
    button(page, "Export").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Incidents as CSV").click()
    (row,) = csv.DictReader(download.value.path().read_text(encoding="utf-8-sig").splitlines())
    assert (row["id"], row["category"], row["lon"]) == ("'=1+1", "'=SUM(A1)", "-75.16")

    button(page, "Show all").click()
    for name in ("Briefing", "Analysis"):
        visit(page, name)
        assert_markup_is_text(page, page.get_by_role("group", name="Active hotspots"))


def test_the_map_answers_the_pointer_plays_back_and_asks_only_the_chosen_host_for_tiles(screens, tmp_path):
    (beats := tmp_path / "beats.geojson").write_text(json.dumps(BEATS))
    with webhook() as tiles:  # it has no tiles to give, and the map must say so
        settings = {"alerting.beats": str(beats), "alerting.beat_name": "BEAT"}
        settings |= {"console.tile_url": tiles.url + "/{z}/{x}/{y}.png", "console.attribution": MARKUP}
        with serving(tmp_path / "data", settings) as api:
            corners = [(-150, 39.949), (150, 39.949), (-150, 39.951), (150, 39.951)]
            api.send([incident(f"i{n}", n, x, lat=y, category=MARKUP) for n, (x, y) in enumerate(corners)])
            page = screens.open(api.link("operator"), webgl=True, also=tiles.address)
            hotspots = page.locator(".layer", has_text="Hotspots").locator(".total")
            expect(hotspots).to_have_text("1")
            expect(page.get_by_label("Beats")).to_be_checked()
            expect(page.locator(".map-notice")).to_contain_text("The base map or the beats did not load")
            assert_markup_is_text(page, page.locator(".credit"))

            page.get_by_text("Layers").click()
            canvas = page.locator(".stage canvas")
            for _ in range(200):  # its outline is cut into tiles by a worker, which gives no sign
                canvas.hover()
                if page.locator(".tip").is_visible():
                    break
                page.wait_for_timeout(100)
            assert_markup_is_text(page, page.locator(".tip"))
            canvas.click()
            button(details(page), "i2").click()
            assert_markup_is_text(page, page.locator(".maplibregl-popup"))

            page.keyboard.press("Escape")
            page.get_by_label("Time shown").fill("-2")
            expect(hotspots).to_have_text("0")
            button(page, "Play back recent weeks").click()
            expect(page.get_by_label("Time shown")).to_have_attribute("aria-valuetext", "Live")
            expect(hotspots).to_have_text("1")
