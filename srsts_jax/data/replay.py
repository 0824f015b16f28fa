"""Keeps a fast device busy behind a slow feeder, by showing it recent batches again."""

from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count


def replayed[Batch](feed: Generator[Batch], kept: int) -> Generator[Batch]:
    """A new batch whenever one is ready, and otherwise each of the last `kept` in turn.

    `feed` must be endless, and is closed with this.
    """
    recent: dict[int, Batch] = {}
    arrivals, turn = count(), 0
    with closing(feed), ThreadPoolExecutor(1) as fetcher:
        upcoming = fetcher.submit(next, feed)
        while True:
            if upcoming.done() or not recent:
                batch = recent[next(arrivals) % kept] = upcoming.result()
                upcoming = fetcher.submit(next, feed)
            else:
                turn = (turn + 1) % len(recent)
                batch = recent[turn]
            yield batch
