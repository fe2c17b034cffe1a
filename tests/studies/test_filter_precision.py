import pytest
from msgspec.structs import replace

from medaug.artifacts.filtering import check
from medaug.core.errors import InputError
from medaug.core.records import Record
from medaug.studies.dke import filter_precision
from medaug.study.plan import Plan

ORIGINALS = [Record("entailed", "original", label="Entailment"), Record("refuted", "other", label="Contradiction")]


def create_perturbation(text, effect, original="entailed", intervention="Paraphrase"):
    meta = {"effect": effect, "original": original, "intervention": intervention}
    return Record(text, text, label="Entailment" if effect == "preserving" else "Contradiction", meta=meta)


@pytest.fixture
def job():
    plan = Plan({"datasets": {"pairs": {"format": "nli4ct"}}, "filter_model": "nli"})
    return filter_precision.FilterPrecisionJob.from_plan(plan, dataset="pairs")


def test_precision_and_recall_count_only_rewrites_of_entailed_statements(job, results, monkeypatch):
    accepted = {"paraphrase": {"same 1", "opposite 1"}, "contradiction": {"opposite 1"}}

    def filter_generations(generations, records, checkpoint):
        assert checkpoint == "nli"
        return [replace(row, rejected=None if row.text in accepted[row.makes] else "rejected") for row in generations]

    monkeypatch.setattr(check, "filter_generations", filter_generations)
    monkeypatch.setattr(filter_precision, "acquire_gpu", lambda: None)
    perturbations = [
        *(create_perturbation(f"same {number}", "preserving") for number in (1, 2, 3, 4)),
        *(create_perturbation(f"opposite {number}", "altering") for number in (1, 2)),
        create_perturbation("appended", "preserving", intervention="Text_appended"),
        create_perturbation("of a refuted statement", "preserving", original="refuted"),
    ]
    results.write_split("pairs", "validation", [*ORIGINALS, *perturbations])
    job.write_outputs()

    rows = {row.pop("offered_as"): row for row in results.read_table("pairs_filter")}
    assert list(rows["paraphrase"]) == ["offered", "right", "accepted", "precision", "recall"]
    values = {makes: list(map(float, row.values())) for makes, row in rows.items()}
    assert values == {"paraphrase": [6, 4, 2, 50, 25], "contradiction": [6, 2, 1, 100, 50]}
    assert "Offered as" in results.read_text("pairs_filter", "md")


def test_a_split_without_perturbations_is_rejected(job, results):
    results.write_split("pairs", "validation", ORIGINALS)
    with pytest.raises(InputError, match="pairs/validation.jsonl: no labelled perturbation"):
        job.write_outputs()
