import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoTokenizer

from medaug.core.records import Record
from medaug.models.transformer.batches import create_epoch_batches
from medaug.models.transformer.windows import create_windows
from medaug.tasks.task import Task
from medaug.text.segmentation import split_tokens

PAIRS = Task("pairs", ("a", "b"))


@pytest.fixture(scope="module")
def tokenizer(checkpoints):
    return AutoTokenizer.from_pretrained(checkpoints("bert"))


def test_a_window_is_what_the_tokenizer_would_produce(tokenizer):
    (window,) = create_windows(tokenizer, PAIRS, [Record("1", "no rash", "fever seen")], 64)
    expected = tokenizer("fever seen", "no rash")
    assert (list(window.ids), list(window.types)) == (expected["input_ids"], expected["token_type_ids"])


def test_special_tokens_in_a_text_stay_text(tokenizer):
    (window,) = create_windows(tokenizer, PAIRS, [Record("1", "[SEP]", "[SEP]")], 64)
    assert window.ids.count(tokenizer.sep_token_id) == 2


@given(st.integers(0, 300), st.integers(0, 300))
def test_a_statement_is_never_truncated_and_no_window_is_too_long(tokenizer, context, text):
    windows = create_windows(tokenizer, PAIRS, [Record("1", "rash " * text + "yes", "fever " * context)], 128)
    assert max(map(len, windows)) <= 128
    assert tokenizer.decode(windows[-1].text).endswith("yes [SEP]")
    assert sum(len(window.text) - 1 for window in windows) > text
    assert (len(windows) == 1) == (text < 93)


@given(st.lists(st.text(alphabet="abc .,\u200b\n", max_size=200), max_size=3))
def test_every_token_is_tagged_once_from_its_first_subword(tokenizer, texts):
    records = [Record(str(number), text) for number, text in enumerate(texts)]
    windows = create_windows(tokenizer, Task("spans", ("O", "x")), records, 32)
    initials = [text[start] for text in texts for start, _ in split_tokens(text)]
    assert [unit for window in windows for unit in window.units] == list(range(len(initials)))
    subwords = [
        tokenizer.convert_ids_to_tokens(window.ids[index]) for window in windows for index in window.output_positions
    ]
    for subword, initial in zip(subwords, initials, strict=True):
        assert initial == "\u200b" or subword in (initial, f"##{initial}", "[UNK]")


@pytest.mark.parametrize("shared", [True, False])
def test_an_epoch_holds_every_example_once(tokenizer, shared):
    records = [Record(str(number), "no " * (number % 7), "rash " * (number % 11)) for number in range(200)]
    batches = create_epoch_batches(create_windows(tokenizer, PAIRS, records, 128), shared, 8, random.Random(1))
    assert sorted(window.units[0] for batch in batches for pack in batch for window in pack) == list(range(200))
    assert max(sum(map(len, batch)) for batch in batches) == 8


def test_a_tagger_that_reads_the_context_labels_only_the_text(tokenizer):
    records, task = [Record("1", "no rash " * 40, "fever fever")], Task("spans", ("O", "x"))
    windows = create_windows(tokenizer, task, records, 64, read_context=True)
    assert all(tokenizer.decode(window.ids).startswith("[CLS] fever fever [SEP]") for window in windows)
    tokens = [tokenizer.decode(window.ids[offset]) for window in windows for offset in window.output_positions]
    assert tokens == ["no", "rash"] * 40 and max(map(len, windows)) <= 64
    assert not any(window.context for window in create_windows(tokenizer, task, records, 64))
