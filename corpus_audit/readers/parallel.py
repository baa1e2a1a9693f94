"""Work on a file's blocks, or a query's batches, on every core, and keep their order."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

from corpus_audit.store.database import THREADS


def in_order[T, R](function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Yield the function's result for each item. Only a few items are at work, or in memory, at a time."""
    with ThreadPoolExecutor(THREADS) as pool:
        yield from pool.map(function, items, buffersize=THREADS)
