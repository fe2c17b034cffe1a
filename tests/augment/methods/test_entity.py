from support import ROOT

from medaug.artifacts.entities import Entities
from medaug.augment.engine import draw_rows
from medaug.augment.registry import Corpus
from medaug.core.records import Record, Span
from medaug.formats.reading import read_file


def draw_variants(records, entities=None):
    corpus = Corpus(records, artifacts={Entities: [entities or {}]})
    return {row.source_id: row for row in draw_rows(corpus, "entity", seed=1, per_example=1)[0]}


def test_gold_spans_are_swapped_within_their_type_and_move():
    first = Record("1", "Aspirin eased my migraine.", spans=(Span(0, 7, "drug"), Span(17, 26, "illness")))
    second = Record("2", "I take valproic acid.", spans=(Span(7, 20, "drug"),))
    row = draw_variants([first, second])["1"]
    assert row.text == "Valproic acid eased my migraine."
    assert row.spans == (Span(0, 13, "drug"), Span(23, 32, "illness"))


def test_an_entity_keeps_one_replacement_and_its_article_agrees():
    first = Record("1", "a rash, then a rash", spans=(Span(2, 6, "sign"), Span(15, 19, "sign")))
    assert draw_variants([first, Record("2", "itch", spans=(Span(0, 4, "sign"),))])["1"].text == "an itch, then an itch"


def test_a_sentence_swaps_its_quantities_and_recognised_names():
    records = [
        Record("1", "80% in Spain have IL-6.", label="claim"),
        Record("2", "Or in Peru, 5 percent, for 3 days", label="O"),
    ]
    names = {"1": [Span(7, 12, "LOC")], "2": [Span(6, 10, "LOC")]}
    assert draw_variants(records, names)["1"].text == "5 percent in Peru have IL-6."


def test_a_news_models_types_are_not_trusted_with_medical_words():
    texts = {"Gout hurts, as gout does": "PER", "Linzess works": "LOC", "IBS-C is bad": "MISC", "Internet use": "ORG"}
    texts |= {"IBS is bad": "MISC", "GERD too": "ORG", "Kaftrio helps": "MISC", "Ocrevus too": "ORG"}
    records = [Record(text, text, label="claim") for text in texts]
    names = {text: [Span(0, len(text.replace("-", " ").split()[0]), kind)] for text, kind in texts.items()}
    swapped = {row.text for row in draw_variants(records, names).values()}
    assert swapped == {"GERD is bad", "IBS too", "Ocrevus helps", "Kaftrio too"}


def list_mentions(row):
    return [(row.text[span.start : span.end], span.label) for span in row.spans]


def test_a_nested_span_is_dropped_with_its_text_and_its_mention_is_no_replacement():
    records = read_file(ROOT / "tests/inputs/edits/nested_spans.jsonl").records
    rows, _ = draw_rows(Corpus(records), "entity", seed=1, per_example=4)
    assert "r1" in {row.source_id for row in rows}
    assert {tuple(list_mentions(row)) for row in rows} == {(("gout", "disease"),), (("asthma", "disease"),)}


def test_crossing_spans_and_a_mention_with_two_labels_are_not_replaced():
    records = [
        Record("crossing", "left lung cancer", spans=(Span(0, 9, "a"), Span(5, 16, "b"))),
        Record("two_labels", "fever.", spans=(Span(0, 6, "a"), Span(0, 5, "b"))),
        *(Record(text, f"{text} {text[0]}", spans=(Span(0, 4, "a"),)) for text in ("gout", "rash")),
    ]
    assert set(draw_variants(records)) == {"gout", "rash"}


def test_a_quantity_inside_a_marker_is_neither_replaced_nor_a_replacement():
    texts = ["<< 5 mg tablet >> for 2 weeks", "7 mg for 3 days"]
    rows = draw_variants([Record(text, text, label="a") for text in texts])
    assert {row.text for row in rows.values()} == {"<< 5 mg tablet >> for 3 days", "7 mg for 2 weeks"}
