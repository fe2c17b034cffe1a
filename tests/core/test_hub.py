import socket

import huggingface_hub
import pytest

from medaug.core.errors import InputError
from medaug.core.hub import check_checkpoint_exists, fetch_checkpoint

TINY_MODEL = "google/bert_uncased_L-2_H-128_A-2"  # it has no tokenizer_config.json
COMMIT = "a" * 40


@pytest.fixture
def hub_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    return tmp_path


@pytest.fixture
def snapshot(hub_cache, monkeypatch):
    """An offline cache in which another program left only the config and the weights of lab/model."""
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    repository = hub_cache / "models--lab--model"
    directory = repository / "snapshots" / COMMIT
    directory.mkdir(parents=True)
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text(COMMIT)
    for name in ("config.json", "model.safetensors"):
        (directory / name).touch()
    return directory


def test_missing_tokenizer_files_are_downloaded_from_the_commit_of_the_weights(snapshot, monkeypatch):
    revisions = []

    def download_tokenizer(_checkpoint, revision, **_options):
        revisions.append(revision)
        for name in ("tokenizer.json", "tokenizer_config.json"):
            (snapshot / name).touch()
        return snapshot

    monkeypatch.setattr(huggingface_hub, "snapshot_download", download_tokenizer)
    assert fetch_checkpoint("lab/model") == fetch_checkpoint("lab/model") == snapshot
    assert revisions == [COMMIT]


def test_offline_a_cached_model_needs_a_complete_vocabulary(snapshot):
    (snapshot / "vocab.json").touch()
    with pytest.raises(InputError, match="'lab/model' has no tokenizer files"):
        fetch_checkpoint("lab/model")
    (snapshot / "merges.txt").touch()
    assert fetch_checkpoint("lab/model") == snapshot


def test_offline_an_uncached_model_is_refused_in_one_line(snapshot):
    with pytest.raises(InputError, match=r"^the model 'lab/other' is not a directory[^\n]*$"):
        fetch_checkpoint("lab/other")


def test_a_missing_shard_is_refused(tmp_path):
    (tmp_path / "model-00001-of-00002.safetensors").touch()
    with pytest.raises(InputError, match="lacks some of their shards"):
        fetch_checkpoint(str(tmp_path))


@pytest.mark.slow
@pytest.mark.parametrize("cached_files", [[], ["config.json", "model.safetensors"]])
def test_a_fetched_model_is_complete_and_needs_no_network_again(hub_cache, monkeypatch, cached_files):
    for name in cached_files:
        huggingface_hub.hf_hub_download(TINY_MODEL, name)
    directory, attempts = fetch_checkpoint(TINY_MODEL), []
    assert directory.is_relative_to(hub_cache) and (directory / "vocab.txt").exists()
    huggingface_hub.close_session()  # an open connection would need no address lookup
    monkeypatch.setattr(socket, "getaddrinfo", lambda *address, **_: attempts.append(address))
    check_checkpoint_exists(TINY_MODEL)
    assert fetch_checkpoint(TINY_MODEL) == directory and not attempts
