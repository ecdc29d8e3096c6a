"""The one error type that users are meant to read."""

from collections.abc import Iterator
from contextlib import contextmanager


class MotionError(Exception):
    """Bad input or a missing resource, told in one line that names the cause."""


@contextmanager
def blame(subject: object, *caught: type[Exception]) -> Iterator[None]:
    """Report a `MotionError`, an `OSError` or one of `caught` as a fault of `subject`, usually a file."""
    kinds: tuple[type[Exception], ...] = (MotionError, OSError, *caught)
    try:
        yield
    except kinds as error:
        cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
        if cause.startswith(f"{subject}: "):
            raise
        raise MotionError(f"{subject}: {cause.splitlines()[0]}") from error
