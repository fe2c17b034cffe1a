import json
import os
import time

import pytest

from medaug.llm import model_digest
from medaug.llm.cache import ReplyCache
from medaug.llm.exchange import Message, Reply, Request
from medaug.llm.settings import LlmSettings

REQUEST, REPLY = Request((Message("user", "Hello"),), 0), Reply("Good day", "complete")
MODEL_FILES = ("model.safetensors", "config.json", "tokenizer.json", "chat_template.jinja")
TIMESTAMP_STEP = 0.06


@pytest.fixture
def model_directory(tmp_path):
    directory = tmp_path / "model"
    directory.mkdir()
    for name in MODEL_FILES:
        (directory / name).write_bytes(b"a" * (1 << 20 if name == "model.safetensors" else 9))
    time.sleep(TIMESTAMP_STEP)
    return directory


@pytest.fixture
def open_cache(tmp_path):
    return lambda model: ReplyCache(tmp_path / "cache", LlmSettings(model=str(model)))


def overwrite_preserving_metadata(path):
    status = path.stat()
    path.write_bytes(b"b" * status.st_size)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    time.sleep(TIMESTAMP_STEP)


def test_the_whole_request_is_the_key(send_prompts, endpoint, tmp_path):
    request_counts = []
    changes = {}, {}, {"retries": 0, "max_cost": 3}, {"temperature": 0.5}, {"system": "Be kind."}, {"sample_count": 3}
    for change in changes:
        send_prompts("a", **change)
        request_counts.append(len(endpoint.requests))
    assert request_counts == [1, 1, 1, 2, 3, 5] and len(list(tmp_path.glob("v1/*/*.json"))) == 5


def test_a_moved_model_keeps_its_replies_and_is_not_hashed_again(model_directory, open_cache, monkeypatch):
    open_cache(model_directory).write_reply(REQUEST, REPLY)
    (model_directory / "README.md").write_text("A model card")
    hashed_names, compute_digest = [], model_digest.compute_content_digest
    monkeypatch.setattr(
        model_digest, "compute_content_digest", lambda path: hashed_names.append(path.name) or compute_digest(path)
    )
    assert open_cache(model_directory.rename(model_directory.with_name("moved"))).read_reply(REQUEST) == REPLY
    assert "model.safetensors" not in hashed_names


@pytest.mark.parametrize("name", MODEL_FILES)
def test_a_changed_model_file_invalidates_replies(model_directory, open_cache, name):
    open_cache(model_directory).write_reply(REQUEST, REPLY)
    overwrite_preserving_metadata(model_directory / name)
    assert open_cache(model_directory).read_reply(REQUEST) is None


@pytest.mark.parametrize("change", [None, "overwrite", "delete", "swap"])
def test_an_entry_keyed_by_path_is_adopted_only_if_the_model_is_unchanged(model_directory, open_cache, change):
    other_directory = model_directory.copy(model_directory.with_name("other"))
    (other_directory / "config.json").write_text("other")
    time.sleep(TIMESTAMP_STEP)
    released_cache = open_cache(model_directory)
    released_cache.sampling = {"model": str(model_directory)}
    released_cache.write_reply(REQUEST, REPLY)
    match change:
        case "overwrite":
            overwrite_preserving_metadata(model_directory / "model.safetensors")
        case "delete":
            (model_directory / "chat_template.jinja").unlink()
        case "swap":
            model_directory.rename(model_directory.with_name("previous"))
            other_directory.rename(model_directory)
    expected = None if change else REPLY
    assert open_cache(model_directory).read_reply(REQUEST) == expected
    assert open_cache(model_directory.rename(model_directory.with_name("moved"))).read_reply(REQUEST) == expected


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ({"text": [{"type": "text", "text": "Good day"}], "outcome": "complete"}, REPLY),
        ({"text": "<think>Hm.</think>\nGood day", "outcome": "complete"}, REPLY),
        ({"text": "<think>Hm.", "outcome": "complete"}, None),
        ({"text": "<think>Hm.", "outcome": "cut off"}, None),
        ({"text": "", "outcome": "complete"}, None),
        ({"text": {"a": 1}, "outcome": "complete"}, None),
        ({"text": "", "outcome": "refused"}, Reply("", "refused")),
        (None, None),
    ],
)
def test_unchecked_entries_are_repaired_or_ignored(open_cache, tmp_path, entry, expected):
    cache = open_cache("publisher/model")
    cache.write_reply(REQUEST, REPLY)
    (path,) = tmp_path.glob("cache/v1/*/*.json")
    path.write_text(json.dumps(entry) if entry else '{"text": "Go')
    assert cache.read_reply(REQUEST) == expected
