import json
import re

import msgspec
import numpy as np
import pytest

from models.incidents import IncidentTable
from models.units import DAY, HOUR
from nearwatch.report.page import write_report
from nearwatch.simulator.city import City
from tests.nearwatch.console.chromium import chromium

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


def traces(text, title):
    return json.loads(re.search(f'aria-label="{title}".*?json">(.*?)</script>', text, re.DOTALL)[1])["data"]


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
    with chromium() as browser:
        page, requests, errors = browser.new_page(), [], []
        page.set_default_timeout(120_000)
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.goto((tmp_path / "report.html").as_uri())
        page.select_option("select", label="burglary")
        page.wait_for_selector("main[aria-busy=false]")
        assert page.locator("h2:visible", has_text="Near repeats").inner_text() == "Near repeats burglary"
        assert page.locator(".chart:visible").count() == page.locator(".plot-container").count() > 12
        assert page.locator("h1").inner_text() == MARKUP
        assert MARKUP in page.locator(".ytick").all_text_contents()
        assert page.locator("#injected, img").count() == 0
        assert (len(requests), errors) == (1, [])


@pytest.mark.parametrize("size", [1, 2, 30])
def test_sections_that_the_data_cannot_support_say_why(tmp_path, size):
    text = written(IncidentTable.of([10] * size, [50] * size, [day * DAY for day in range(size)]), tmp_path)
    assert all(title in text for title in TITLES)
    assert "a date and no time of day" in text
    assert "There are no routes" in text
    assert not re.search(r"\bnan\b", text, re.IGNORECASE)


def test_each_category_has_its_own_hours_and_no_incident_is_drawn_at_its_address(tmp_path):
    lon, lat = np.random.default_rng(0).normal(50, 0.002, (2, 50))
    time = np.arange(50) * DAY + np.repeat([3, 20], [30, 20]) * HOUR
    text = written(IncidentTable.of(lon, lat, time, ["a"] * 30 + ["b"] * 20), tmp_path)
    assert re.findall(r"busiest hour starts at (\d+)", text) == ["03", "03", "20"]
    metres = np.concatenate([trace[axis] for trace in traces(text, "Space and time") for axis in "xy"]) * 1000
    assert set(metres.round() % 100) == {0}


def test_new_york_straight_from_the_download(shared_data, tmp_path):
    text = written(shared_data / "nyc/shootings_2006_2019.csv.gz", tmp_path)
    assert all(title in text for title in [*TITLES, "Entropy against scale", "Risk duration by EOC level"])
    for title in ("By month", "By weekday", "By hour"):
        assert sum(traces(text, title)[0]["y"]) == 17_031
    assert "No offender id is given" in text
