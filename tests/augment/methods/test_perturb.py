import pytest
from artifact_support import create_context
from hypothesis import given
from hypothesis import strategies as st

from medaug.artifacts.generations import Generations
from medaug.artifacts.prompt_shards import list_prompt_shards
from medaug.augment.engine import draw_rows
from medaug.augment.registry import Corpus
from medaug.augment.rewrites import compute_edits
from medaug.core.errors import InputError
from medaug.core.records import Generation, Record, Span
from medaug.tasks.task import InferenceLabels
from medaug.text.edits import apply_edits

PAIRS = [Record("1", "Pain fell.", "A trial", "yes"), Record("2", "Pain rose.", "A trial", "no")]
REPLIES = [
    Generation("1", "Pain went down.", makes="paraphrase"),
    Generation("1", "There was less pain.", makes="paraphrase"),
    Generation("1", "Pain never fell.", makes="contradiction"),
    Generation("1", "Pain sang.", "not a contradiction", "contradiction"),
]


@pytest.mark.parametrize("seed", range(4))
def test_two_rows_for_an_entailed_statement_are_one_of_each_kind(seed):
    rows, counts = draw_rows(
        Corpus(PAIRS, InferenceLabels("yes", "no"), artifacts={Generations: [REPLIES]}),
        "perturb",
        seed=seed,
        per_example=2,
    )
    assert (counts.asked, counts.labels) == (2, {"no": 1, "yes": 1})
    assert [row.text for row in rows if row.label == "no"] == ["Pain never fell."]
    assert {row.context for row in rows} == {"A trial"}


def test_a_statement_whose_contradictions_were_all_rejected_gets_no_paraphrase():
    replies = [reply for reply in REPLIES if reply.text != "Pain never fell."]
    rows, counts = draw_rows(
        Corpus(PAIRS, InferenceLabels("yes", "no"), artifacts={Generations: [replies]}),
        "perturb",
        seed=1,
        per_example=2,
    )
    assert not rows and counts.skipped == {"no usable contradiction": 1}


def test_pairs_need_to_be_told_which_label_is_entailment():
    with pytest.raises(InputError, match="which label means entailment"):
        draw_rows(Corpus(PAIRS, artifacts={Generations: [REPLIES]}), "perturb", seed=1, count=1)


def test_sentences_get_paraphrases_only():
    rows, _ = draw_rows(
        Corpus([Record("1", "Pain fell.", label="a")], artifacts={Generations: [REPLIES]}), "perturb", seed=1, count=9
    )
    assert {(row.text, row.label) for row in rows} == {("Pain went down.", "a"), ("There was less pain.", "a")}
    assert list(list_prompt_shards(create_context("perturb", "sentences"))) == ["paraphrase"]


def test_a_tagged_text_keeps_its_spans_or_is_not_used():
    record = Record("1", "Aspirin eased my migraine.", spans=(Span(0, 7, "drug"), Span(17, 25, "illness")))
    texts = ["Well, Aspirin helped with the migraine!", "A pill eased my migraine.", "My migraine yields to Aspirin."]
    replies = [Generation("1", text, makes="paraphrase") for text in texts]
    (row,), _ = draw_rows(Corpus([record], artifacts={Generations: [replies]}), "perturb", seed=1, count=9)
    assert [row.text[span.start : span.end] for span in row.spans] == ["Aspirin", "migraine"] and row.text == texts[0]


@given(st.text("ab .\n"), st.text("ab .\n"))
def test_the_edits_make_the_new_text(old, new):
    assert apply_edits(old, None, compute_edits(Record("1", old), new))[0] == new


def test_a_prompt_must_say_what_it_makes():
    with pytest.raises(InputError, match="makes a rewrite, and perturb needs `makes: contradiction`"):
        list_prompt_shards(create_context("perturb", "pairs", generation={"prompts": ["contradict"]}))
