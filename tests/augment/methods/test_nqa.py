import json

from fake_endpoint import create_completion

from medaug.artifacts.generations import Generations
from medaug.artifacts.prompting import generate_texts
from medaug.augment.engine import draw_rows
from medaug.augment.registry import Corpus
from medaug.core.records import Record
from medaug.llm.prompts import read_prompt
from medaug.llm.settings import LlmSettings
from medaug.tasks.task import InferenceLabels

TRIAL = "Adverse Events 1:\nTotal: 9/40 (22.50%)\nNausea 4/40 (10.00%)"
ROWS = [Record("1", "Some had nausea.", TRIAL, "yes"), Record("2", "Nothing is counted.", "No number here", "yes")]
REPLY = {"answer": "4", "question": "How many patients had nausea?", "wrong": "9", "also_wrong": "22.50"}


def test_a_structured_reply_becomes_a_question_with_its_answer_as_the_label(endpoint, tmp_path):
    endpoint.respond = lambda _, earlier: create_completion("Sure thing" if earlier else json.dumps(REPLY))
    replies = generate_texts(ROWS, read_prompt("question"), 2, LlmSettings(base_url=endpoint.url), tmp_path)
    assert [reply.rejected for reply in replies] == [None, "not in the form that was asked for"]
    assert endpoint.list_prompts() == ["Statement: Some had nausea.\nLine: Nausea 4/40 (10.00%)"] * 2
    fields = endpoint.requests[0]["response_format"]["json_schema"]["schema"]["properties"]
    choices = [set(fields[name]["enum"]) for name in ("answer", "wrong", "also_wrong")]
    assert choices[0] == {"4", "40", "10.00"} and len(set.union(*choices)) == sum(map(len, choices))

    (row,), counts = draw_rows(
        Corpus(ROWS, InferenceLabels("yes", "no"), {Generations: [replies]}), "nqa", seed=1, per_example=2
    )
    assert (row.text, row.context, row.label, row.choices) == (REPLY["question"], TRIAL, "4", ("22.50", "4", "9"))
    assert (counts.skipped, counts.labels) == ({"no usable question": 1}, {})
