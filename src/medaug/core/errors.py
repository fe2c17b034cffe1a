"""The exception for errors that users can fix, and its top-level handler."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager


class InputError(Exception):
    """Invalid input or settings. The message names the file, the location and the cause."""


@contextmanager
def handle_user_errors() -> Iterator[None]:
    """Log to stderr, and exit with a one-line message in place of a traceback on InputError or OSError."""
    logger, handler = logging.getLogger("medaug"), logging.StreamHandler()
    logger.setLevel(logging.INFO)
    if not logger.handlers:
        logger.addHandler(handler)
    try:
        yield
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)  # not as the exit code: Snakemake's scheduler discards that
        sys.exit(1)
    finally:
        logger.removeHandler(handler)
