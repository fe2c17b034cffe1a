"""Read text and JSON files, and write them atomically."""

import hashlib
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import msgspec

from medaug.core.errors import InputError

MANIFEST_FILE = "medaug.json"  # written last, so its presence marks a model directory as complete


def _decode_utf8(content: bytes, path: Path, first_line: int) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + first_line
        raise InputError(f"{path}, line {line}: not UTF-8 text. Save the file as UTF-8.") from None


def read_text(path: Path) -> str:
    """Read UTF-8 without newline translation, since span offsets count every character."""
    return _decode_utf8(path.read_bytes(), path, 1)


def parse_json[T](text: str | bytes, value_type: type[T], location: object) -> T:
    try:
        return msgspec.json.decode(text, type=value_type)
    except msgspec.DecodeError as error:
        raise InputError(f"{location}: {error}") from None
    except RecursionError:
        raise InputError(f"{location}: nested too deeply") from None


def read_json[T](path: Path, value_type: type[T]) -> T:
    return parse_json(read_text(path), value_type, path)


def read_json_lines[T](path: Path, value_type: type[T]) -> Iterator[tuple[str, T]]:
    """Yield each value with its source location."""
    name = str(path)
    with path.open("rb") as file:
        lines = chain.from_iterable(map(bytes.splitlines, file))  # a lone CR ends a line too
        for number, content in enumerate(lines, 1):
            if line := _decode_utf8(content, path, number).strip():
                location = f"{name}, line {number}"
                yield location, parse_json(line, value_type, location)


@contextmanager
def write_file_atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary path, and rename it to `path` on success."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def link_file(source: Path, target: Path) -> None:
    """Create a hard link, or a copy where the file system has no hard links."""
    with write_file_atomically(target) as partial:
        try:
            partial.hardlink_to(source)
        except OSError:
            shutil.copyfile(source, partial)


def link_directory(source: Path, target: Path) -> None:
    """Replace `target` with hard links to the non-hidden files of `source`, recursively."""
    shutil.rmtree(target, ignore_errors=True)
    for file in sorted(source.glob("[!.]*"), key=lambda file: file.name == MANIFEST_FILE):
        (link_directory if file.is_dir() else link_file)(file, target / file.name)


def write_bytes(path: Path, content: bytes) -> None:
    with write_file_atomically(path) as partial:
        partial.write_bytes(content)


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode())


def write_json(path: Path, value: Any, indent: int = 2) -> None:
    write_bytes(path, msgspec.json.format(msgspec.json.encode(value), indent=indent) + b"\n")


def write_json_lines(path: Path, values: Iterable[Any]) -> None:
    write_bytes(path, msgspec.json.Encoder().encode_lines(values))


def compute_content_digest(path: Path) -> str:
    """Return the SHA-256 of a file, or a digest of the non-hidden files of a directory."""
    if path.is_dir():
        members = [f"{member.name}:{compute_content_digest(member)}" for member in sorted(path.glob("[!.]*"))]
        return hashlib.sha256("\n".join(members).encode()).hexdigest()
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
