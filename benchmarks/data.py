"""The real incidents that several benchmarks use."""

from pathlib import Path

from nearwatch.inputs import read_inputs
from streams.events import Incident

PHILADELPHIA = sorted((Path(__file__).parents[2] / "shared" / "data" / "philadelphia").glob("*.csv.gz"))


def philadelphia(*categories: str) -> list[Incident]:
    """Philadelphia's located incidents of 2016 in time order; all categories if none is named."""
    return read_inputs(PHILADELPHIA, category=categories, timezone="America/New_York").reading.incidents
