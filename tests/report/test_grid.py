import pytest

from medaug.core.errors import InputError
from medaug.study.grid import collect_effective_settings, create_grid, create_table_layout

MODELS = {"m": {"kind": "linear"}, "other": {"kind": "linear"}, "majority": {"kind": "constant"}}


def test_baselines_come_first_and_the_reference_has_every_blocks_seeds(create_study):
    blocks = [{"models": ["m"], "methods": ["aeda"]}, {"models": ["m"], "methods": ["oversample"], "seeds": [3, 4]}]
    study = create_study(models=MODELS, dataset={"baselines": ["majority"]}, table={"grid": blocks})
    assert {row.name: row.seeds for row in create_grid(study.create_plan(), "study").configurations} == {
        "majority/none/n0": (1,),
        "m/none/n0": (1, 2, 3, 4),
        "m/aeda/x1": (1, 2, 3),
        "m/oversample/x1": (3, 4),
    }


def test_a_named_reference_replaces_each_models_baseline(create_study):
    layout = create_table_layout(create_study(models=MODELS, table={"reference": "other"}).create_plan(), "study")
    reference, aeda = layout.configurations
    assert (reference.name, aeda.name) == ("other/none/n0", "m/aeda/n100")
    assert (layout.find_reference(aeda), layout.find_reference(reference)) == (reference, None)


def test_an_oversized_table_is_rejected(create_study):
    with pytest.raises(InputError, match="tables.study: 6,000 models is over the limit"):
        create_grid(create_study(table={"seeds": list(range(3000))}).create_plan(), "study")


def test_effective_settings_cover_indirect_artifacts_and_no_unused_model(create_study):
    plan = create_study(models=MODELS, methods=("keyword",), dataset={"task": "pairs"}).create_plan()
    settings = collect_effective_settings(plan, create_grid(plan, "study"))
    assert list(settings["models"]) == ["m"]
    assert {"keywords/own.tsv", "neighbours/own.tsv"} <= settings["artifacts"].keys()
