"""Simulated events of both streams, dealt out in portions."""

from itertools import chain, zip_longest

import msgspec

from nearwatch.simulator.city import City
from nearwatch.simulator.cohort import Cohort, simulated_model


class Feed:
    def __init__(self, seed, towns, days):
        incidents = [City(days, 25, seed + n, jurisdiction=town).events() for n, town in enumerate(towns)]
        people = [
            Cohort(people=40, days=days, seed=seed + n, jurisdiction=town).events
            for n, town in enumerate(towns)
        ]
        self.streams = {
            stream: [event for event in chain(*zip_longest(*each)) if event]
            for stream, each in (("incidents", incidents), ("supervision", people))
        }

    def portion(self, number, of):
        """For each stream, the events of this portion."""
        return {
            stream: events[len(events) * number // of : len(events) * (number + 1) // of]
            for stream, events in self.streams.items()
        }


def model_file(folder):
    (folder / "model.json").write_bytes(msgspec.json.encode(simulated_model()))
    return str(folder / "model.json")
