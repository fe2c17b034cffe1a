"""Input size limits. docs/promises.md states them."""

from pathlib import Path

from medaug.core.errors import InputError

MAX_TEXT_CHARACTERS = 200_000
MAX_FILE_BYTES = 1_000_000_000
MAX_LABELS = 1000
MAX_NEW_ROWS = 10_000_000
MAX_MODELS_PER_TABLE = 5000


def check_size(location: object, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(
            f"{location}: {size:,} bytes is over the limit of {MAX_FILE_BYTES:,}. Use a sample, or split it."
        )


def check_file_size(path: Path) -> None:
    check_size(path, path.stat().st_size)


def check_text_length(location: str, text: str) -> None:
    if len(text) > MAX_TEXT_CHARACTERS:
        raise InputError(
            f"{location}: a text of {len(text):,} characters is over the limit of {MAX_TEXT_CHARACTERS:,}. "
            "Split it into rows."
        )
