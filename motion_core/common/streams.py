"""Progress, cancellation and running the stages of a stream side by side."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count, takewhile
from threading import Event
from typing import Any

Progress = Callable[[str, int, int], None]
"""Called with (stage, done, total). To cancel the job, raise from it."""


def silent(stage: str, done: int, total: int) -> None:
    """The progress callback of callers that want none."""


def reported[Item](items: Iterable[Item], stage: str, total: int, progress: Progress) -> Iterator[Item]:
    for done, item in enumerate(items, 1):
        yield item
        progress(stage, done, max(total, done))


def mapped[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item], threads: int, depth: int
) -> Iterator[Result]:
    """`map` on worker threads, in order, holding at most `depth` results."""
    pool = ThreadPoolExecutor(threads)
    pending: deque[Any] = deque()
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) >= depth:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        # Never wait here: the garbage collector may close an abandoned stream on a thread that it depends on.
        pool.shutdown(wait=False, cancel_futures=True)


def ahead[Item](items: Iterable[Item], depth: int = 4) -> Iterator[Item]:
    """Produce `items` on another thread, at most `depth` ahead of the consumer."""
    source = iter(items)
    end: Any = object()
    return takewhile(lambda item: item is not end, mapped(lambda _: next(source, end), count(), 1, depth))


@contextmanager
def meanwhile[Result](work: Callable[[Progress], Result], progress: Progress) -> Iterator[Future[Result]]:
    """Run `work` on another thread during the block. Leaving the block cancels it, so take its result inside."""
    left = Event()

    def report(stage: str, done: int, total: int) -> None:
        if left.is_set():
            raise CancelledError
        progress(stage, done, total)

    with ThreadPoolExecutor(1) as pool:
        try:
            yield pool.submit(work, report)
        finally:
            left.set()
