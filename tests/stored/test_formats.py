"""Files of a release must open in every later one. Add a directory for each new format; never edit an old one."""

import shutil
from pathlib import Path

import pytest

from medaug import api
from medaug.llm.client import complete_requests
from medaug.llm.exchange import Message, Request
from medaug.llm.settings import LlmSettings

V1, V2 = (Path(__file__).with_name(name) for name in ("v1", "v2"))
MODEL_KIND_NAMES = ["constant", "linear", "crf", "transformer", "ensemble"]


@pytest.mark.parametrize("kind", MODEL_KIND_NAMES)
def test_format_1_classifiers(kind):
    predictions = api.load_model(V1 / "models" / kind).predict(["3 fever", "4 rash"])
    assert [prediction.label for prediction in predictions] == ["rash" if kind == "constant" else "fever", "rash"]


@pytest.mark.parametrize("kind", MODEL_KIND_NAMES)
def test_format_2_taggers(kind):
    (prediction,) = api.load_model(V2 / "models" / kind).predict(["rash fever rash no"])
    expected = [(0, 18)] if kind == "constant" else [(0, 10), (11, 15)]
    assert prediction.spans == tuple(api.Span(start, end, "sign") for start, end in expected)


def test_the_llm_cache(tmp_path):
    hello = (Message("user", "Hello"),)
    requests = [Request(hello, 0), Request(hello, 1, '{"type": "string"}')]
    replies = complete_requests(
        LlmSettings(model="stored", temperature=0.5), requests, shutil.copytree(V1 / "llm_cache", tmp_path / "c")
    )
    assert [replies[request].text for request in requests] == ["Good day", '"Hi"']


def test_format_1_records():
    tagged, question = api.read(V1 / "records.jsonl")
    assert tagged == api.Record("007", "Aspirin helped.", group="g", spans=(api.Span(0, 7, "drug"),), meta={"a": "b"})
    assert (question.source_id, question.edits, question.choices) == (
        "8",
        (api.Edit(0, 4, "How many?"),),
        ("3", "4", "5"),
    )


def test_a_record_from_a_later_release_is_refused(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"id": "1", "text": "a", "medaug_format": 2}')
    with pytest.raises(api.InputError, match="line 1: record format 2 is from a newer medaug"):
        api.read(tmp_path / "a.jsonl")
