import re
import tomllib

import pytest
import yaml
from support import ROOT

from medaug.core.errors import InputError
from medaug.study.config import load_config
from medaug.study.reference import format_reference
from medaug.study.settings import parse_study

CONFIG = load_config()
GRID = [{"models": ["crf"]}]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": [1]}, "unknown key 'seed'; did you mean 'seeds'"),
        ({"seeds": [1, 1]}, "listed twice"),
        (
            {"models": {"m": {"kind": "transformer", "checkpoint": "c", "epoch": 2}}},
            "models.m.*did you mean 'epochs'",
        ),
        ({"datasets": {"my data": {"format": "nli4ct"}}}, "letters, digits"),
        ({"tables": {"t": {"dataset": "claim", "grid": GRID}}}, "tables.t: .*did you mean 'claims'"),
        (
            {"tables": {"t": {"dataset": "pio", "grid": [{"models": ["crf"], "amounts": [100]}]}}},
            "write n100",
        ),
        ({"datasets": {"d": {"format": "nli4ct", "folds": 3}}}, "folds"),
        ({"models": {"e": {"kind": "ensemble", "members": ["f"]}}}, "models.e.members: unknown model"),
        ({"methods": {"m": {"combine": ["aeda"], "amounts": {"chat": "n5"}}}}, "methods.m.amounts"),
        ({"methods": {"aeda": {"classes": ["claim"]}}}, "methods.aeda: .*augmenter"),
    ],
)
def test_a_bad_setting_is_named_with_the_nearest_right_one(change, message):
    with pytest.raises(InputError, match=message):
        parse_study({**CONFIG, **change})


def test_strings_from_the_command_line_become_booleans_and_numbers():
    model = {"kind": "transformer", "checkpoint": "c", "dropout": "false", "learning_rate": "2e-5"}
    study = parse_study({"seeds": ["4", "5"], "models": {"my_model-v2": model}})
    assert study.seeds == [4, 5]
    assert (study.models["my_model-v2"].dropout, study.models["my_model-v2"].learning_rate) == (False, 2e-5)


def test_the_reference_page_is_current():
    """To refresh it: python -m medaug.study.reference > docs/settings.md"""
    assert (ROOT / "docs/settings.md").read_text() == format_reference()


def test_the_environments_pin_every_dependency_alike():
    pins = {
        tuple(pin.split("=="))
        for path in (ROOT / "envs/core.yaml", ROOT / "envs/models.yaml")
        for pin in yaml.safe_load(path.read_text())["dependencies"][-1]["pip"]
    }
    assert len(dict(pins)) == len(pins)
    required = {
        re.match(r"[\w-]+", line)[0]
        for line in tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    }
    assert required - set(dict(pins)) == {"snakemake", "snakemake-executor-plugin-slurm", "typer"}
