import json
from importlib.metadata import version
from statistics import fmean, stdev

import pytest
from hypothesis import given
from hypothesis import strategies as st

from medaug.core.errors import InputError
from medaug.jobs.tabulate import TabulateJob
from medaug.report.scores import assign_column_names

TRANSFORMER = {"kind": "transformer", "checkpoint": "some/encoder"}


def render_table(study):
    return study.write_inputs().run_jobs(TabulateJob).read_output("table", suffix="md")


def test_csv_has_means_deviations_and_paired_differences(create_study):
    study = create_study(errors={"none": (40, 44, 42), "aeda": (2, 8, 6)}, added={"aeda": 57})
    markdown = render_table(study)
    baseline, aeda = study.read_csv_rows()
    scores = [100 - 100 * error_count / 120 for error_count in (2, 8, 6)]
    assert list(aeda)[:8] == ["model", "method", "amount", "seeds", "asked", "added", "f1", "f1_sd"]
    assert [float(aeda[name]) for name in ("f1", "f1_sd")] == pytest.approx([fmean(scores), stdev(scores)], abs=1e-3)
    assert float(aeda["difference"]) == pytest.approx(float(aeda["f1"]) - float(baseline["f1"]), abs=2e-3)
    assert float(aeda["low"]) < float(aeda["difference"]) < float(aeda["high"])
    assert (aeda["verdict"], baseline["verdict"], baseline["difference"]) == ("better", "", "")
    assert "57 of 100" in markdown and "Macro F1" not in markdown


def test_one_seed_has_no_deviation_and_no_interval(create_study):
    study = create_study(table={"seeds": [7]})
    assert "nan" not in render_table(study)
    assert [study.read_csv_rows()[1][name] for name in ("f1_sd", "low", "verdict")] == ["", "", "too few seeds"]


def test_a_class_overwrites_no_deviation_column(create_study):
    study = create_study(labels=("sd", "x", "x_sd"), errors={"none": (0, 0, 0)}, dataset={"folds": 2})
    render_table(study)
    row = study.read_csv_rows()[0]
    for prefix in ("", "test_"):
        assert {row[prefix + name] for name in ("f1_sd", "f1_x_sd", "f1_[sd]_sd", "f1_[x_sd]_sd")} == {"0.0"}
        assert {row[prefix + name] for name in ("f1", "f1_x", "f1_[sd]", "f1_[x_sd]")} == {"100.0"}


@given(st.sets(st.lists(st.sampled_from(["sd", "_sd", "x", "[", "]", "{}"]), min_size=1, max_size=4).map("".join)))
def test_column_names_are_distinct_for_any_labels(labels):
    columns = assign_column_names(["f1", "precision", *(f"f1_{label}" for label in labels)])
    assert len({name + suffix for name in columns.values() for suffix in ("", "_sd")}) == 2 * len(columns)
    assert columns["f1"] == "f1"


@pytest.mark.parametrize("label", ["Model", "Added", "F1", "Verdict"])
def test_the_balance_overwrites_no_heading(create_study, label):
    header = render_table(create_study(labels=(label,), table={"balance": True})).splitlines()[2]
    assert {label, f"[{label}]"} <= {heading.strip() for heading in header.split("|")}


def test_the_balance_includes_added_rows(create_study):
    study = create_study(table={"balance": True}, added={"aeda": 80})
    render_table(study)
    assert [row["share_a"] for row in study.read_csv_rows()] == ["50.0", "70.0"]


def test_an_unknown_column_is_rejected(create_study):
    with pytest.raises(InputError, match="tables.study: unknown score 'precison'; did you mean 'precision'"):
        render_table(create_study(table={"columns": ["precison"]}))


def test_notes_and_settings_name_the_caveats_and_the_version(create_study):
    study = create_study(notes=["2 test patients also occur in training."], table={"caption": "A subset."})
    markdown = render_table(study)
    assert "- A subset." in markdown and "- 2 test patients also occur in training." in markdown
    assert f"medaug {version('medaug')}" in markdown and "optimistic" not in markdown
    assert f"medaug {version('medaug')}" in study.read_output("table", suffix="tex")
    settings = json.loads(study.read_output("table", suffix="settings.json"))
    assert settings["command"] == "snakemake results/tables/study.md --cores all"
    assert (settings["medaug_version"], settings["models"]["m"]["kind"]) == (version("medaug"), "linear")
    assert "rows.csv" not in json.dumps(settings)


@pytest.mark.parametrize(
    ("models", "equal_updates", "methods", "expected"),
    [
        ({"m": TRANSFORMER}, True, ["aeda"], ["Updates are equal"]),
        ({"m": TRANSFORMER}, False, ["aeda"], ["a paper's schedule"]),
        ({"m": TRANSFORMER}, False, [], []),
        ({"m": TRANSFORMER | {"updates": 50}}, False, ["aeda"], ["Updates are equal"]),
        ({"m": {"kind": "linear"}}, True, ["aeda"], []),
        ({"t": TRANSFORMER, "m": {"kind": "ensemble", "members": ["t", "t"]}}, False, ["aeda"], ["a paper's schedule"]),
    ],
)
def test_a_note_states_the_schedule(create_study, models, equal_updates, methods, expected):
    markdown = render_table(create_study(models=models, methods=methods, dataset={"equal_updates": equal_updates}))
    assert [note for note in ("Updates are equal", "a paper's schedule") if note in markdown] == expected


@pytest.mark.parametrize(
    ("tune_bias", "metric", "has_note"), [(True, "recall", True), (True, "f1", False), (False, "recall", False)]
)
def test_a_note_names_another_tuning_metric(create_study, tune_bias, metric, has_note):
    models = {"m": {"kind": "linear", "tune_bias": tune_bias}}
    markdown = render_table(create_study(models=models, dataset={"metric": "f1"}, table={"metric": metric}))
    assert ("maximised F1 on the dev split, not this table's Recall" in markdown) == has_note


def test_only_the_split_that_chooses_is_marked(create_study):
    validation, test = render_table(create_study(dataset={"folds": 2})).split("## ")[1:]
    assert "also chooses the best model" in validation and "also chooses" not in test
