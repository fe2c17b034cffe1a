"""Replies on disk, one file each, which is safe for parallel jobs, shared file systems and killed processes."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path

import msgspec
from filelock import BaseFileLock, FileLock

from medaug.core.files import write_bytes, write_json
from medaug.core.hub import find_local_directory
from medaug.llm.completions import decode_body, parse_content
from medaug.llm.exchange import Reply, Request
from medaug.llm.model_digest import compute_model_digest, get_last_change_ns
from medaug.llm.reasoning import strip_reasoning
from medaug.llm.settings import LlmSettings

FORMAT_VERSION = 1


def _compute_key(sampling: Mapping[str, object], request: Request) -> str:
    serialized = json.dumps([sampling, msgspec.to_builtins(request)], sort_keys=True)
    return hashlib.sha256(serialized.encode()).hexdigest()


def _read_entry(path: Path) -> Reply | None:
    """Return None for a missing or unusable entry. Earlier releases stored a server's content unchecked."""
    match decode_body(path.read_bytes()) if path.exists() else None:
        case {"outcome": "complete", "text": content}:
            reply = parse_content(content, "complete")
            return None if reply.outcome == "failed" else reply
        # A reply that was cut off while reasoning predates the disabling of thinking.
        case {"outcome": "refused" | "cut off" | "failed" as outcome, "text": str(text)}:
            return Reply(text, outcome) if strip_reasoning(text) == text else None
    return None


class ReplyCache:
    def __init__(self, directory: Path, llm: LlmSettings) -> None:
        self.directory = directory
        self.sampling = self.sampling_by_name = llm.dump_sampling()
        self.model_change_ns: int | None = None
        if not llm.base_url and (model_directory := find_local_directory(llm.model)):
            digest = compute_model_digest(model_directory, directory / "digests")
            self.sampling = self.sampling_by_name | {"model": f"sha256:{digest}"}
            self.model_change_ns = get_last_change_ns(model_directory)

    def compute_key(self, request: Request) -> str:
        return _compute_key(self.sampling, request)

    def _get_path(self, key: str) -> Path:
        return self.directory / f"v{FORMAT_VERSION}" / key[:2] / f"{key}.json"

    def _adopt_entry(self, request: Request) -> Reply | None:
        """Copy an entry that an earlier release keyed by the model's path, if the model is unchanged since."""
        if self.model_change_ns is None:
            return None
        path = self._get_path(_compute_key(self.sampling_by_name, request))
        if (reply := _read_entry(path)) and path.stat().st_mtime_ns > self.model_change_ns:
            self.write_reply(request, reply)
            return reply
        return None

    def read_reply(self, request: Request) -> Reply | None:
        return _read_entry(self._get_path(self.compute_key(request))) or self._adopt_entry(request)

    def write_reply(self, request: Request, reply: Reply) -> None:
        write_json(self._get_path(self.compute_key(request)), reply)

    def _get_cut_off_path(self, request: Request) -> Path:
        return self._get_path(self.compute_key(request)).with_suffix(".cut_off")

    def mark_cut_off(self, request: Request) -> None:
        """Record that an endpoint cut off the reply, which is not cached."""
        write_bytes(self._get_cut_off_path(request), b"")

    def is_marked_cut_off(self, request: Request) -> bool:
        return self._get_cut_off_path(request).exists()

    def lock_request(self, request: Request) -> BaseFileLock:
        """Hold this during a request, so that other jobs wait for its reply. It is released if the process dies."""
        path = self._get_path(self.compute_key(request))
        path.parent.mkdir(parents=True, exist_ok=True)
        return FileLock(path.with_suffix(".lock"))
