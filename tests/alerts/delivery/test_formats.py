"""CAP, beats, settings and pacing."""

import json
import re
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from alerts.delivery import pacing
from alerts.delivery.beats import Beats
from alerts.delivery.cap import NAMESPACE, to_cap
from alerts.delivery.settings import Receiver
from alerts.lifecycle import transitions
from models.errors import InputError
from models.units import HOUR, SECOND, to_micros
from nearwatch.settings import load_settings
from tests.streams.alerting.timeline import CONSOLE, PRIVATE, START, person, place

NOW = to_micros(START) + 1234
CAP = {"": NAMESPACE}


def cap_of(record):
    return ElementTree.fromstring(to_cap(record, CONSOLE))


def tags(element):
    return list(dict.fromkeys(child.tag.partition("}")[2] for child in element))


def test_cap_has_the_schemas_elements_in_its_order():
    record = transitions.receive(None, place(), NOW)
    first = cap_of(record)
    assert tags(first) == [
        "identifier",
        "sender",
        "sent",
        "status",
        "msgType",
        "scope",
        "restriction",
        "info",
    ]
    assert " ".join(tags(first.find("info", CAP))) == (
        "category event urgency severity certainty onset headline description web parameter area"
    )
    assert first.findtext("sent", None, CAP) == "2026-03-01T12:00:00-00:00"
    assert first.findtext("info/area/circle", None, CAP) == "39.950000,-75.160000 0.125"

    record = transitions.receive(record, place(severity="critical", evidence={"centre": [1, 2]}), NOW + HOUR)
    update = cap_of(record)
    assert update.findtext("info/area/circle", None, CAP) == "2.000000,1.000000 0.25"
    assert [
        update.findtext(path, None, CAP) for path in ("identifier", "msgType", "references", "info/severity")
    ] == [
        "a-2",
        "Update",
        "default@nearwatch,a,2026-03-01T12:00:00-00:00",
        "Severe",
    ]
    cancel = cap_of(transitions.resolve(record, NOW + 2 * HOUR, "operator-1", "actioned"))
    assert (cancel.findtext("msgType", None, CAP), len(cancel.findtext("references", None, CAP).split())) == (
        "Cancel",
        2,
    )


@given(st.text(min_size=1))
def test_any_text_stays_text_in_cap(text):
    text += "</headline><!--&]]>"
    alert = place(title="x", reason=text, area=text, category=text, jurisdiction=text)
    root = cap_of(transitions.receive(None, alert, NOW))
    assert root.findtext("info/description", None, CAP).endswith("</headline><!--&]]>")
    assert not re.search(r"[\s,<&]", root.findtext("sender", None, CAP))


def test_cap_holds_nothing_personal():
    for alert in (place(), person()):
        assert PRIVATE.encode() not in to_cap(transitions.receive(None, alert, NOW), CONSOLE)


def box(west, south, east, north):
    return [[west, south], [east, south], [east, north], [west, north], [west, south]]


def collection(*features):
    features = [
        {"type": "Feature", "properties": properties, "geometry": {"type": kind, "coordinates": coordinates}}
        for properties, kind, coordinates in features
    ]
    return json.dumps({"type": "FeatureCollection", "features": features})


def test_beats_may_have_holes_parts_and_shared_borders(tmp_path):
    ring = ({"name": "ring"}, "Polygon", [box(0, 0, 3, 3), box(1, 1, 2, 2)])
    isles = ({"name": 7}, "MultiPolygon", [[box(3, 0, 4, 1)], [box(9, 9, 10, 10)]])
    (tmp_path / "beats").write_text(collection(ring, isles), encoding="utf-8-sig")
    beats = Beats(str(tmp_path / "beats"), "name")
    places = [(0.5, 2.5), (1.5, 1.5), (3, 0.5), (9.5, 9.5), (0.5, 3.5)]
    assert [beats.at(*point) for point in places] == [("ring",), (), ("7", "ring"), ("7",), ()]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("not JSON", "cannot read"),
        ("[]", "cannot read"),
        ('{"features": [{"properties": {}, "geometry": null}]}', "cannot read"),
        (collection(), "no beats"),
        (collection(({"DIST": 1}, "Polygon", [box(0, 0, 1, 1)])), "has no 'name'"),
        (collection(({"name": "a"}, "Point", [0, 0])), "is a Point"),
        (collection(({"name": "a"}, "Polygon", [box(2690000, 230000, 2700000, 240000)])), "not in longitude"),
    ],
)
def test_a_bad_beats_file_is_refused_with_its_cause(tmp_path, text, cause):
    (tmp_path / "beats").write_text(text)
    with pytest.raises(InputError, match=cause):
        Beats(str(tmp_path / "beats"), "name")


def test_a_receivers_secrets_may_come_from_the_environment(tmp_path):
    (tmp_path / "s.toml").write_text('[alerting.receivers.night_desk]\ntype = "webhook"\n')
    settings = load_settings(
        tmp_path / "s.toml", None, {"NEARWATCH_ALERTING__RECEIVERS__NIGHT_DESK__SECRET": "123"}
    )
    assert settings.alerting.receivers["night_desk"].secret == "123"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[[alerting.routes]]\nreceivers = ["ops"]', "unknown receiver 'ops'"),
        ('[[alerting.routes]]\nareas = ["9"]', "names no receivers"),
        ('[[alerting.routes]]\narea = ["9"]', "unknown key `area`"),
        ('[alerting.receivers.Ops]\ntype = "webhook"', "bad receiver name"),
        ("[alerting.escalate_after]\nrecidivism_risk = 0", "recidivism_risk"),
    ],
)
def test_bad_settings_name_their_cause(tmp_path, text, cause):
    (tmp_path / "s.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        load_settings(tmp_path / "s.toml", None, {})


@given(st.lists(st.integers(0, 400), min_size=1, max_size=40), st.integers(1, 5))
def test_no_stretch_of_time_holds_more_messages_than_the_limit(gaps, burst):
    receiver = Receiver(type="apprise", per_hour=36, burst=burst)
    now, rested, waiting, sent = NOW, 0, 0, []
    for gap in gaps:
        now, waiting = now + gap * SECOND, waiting + 1
        while waiting and (plan := pacing.plan(receiver, waiting, now, rested, now)).at <= now:
            waiting = 0 if plan.digest else waiting - 1
            rested = pacing.after_message(receiver, rested, now)
            sent.append(now)
        assert not waiting or plan.at <= now + 100 * SECOND
    for first, began in enumerate(sent):
        for last in range(first, len(sent)):
            assert last - first + 1 <= burst + (sent[last] - began) / (100 * SECOND)
