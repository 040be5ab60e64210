"""How every benchmark measures and reports."""

import resource
import time
from collections.abc import Callable


def best_of(run: Callable[[], object], repeats: int = 3) -> float:
    """The fewest seconds that `run` took, after one run to warm caches and compiled code."""
    run()
    return min(seconds(run) for _ in range(repeats))


def seconds(run: Callable[[], object]) -> float:
    start = time.perf_counter()
    run()
    return time.perf_counter() - start


def peak_megabytes() -> float:
    """The most memory that this process has held."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def report(what: str, measured: str, target: str = "") -> None:
    """Print one row of a Markdown table."""
    print(f"| {what} | {measured} | {target} |", flush=True)
