"""Split a sequence into chunks of bounded total size."""

from collections.abc import Callable, Iterable, Iterator


def chunk_by_size[T](items: Iterable[T], get_size: Callable[[T], int], limit: int) -> Iterator[list[T]]:
    """Yield consecutive items with a total size of at most `limit`. A larger item is a chunk of its own."""
    chunk: list[T] = []
    total_size = 0
    for item in items:
        size = get_size(item)
        if chunk and total_size + size > limit:
            yield chunk
            chunk, total_size = [], 0
        chunk.append(item)
        total_size += size
    if chunk:
        yield chunk
