"""Work that goes on in other threads while earlier results are used."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor


def ahead[T, R](
    work: Callable[[T], R], sources: Iterable[T], threads: int = 2
) -> Iterator[tuple[T, Future[R]]]:
    """Each source with its result, in order. Only a few are held at once."""
    pending: deque[tuple[T, Future[R]]] = deque()
    pool = ThreadPoolExecutor(threads)
    try:
        for source in sources:
            pending.append((source, pool.submit(work, source)))
            if len(pending) > threads + 1:
                yield pending.popleft()
        yield from pending
    except BaseException:  # the caller stopped early
        pool.shutdown(cancel_futures=True)
        raise
    pool.shutdown()
