"""What every benchmark shares."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Options:
    seed: int = 0
    file: Path | None = None  # Grades to use in place of simulated ones.
    import_options: tuple[str, ...] = ()  # What `gradepath import` needs for that file, such as --scale.


@dataclass(frozen=True)
class Row:
    work: str
    ours: float  # Seconds.
    peer_name: str
    peer: float
    target: float  # The least that peer / ours should be; 0.2 means within five times the peer.
    note: str = ""


def seconds(work: Callable[[], object], repeats: int = 5) -> float:
    """The median over some runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)
