"""What the two command lines share: how they end."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from ..errors import MotionError


@contextmanager
def one_line_errors() -> Iterator[None]:
    """Exit without a traceback on bad input, and unwind on Ctrl-C or SIGTERM so that drafts are removed."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    except MotionError as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
