"""A change reruns its dependants, and nothing else."""

import csv
import os
import shutil

import pytest
from kills import read_results
from support import SAMPLE, Workflow

pytestmark = pytest.mark.slow

TABLE = "results/tables/t.md"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    workflow = Workflow(tmp_path_factory.mktemp("built") / "a study")
    shutil.copytree(SAMPLE / "redhot", workflow.directory / "data/redhot")
    workflow.config = {
        "seeds": [1],
        "datasets": {"my_data-v2": {"format": "redhot_pio"}},
        "models": {"quick": {"kind": "crf", "iterations": 5}},
        "tables": {
            "t": {
                "dataset": "my_data-v2",
                "grid": [{"models": ["quick"], "methods": ["aeda"], "amounts": ["n9"]}],
            }
        },
    }
    workflow.run(TABLE)
    return workflow


@pytest.fixture
def study(built, tmp_path):
    """The finished study, moved to another directory."""
    return built.copy_to(tmp_path / "moved")


def count_cell_jobs(models, **others):
    return {"train": models, "predict": models, "score": models, "tabulate": 1, **others}


def test_one_seed_gives_a_difference_and_no_verdict(built):
    with (built.directory / "results/tables/t.csv").open() as file:
        none, aeda = csv.DictReader(file)
    assert float(aeda["difference"]) == pytest.approx(float(aeda["f1"]) - float(none["f1"]), abs=0.002)
    assert (aeda["added"], aeda["low"], aeda["verdict"]) == ("9.0", "", "too few seeds")


def test_nothing_reruns_after_a_move_new_dates_a_comment_or_another_models_code(study):
    for name in ("src", "scripts", "rules", "studies", "data"):
        for path in (study.directory / name).rglob("*"):
            path.touch()
    study.edit_file("src/medaug/models/kinds/crf.py", "\n@MODEL_KINDS", "\n# A comment.\n@MODEL_KINDS")
    study.edit_file("src/medaug/models/kinds/linear.py", "1000", "999")
    study.config["models"]["quick"]["threads"] = 2
    assert study.count_pending_jobs(TABLE) == {}


def test_waiting_jobs_are_planned_again_only_when_one_has_finished(study):
    output = study.run(TABLE, "--verbose", "--config", "seeds=[1,2]")
    assert 0 < output.count("Resources before job selection") <= output.count("Finished jobid") + 1


def test_a_new_seed_trains_only_that_seed(study):
    assert study.count_pending_jobs(TABLE, "--config", "seeds=[1,2]") == count_cell_jobs(2, augment=1)


def test_a_model_setting(study):
    study.config["models"]["quick"]["c1"] = 0.5
    assert study.count_pending_jobs(TABLE) == count_cell_jobs(2)


def test_a_caption(study):
    study.config["tables"]["t"]["caption"] = "It's {100}% `text`; $(really)"
    assert study.count_pending_jobs(TABLE) == {"tabulate": 1}
    assert "It's {100}% \\`text\\`; $(really)" in study.run(TABLE)


@pytest.mark.parametrize(
    ("file", "old", "new", "expected"),
    [
        ("augment/methods/aeda.py", "RATIO = 0.3", "RATIO = 0.2", count_cell_jobs(1, augment=1)),
        ("models/kinds/crf.py", "word[-3:]", "word[-4:]", count_cell_jobs(2)),
        ("corpora/redhot_scoring.py", '"exact_f1": ', '"other_f1": ', {"score": 2, "tabulate": 1}),
        ("tasks/spans.py", '"word_f1"', '"other_f1"', {"score": 2, "tabulate": 1}),
        ("report/render.py", '"github"', '"pipe"', {"tabulate": 1}),
    ],
)
def test_code(study, file, old, new, expected):
    study.edit_file(f"src/medaug/{file}", old, new)
    assert study.count_pending_jobs(TABLE) == expected


def test_an_input_replaced_by_an_older_file(study):
    study.edit_file("data/redhot/st2_train_inc_text.csv", "gout", "GOUT")
    os.utime(study.directory / "data/redhot/st2_train_inc_text.csv", (1e9, 1e9))
    assert study.count_pending_jobs(TABLE) == count_cell_jobs(2, augment=1, read=1)


def test_touched_results_and_data_at_another_path_rerun_nothing(study):
    for path in (study.directory / "results/data").rglob("*.json*"):
        path.touch()
    (study.directory / "data").rename(study.directory / "elsewhere")
    assert study.count_pending_jobs(TABLE, "--config", "data_dir=elsewhere") == {}


def test_an_incremental_build_gives_the_bytes_of_a_build_from_nothing(built, tmp_path):
    other = Workflow(tmp_path / "other")
    shutil.copytree(SAMPLE / "redhot", other.directory / "data/redhot")
    other.config = built.config | {"models": {"quick": {"kind": "crf", "iterations": 2}}}
    other.run("results/metrics/my_data-v2/quick/aeda/n9/seed1/validation.json")
    other.config = built.config
    other.run(TABLE)
    assert read_results(other) == read_results(built)
