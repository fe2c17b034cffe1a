import csv
import random
from dataclasses import replace

import numpy as np
import pytest

from medaug.evaluate.counts import compute_scores, count_outcomes
from medaug.evaluate.stopping import Design
from medaug.studies.error_rates import real_data, table
from medaug.studies.error_rates.jobs import REAL_DATA_NAME, ErrorRatesJob
from medaug.studies.error_rates.procedure import compute_false_better_rate, compute_power
from medaug.studies.error_rates.simulation import NOISE_MODELS, Scenario
from medaug.study.plan import Plan
from medaug.tasks.base import get_scorer
from medaug.tasks.predictions import Prediction

TARGET_SCENARIO = Scenario(table.DEFAULT_DESIGN, NOISE_MODELS[table.TARGET_NOISE])


@pytest.fixture
def data_dir(tmp_path):
    """Synthetic rows in the layout of health-advice."""
    path, rng = tmp_path / "data" / REAL_DATA_NAME, random.Random(0)
    path.parent.mkdir(parents=True)
    rows = [[n % 3, n // 2, " ".join(f"w{rng.randrange(20) + 5 * (n % 3)}" for _ in range(6))] for n in range(300)]
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([["label", "pmid", "sentence"], *rows])
    return tmp_path / "data"


def test_only_the_reference_and_the_survivors_get_later_repeats():
    (outcome,) = replace(TARGET_SCENARIO, gain=2.0).simulate_studies(1)
    assert [len(arm) for arm in outcome.arms] == [3, 1, 1, 3]
    assert outcome.verdicts[-1] == "better" and outcome.estimate_delivered_score()[0] == 3


def test_the_true_gain_is_the_mean_simulated_difference():
    scenario = Scenario(Design(1, 1, 1, 0, 0), NOISE_MODELS[table.TARGET_NOISE])
    differences = [outcome.differences[0].mean for outcome in scenario.simulate_studies(200)]
    assert np.mean(differences) == pytest.approx(scenario.compute_true_gain(), abs=0.006)


@pytest.mark.slow
def test_the_default_budget_finds_the_gain():
    assert compute_power(TARGET_SCENARIO.simulate_studies(300)) >= 0.8


@pytest.mark.slow
@pytest.mark.parametrize("noise", NOISE_MODELS)
@pytest.mark.parametrize("design", [table.DEFAULT_DESIGN, Design(3, 1, 3, 0, 0)])
def test_false_verdicts_stay_near_five_percent_or_under(noise, design):
    assert compute_false_better_rate(Scenario(design, NOISE_MODELS[noise], gain=0).simulate_studies(200)) <= 0.08


def test_drawn_samples_share_no_group(data_dir):
    population = real_data.Population.from_file(data_dir / REAL_DATA_NAME)
    samples = population.draw_rows([41, 60, 100], np.random.default_rng(0))
    assert [len(rows) for rows in samples] == [42, 60, 100]
    assert len({population.records[row].cluster for rows in samples for row in rows}) == 101


def test_the_vectorised_counts_score_as_the_scorer_does(data_dir):
    population = real_data.Population.from_file(data_dir / REAL_DATA_NAME)
    rows = np.arange(100)
    predicted, gold = population.predict_targets(np.arange(100, 300), rows, 1), population.records[:100]
    predictions = {row.id: Prediction(row.id, str(label)) for row, label in zip(gold, predicted, strict=True)}
    expected = compute_scores(count_outcomes(gold, predictions, get_scorer("sentences")))
    assert compute_scores(population.count_outcomes(rows, predicted)) == pytest.approx(expected)


@pytest.mark.parametrize("has_data", [False, True])
def test_the_table_has_real_rows_only_with_the_data(results, data_dir, monkeypatch, has_data):
    monkeypatch.setattr(table, "ADDED_ROW_COUNTS", {60: 100})
    monkeypatch.setattr(real_data, "HELD_OUT_COUNT", 50)
    job = ErrorRatesJob.from_plan(Plan({"data_dir": str(data_dir if has_data else data_dir / "absent")}))
    job.model_copy(update={"study_count": 1, "draw_count": 1}).write_outputs()

    rows = results.read_table("error_rates")
    assert {row["data"] for row in rows} == ({"simulated", "health-advice"} if has_data else {"simulated"})
    assert [row["noise"] for row in rows[: len(NOISE_MODELS)]] == list(NOISE_MODELS)
    assert {float(row["gain_found"]) for row in rows if row["gain_found"]} <= {0, 100}
    assert ("on real data" in results.read_text("error_rates", "md")) == has_data
    assert str(data_dir) not in results.read_text("error_rates", "settings.json")
