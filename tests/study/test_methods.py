import pytest

from medaug.core.errors import InputError
from medaug.jobs.train import TrainJob
from medaug.study.config import load_config
from medaug.study.methods import Part
from medaug.study.plan import Plan


def create_plan(**methods):
    return Plan(load_config({"methods": methods, "llms": {"other": {"model": "other"}}}))


def plan_training(plan, model, method, amount="x1"):
    return TrainJob.from_plan(plan, dataset="pio", model=model, method=method, amount=amount, seed="2")


def test_a_combination_trains_on_the_files_of_its_parts():
    inputs = plan_training(create_plan(both={"combine": ["aeda", "entity"]}), "crf", "both").list_inputs()
    assert list(map(str, inputs[3:])) == [f"results/augmented/pio/{name}/x1/seed2.jsonl" for name in ("aeda", "entity")]


def test_a_combination_keeps_the_loss_of_its_parts_unless_it_sets_its_own():
    plan = create_plan(
        weighted={"augmenter": "aeda", "class_weights": True},
        both={"combine": ["weighted", "bat"]},
        overridden={"combine": ["weighted", "bat"], "class_weights": False, "adversarial": 5},
    )
    objectives = [plan_training(plan, "bert", method).objective for method in ("both", "overridden")]
    assert [(o.class_weights, o.adversarial) for o in objectives] == [(True, 0.2), (False, 5)]
    assert plan.list_parts("both", "x1") == (Part("weighted", "x1"),)


def test_parts_that_disagree_on_the_loss_are_refused():
    plan = create_plan(strong={"adversarial": 5}, both={"combine": ["aeda", "bat", "strong"]})
    with pytest.raises(InputError, match=r"its parts set adversarial to \[0.2, 5.0\]"):
        plan.get_objective("both")


def test_a_combination_passes_its_settings_to_the_parts_that_they_affect():
    plan = create_plan(both={"combine": ["perturb", "aeda"], "filter": False, "llm": "other", "first_stage": True})
    assert plan.list_parts("both", "x1") == (Part("both.perturb", "x1", True), Part("aeda", "x1", True))
    derived = plan.get_method("both.perturb")
    assert (derived.filter, derived.llm, derived.samples) == (False, "other", 4)


def test_first_stage_beside_an_augmenter_applies_to_its_rows_alone():
    plan = create_plan(staged={"augmenter": "entity", "first_stage": True, "combine": ["aeda"]})
    assert [part.first_stage for part in plan.list_parts("staged", "x1")] == [True, False]


def test_a_loss_that_a_model_lacks_is_refused():
    with pytest.raises(InputError, match="'both' sets adversarial"):
        plan_training(create_plan(both={"combine": ["aeda", "bat"]}), "crf", "both")
