"""Quick pages take turns.

Threads that share Python's one lock all finish late, and switching among them adds work. One after another, most
finish early, which halves the slowest clicks in a crowd.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock

# Seconds. After that a page goes ahead, so one that waits for the database holds nobody up.
_LONGEST_WAIT = 0.3
_turn = RLock()


@contextmanager
def in_turn() -> Iterator[None]:
    ours = _turn.acquire(timeout=_LONGEST_WAIT)
    try:
        yield
    finally:
        if ours:
            _turn.release()
