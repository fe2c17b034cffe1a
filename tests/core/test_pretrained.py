import json
import shutil

import pytest
import torch
from safetensors.torch import load_file, save_file
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from medaug.core.errors import InputError
from medaug.core.pretrained import load_tokenizer, load_weights

SPECIAL_TOKENS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "[unused1]", "<S>"]


@pytest.fixture
def directory(tmp_path, checkpoints):
    return shutil.copytree(checkpoints("bert"), tmp_path / "checkpoint")


def load_encoder(directory):
    return load_weights(AutoModelForSequenceClassification, str(directory), torch.float32, require_head=False)


def rewrite_weights(directory, transform):
    path = directory / "model.safetensors"
    save_file(transform({name: weight.clone() for name, weight in load_file(path).items()}), path)


def write_vocabulary(directory, words):
    for path in directory.glob("tokenizer*"):
        path.unlink()
    (directory / "vocab.txt").write_text("\n".join([*SPECIAL_TOKENS, *words]))


def test_a_missing_head_or_pooler_is_accepted(directory):
    rewrite_weights(directory, lambda weights: {name: weights[name] for name in weights if "pooler" not in name})
    assert load_encoder(directory).config.num_labels == 2


@pytest.mark.parametrize(
    "transform",
    [
        lambda weights: {name: weights[name] for name in weights if "layer.2" not in name},
        lambda weights: {name: weights[name] for name in weights if "word_embeddings" not in name},
        lambda weights: {f"student.{index}": weight for index, weight in enumerate(weights.values())},
        lambda weights: weights | {"encoder.layer.0.output.dense.bias": torch.zeros(3)},
    ],
    ids=["layer", "embeddings", "other names", "other shape"],
)
def test_missing_encoder_weights_are_refused(directory, transform):
    rewrite_weights(directory, transform)
    with pytest.raises(InputError, match=r"checkpoint' does not match its config.json: .* such as bert\."):
        load_encoder(directory)


@pytest.mark.parametrize("file_name", ["tokenizer*", "tokenizer.json"])
def test_missing_tokenizer_files_are_refused(directory, file_name):
    for path in directory.glob(file_name):
        path.unlink()
    with pytest.raises(InputError, match="checkpoint' has no tokenizer files"):
        load_tokenizer(str(directory))


def test_tokenizer_files_of_another_family_are_refused(directory):
    (directory / "tokenizer.json").unlink()
    (directory / "vocab.json").write_text('{"a": 0}')
    (directory / "merges.txt").touch()
    with pytest.raises(InputError, match="an empty vocabulary"):
        load_tokenizer(str(directory))


@pytest.mark.parametrize(
    ("words", "config", "expected"),
    [
        (["Rash", "rash"], None, "Rash"),
        (["Rash", "rash"], {"model_max_length": 512}, "Rash"),
        (["Rash", "rash"], {"do_lower_case": True}, "rash"),
        (["fever", "rash"], None, "rash"),
    ],
)
def test_the_vocabulary_decides_an_undeclared_case(tmp_path, directory, words, config, expected):
    write_vocabulary(directory, words)
    if config:
        (directory / "tokenizer_config.json").write_text(json.dumps(config))
    tokenizer = load_tokenizer(str(directory))
    tokenizer.save_pretrained(tmp_path / "saved")
    assert (
        tokenizer.tokenize("Rash") == AutoTokenizer.from_pretrained(tmp_path / "saved").tokenize("Rash") == [expected]
    )


def test_a_cased_tokenizer_json_without_a_config_is_not_lower_cased(directory):
    write_vocabulary(directory, ["Rash", "rash"])
    load_tokenizer(str(directory)).save_pretrained(directory)
    for name in ("vocab.txt", "tokenizer_config.json"):
        (directory / name).unlink()
    assert load_tokenizer(str(directory)).tokenize("Rash") == ["Rash"]
