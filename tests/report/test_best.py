import json
from pathlib import Path

import pytest

from medaug.jobs.choose_best import ChooseBestJob
from medaug.jobs.tabulate import TabulateJob


def read_choice(study):
    study.write_inputs().run_jobs(ChooseBestJob)
    choice = json.loads(Path("results/best/study/choice.json").read_text())
    assert Path("results/best/study/medaug.json").read_text() == f"{choice['configuration']}/seed{choice['seed']}"
    return choice


def test_the_best_mean_wins_and_then_its_best_seed(create_study):
    errors = {("none", "dev"): (0, 60, 60), ("aeda", "dev"): (36, 12, 24)}
    errors |= {("none", "test"): (0, 0, 0), ("aeda", "test"): (2, 90, 2)}
    choice = read_choice(create_study(errors=errors))
    assert (choice["configuration"], choice["seed"], choice["split"]) == ("m/aeda/n100", 2, "dev")
    assert [choice[key] for key in ("mean", "score", "dev_mean", "dev_score")] == pytest.approx([80, 90, 80, 90])


def test_folds_choose_on_out_of_fold_predictions(create_study):
    errors = {"none": (0, 0, 0), ("none", "validation"): (48, 48, 48), ("aeda", "validation"): (36, 24, 12)}
    choice = read_choice(create_study(errors=errors | {"aeda": (48, 60, 72)}, dataset={"folds": 2}))
    assert (choice["configuration"], choice["seed"], choice["split"]) == ("m/aeda/n100", 3, "validation")
    assert [choice[key] for key in ("mean", "score", "dev_mean", "dev_score")] == pytest.approx([80, 90, 50, 40])


def test_a_tie_goes_to_the_baseline(create_study):
    choice = read_choice(create_study(errors={"none": (2, 14, 38), "aeda": (38, 2, 14)}))
    assert choice["configuration"] == "m/none/n0"


def test_the_choice_never_reads_the_test_split(create_study):
    job = ChooseBestJob.from_plan(create_study(dataset={"folds": 2}).create_plan(), table="study")
    assert {path.stem for path in job.list_inputs() if path.suffix} == {"dev", "validation"}


@pytest.mark.parametrize(("job_type", "fingerprint_count"), [(ChooseBestJob, 1), (TabulateJob, 4)])
def test_presentation_reruns_the_table_and_not_the_choice(create_study, job_type, fingerprint_count):
    tables = ({}, {"caption": "New."}, {"columns": ["recall"]}, {"balance": True})
    jobs = [job_type.from_plan(create_study(table=table).create_plan(), table="study") for table in tables]
    assert len({job.compute_fingerprint() for job in jobs}) == fingerprint_count
