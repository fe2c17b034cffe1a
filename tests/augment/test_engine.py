import csv
import re
import shutil
from dataclasses import replace
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT, SAMPLE, run_cli

from medaug.augment import engine
from medaug.augment.registry import Corpus, Skip, Variant, get_augmenter, list_augmenter_names
from medaug.augment.standalone import augment_records
from medaug.core.errors import InputError
from medaug.core.records import Edit, Record, Span
from medaug.datasets.preparation import prepare_dataset
from medaug.datasets.settings import DatasetSource
from medaug.formats.reading import read_file
from medaug.tasks.task import split_into_sentences
from medaug.text.edits import apply_edits

POSTS = read_file(SAMPLE / "redhot/st1_train_inc_text.csv").records
SENTENCES = [sentence for post in POSTS for sentence in split_into_sentences(post)]
OFFLINE = ["aeda", "oversample", "verb_random"]


@pytest.mark.parametrize("method", list_augmenter_names())
def test_every_augmenter_has_tests(method):
    assert get_augmenter(method).plugin or (ROOT / f"tests/augment/methods/test_{method}.py").exists()


@pytest.mark.parametrize("method", OFFLINE)
class TestEveryMethod:
    def test_a_row_is_its_source_with_its_edits(self, method):
        sources = {post.id: post for post in POSTS}
        rows, _ = augment_records(POSTS, method, seed=1, count=50)
        assert len({row.id for row in rows} - set(sources)) == 50
        for row in rows:
            source = sources[row.source_id]
            assert (row.text, row.spans) == apply_edits(source.text, source.spans, row.edits)
            assert (row.method, row.group) == (method, source.group)

    def test_a_smaller_count_is_a_prefix(self, method):
        prefix, rows = (
            augment_records(SENTENCES, method, seed=1, count=count, classes=["claim"])[0] for count in (25, 100)
        )
        assert prefix == rows[:25] and len(rows) == 100
        assert {row.label for row in rows} == {"claim"}

    def test_the_seed_decides_and_row_order_does_not(self, method):
        rows = augment_records(SENTENCES, method, seed=1, per_example=2)[0]
        assert rows == augment_records(SENTENCES[::-1], method, seed=1, per_example=2)[0]
        assert rows != augment_records(SENTENCES, method, seed=2, per_example=2)[0]

    def test_degenerate_rows_are_augmented_or_skipped_with_a_reason(self, method):
        records = [Record(str(number), text, label="a") for number, text in enumerate(["", "  ", "???", "42", "β"])]
        _, counts = augment_records(records, method, seed=1, per_example=1)
        assert counts.added + sum(counts.skipped.values()) == counts.asked == 5


def test_a_name_from_outside_the_training_split_is_in_no_row(tmp_path):
    directory = shutil.copytree(SAMPLE / "redhot", tmp_path / "redhot")
    source = DatasetSource(format="redhot_pio")
    files = source.corpus.list_files(source, tmp_path)
    splits = prepare_dataset(source, files).splits
    held_out = {row.id for split in ("dev", "validation") for row in splits[split]}
    with (directory / "st2_train_inc_text.csv").open(newline="") as file:
        rows = [
            [cell.replace("allopurinol", "zorblatinib") for cell in row] if row[0] in held_out else row
            for row in csv.reader(file)
        ]
    with (directory / "st2_train_inc_text.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    splits = prepare_dataset(source, files).splits
    assert any("zorblatinib" in row.text for split in ("dev", "validation") for row in splits[split])
    new_rows, _ = augment_records(splits["train"], "entity", seed=1, per_example=10)
    assert new_rows and not any("zorblatinib" in row.text for row in new_rows)


def test_a_shortfall_is_reported_and_nothing_repeats():
    records = [Record("1", "It helps me.", label="a"), Record("2", "She takes it.", label="b")]
    rows, counts = augment_records(records, "verb_random", seed=1, per_example=5, classes=["a"])
    assert [row.text for row in rows] == ["It takes me."]
    assert (counts.asked, counts.added) == (5, 1)


def test_a_huge_count_ends_when_the_variants_do():
    rows, _ = augment_records([Record("1", "rash", label="a")], "aeda", seed=1, count=10**7)
    assert 1 <= len(rows) == len({row.text for row in rows}) <= 6


def test_ids_stay_unique_when_output_is_augmented_again():
    rows = SENTENCES[:3] + augment_records(SENTENCES[:3], "aeda", seed=1, per_example=2)[0]
    assert len({row.id for row in rows}) == 9
    assert len({row.id for row in rows + augment_records(rows, "aeda", seed=2, per_example=1)[0]}) == 18


@pytest.mark.parametrize(
    ("records", "method", "request_", "message"),
    [
        (SENTENCES, "aeda", {"count": 1, "classes": ["claims"]}, "did you mean 'claim'"),
        (SENTENCES, "aeda", {"per_example": 10**7}, "over the limit"),
        (SENTENCES, "aida", {"count": 1}, "did you mean 'aeda'"),
        (SENTENCES, "aeda", {"count": 1, "per_example": 1}, "exactly one of count and per_example"),
        (
            [Record("1", "It helps.", context="A trial", label="a")],
            "verb_random",
            {"count": 1},
            "holds pairs",
        ),
    ],
)
def test_bad_requests(records, method, request_, message):
    with pytest.raises(InputError, match=message):
        augment_records(records, method, seed=1, **request_)


MARKED = Record("1", "<< Oral iron >> binds [[ ferritin ]] in [**Hospital 3**].", label="a")
MARKER_REASON = "an edit that changes a marker or placeholder"


def draw_with(record, draw):
    """Run the engine with a method whose every variant comes from `draw`."""
    method = replace(get_augmenter("aeda"), build=lambda _corpus: lambda _record: draw)
    with patch.object(engine, "get_augmenter", return_value=method):
        return engine.draw_rows(Corpus([record]), "aeda", seed=1, per_example=1)


@given(st.integers(0, len(MARKED.text)), st.integers(0, 9), st.text("x >]*", max_size=3))
def test_no_edit_of_any_method_changes_a_marker(start, length, replacement):
    edit = Edit(start, min(start + length, len(MARKED.text)), replacement)
    rows, counts = draw_with(MARKED, lambda _rng: [edit])
    assert len(rows) + sum(counts.skipped.values()) == 1
    for marker in ("<< Oral iron >>", "[[ ferritin ]]", "[**Hospital 3**]"):
        assert all(marker in row.text for row in rows)


def test_a_rewrite_is_used_only_if_it_retains_every_marker():
    valid = "In [**Hospital 3**], [[ ferritin ]] is bound by << Oral iron >>."
    rewrites = [valid.replace("Oral iron", "iron"), valid]

    def draw_rewrite(_rng):
        if not rewrites:
            raise Skip("no rewrite")
        return [Edit(0, len(MARKED.text), rewrites.pop(0))]

    assert [row.text for row in draw_with(MARKED, draw_rewrite)[0]] == [valid]
    rewrites.append("Iron binds ferritin.")
    assert draw_with(MARKED, draw_rewrite)[1].skipped == {MARKER_REASON: 1}


def test_a_placeholder_in_the_context_is_protected():
    record = Record("1", "She is well.", "Seen by [NAME].", "a")
    assert draw_with(record, lambda _rng: Variant([], context="Seen by Ann."))[1].skipped == {MARKER_REASON: 1}


def test_an_edit_across_the_edge_of_a_span_is_skipped():
    record = Record("1", "left lung cancer", spans=(Span(0, 9, "organ"), Span(5, 16, "disease")))
    assert draw_with(record, lambda _rng: [Edit(5, 16, "gout")])[1].skipped == {"an edit that breaks a span": 1}


def test_the_documented_plugin_works(tmp_path):
    source = re.search(r"```python\n(.*?)```", (ROOT / "docs/methods.md").read_text(), re.DOTALL)[1]
    (tmp_path / "mine.py").write_text(source)
    (tmp_path / "rows.csv").write_text("text,label\n<< oral iron >> helps,a\n")
    options = ["--plugin", tmp_path / "mine.py", "--per-example", 1, "--output", tmp_path / "new.jsonl"]
    result = run_cli("augment", tmp_path / "rows.csv", "--method", "shout", *options)
    assert result.exit_code == 0, result.stderr
    assert "<< oral iron >> HELPS" in (tmp_path / "new.jsonl").read_text()
