"""Progress that suits both a terminal and a log file."""

import sys
from collections.abc import Iterable

from tqdm import tqdm


def track_progress[T](items: Iterable[T], name: str, total: int | None = None) -> Iterable[T]:
    interval = 0.2 if sys.stderr.isatty() else 20
    return tqdm(items, name, total, mininterval=interval, maxinterval=2 * interval, delay=interval)
