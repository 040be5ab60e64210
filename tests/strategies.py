"""Event sequences that are hard on hotspots: lattices, ties, late arrivals, corrections and retractions."""

import random

from hypothesis import strategies as st

from streams.events import Incident
from tests.oracle import HOME, incident

ORIGINS = [HOME, (179.9995, -16.8), (15.6, 78.2), (0.001, 0.001), (30.0, 89.999)]


@st.composite
def event_sequences(draw, longest=120):
    """Hypothesis picks the shape of the feed and a seed; plain random numbers fill it in, far faster."""
    chance = random.Random(draw(st.integers(0, 2**32)))
    origin = draw(st.sampled_from(ORIGINS))
    width, height = draw(st.sampled_from([(0, 0), (3, 3), (14, 0), (6, 6), (10, 2)]))
    pace, lateness = draw(st.sampled_from([0.05, 0.3, 1.0])), draw(st.sampled_from([0, 3, 25]))
    churn = draw(st.sampled_from([0.0, 0.2, 0.5]))
    events, day = [], 0.0
    for serial in range(draw(st.sampled_from([3, longest // 4, longest]))):
        day += pace + (40 if chance.random() < 0.01 else 0)
        name = chance.randrange(serial + 2) if chance.random() < churn else serial
        revision = chance.choice([None, None, 0, 1, 2])
        if events and chance.random() < churn / 4:
            events.append(chance.choice(events))
        elif chance.random() < churn / 2:
            events.append(Incident(str(chance.randrange(serial + 2)), revision=revision, retracted=True))
        else:
            place = 243 * chance.randint(0, width), 243 * chance.randint(0, height)
            if width and height:
                place = place[0] + chance.choice([0, 17, 40]), place[1] + chance.choice([0, 23])
            offenders = [{"id": f"o{chance.randrange(4)}", "age": chance.choice([17, 30])}]
            events.append(
                incident(
                    name,
                    *place,
                    day=round(day) - chance.randint(0, lateness),
                    origin=origin,
                    category=chance.choice(["theft", "theft", "Theft ", "robbery"]),
                    revision=revision,
                    offenders=offenders if chance.random() < 0.3 else None,
                )
            )
    return events
