"""Keep Python's garbage collector from slowing an audit down."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_ALLOCATIONS_BETWEEN_COLLECTIONS = 1_000_000


@contextmanager
def few_collections() -> Iterator[None]:
    """Importing Dagster makes a million objects that live on, and each collection would walk them all."""
    before = gc.get_threshold()
    gc.set_threshold(before[0] and max(before[0], _ALLOCATIONS_BETWEEN_COLLECTIONS))
    try:
        yield
    finally:
        gc.set_threshold(*before)
