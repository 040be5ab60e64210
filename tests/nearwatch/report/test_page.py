import json
import re

import msgspec
import pytest
from playwright.sync_api import sync_playwright

from models.incidents import IncidentTable
from models.units import DAY
from nearwatch.report.page import write_report
from nearwatch.simulator.city import City
from tests.services import program

MARKUP = "<b id=injected>&amp; </script><img src=x> {{ 7 * 7 }}"
TITLES = [
    "By type",
    "By month",
    "By weekday",
    "By hour",
    "Hotspot map",
    "Knox ratios",
    "Flow map",
    "Piled-up",
]


def written(data, folder, **options):
    """The page without the chart library."""
    write_report(data, folder / "report.html", **options)
    return (folder / "report.html").read_text(encoding="utf-8").partition("<script>")[0]


def test_it_draws_in_a_browser_with_no_request_no_markup_and_no_offender(tmp_path):
    names = {"theft": MARKUP, "burglary": "burglary"}
    incidents = [
        msgspec.structs.replace(incident, category=names[incident.category])
        for incident in City(days=150, per_day=15).incidents()
        if incident.category in names
    ]
    text = written(msgspec.to_builtins(incidents), tmp_path, title=MARKUP)
    assert not {person["id"] for i in incidents for person in i.offenders or ()} & set(
        re.findall(r"[\w-]+", text)
    )
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=program("chromium"), args=["--enable-unsafe-swiftshader"]
        )
        page, requests, errors = browser.new_page(), [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.goto((tmp_path / "report.html").as_uri())
        page.select_option("select", label="burglary")
        assert page.locator("h2:visible", has_text="Near repeats").inner_text() == "Near repeats burglary"
        assert page.locator(".chart:visible").count() == page.locator(".plot-container").count() == 12
        assert page.locator("h1").inner_text() == MARKUP
        assert MARKUP in page.locator(".ytick").all_text_contents()
        assert page.locator("#injected, img").count() == 0
        assert (len(requests), errors) == (1, [])
        browser.close()


@pytest.mark.parametrize("size", [1, 2, 30])
def test_sections_that_the_data_cannot_support_say_why(tmp_path, size):
    text = written(IncidentTable.of([10] * size, [50] * size, [day * DAY for day in range(size)]), tmp_path)
    assert all(title in text for title in TITLES)
    assert "a date and no time of day" in text
    assert "There are no routes" in text
    assert not re.search(r"\bnan\b", text, re.IGNORECASE)


def test_new_york_straight_from_the_download(shared_data, tmp_path):
    text = written(shared_data / "nyc/shootings_2006_2019.csv.gz", tmp_path)
    assert all(title in text for title in [*TITLES, "Entropy against scale", "Risk duration by EOC level"])
    charts = dict(re.findall(r'aria-label="([^"]*)".*?json">(.*?)</script>', text, re.DOTALL))
    for title in ("By month", "By weekday", "By hour"):
        assert sum(json.loads(charts[title])["data"][0]["y"]) == 17_031
