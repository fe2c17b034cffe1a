"""The loss: class weights, the second head and BAT."""

import pytest
import torch

from medaug.core.records import Record, Span
from medaug.models.base import Objective, TrainingInputs
from medaug.models.transformer.adversarial import compute_adversarial_perturbation
from medaug.models.transformer.network import Network
from medaug.models.transformer.questions import expand_choices
from medaug.models.transformer.training import Trainer, compute_class_weights
from medaug.tasks.task import Task

TASK = Task("pairs", ("fever", "rash"))
PAIRS = [Record(f"{word}{n}", f"{n} {word}", "no", word) for word in TASK.labels for n in range(8)]
QUESTIONS = [Record(f"q{n}", f"{n}?", "no", "yes", source_id="rash0", choices=("a", "no", "yes")) for n in range(4)]


def create_trainer(settings, questions, **objective):
    torch.manual_seed(1)
    inputs = TrainingInputs(TASK, PAIRS, PAIRS, Objective(**objective), 1, questions)
    return Trainer(Network(settings.checkpoint, settings, TASK), settings, inputs)


@pytest.mark.parametrize("architecture", ["deberta-v2", pytest.param("electra", marks=pytest.mark.slow)])
def test_the_second_head_learns_beside_the_first(create_settings, architecture):
    trainer = create_trainer(create_settings(architecture, updates=120), QUESTIONS)
    network = trainer.network
    list(trainer.iterate_updates())
    assert network.predict_probabilities(PAIRS).argmax(1).tolist() == [0] * 8 + [1] * 8
    windows = network.create_windows(expand_choices(QUESTIONS)[0])
    with trainer.second_head.attach_to_model(network.model):
        (forward_pass,) = network.iterate_passes([[window] for window in windows])
        assert (forward_pass.compute_logits()[:, -1] > 0).tolist() == [False, False, True] * 4


def test_the_loss_is_the_main_loss_plus_the_weighted_second_loss(create_settings):
    settings, losses = create_settings("bert", batch_size=99, precision="fp32"), []
    for questions, weight in ((), 1), (QUESTIONS, 0), (QUESTIONS, 1), (QUESTIONS, 3):
        trainer = create_trainer(settings, questions, question_weight=weight)
        losses.append(trainer.run_update(trainer.schedule.batches[0]))
    without_questions, main_loss, at_weight_1, at_weight_3 = losses
    assert main_loss == pytest.approx(without_questions, abs=1e-5) and at_weight_1 > main_loss + 0.1
    assert at_weight_3 - main_loss == pytest.approx(3 * (at_weight_1 - main_loss), abs=1e-4)


def test_both_tags_of_a_label_have_its_class_weight():
    record = Record("1", "no " * 12, spans=(Span(0, 11, "sign"),))  # 1 B, 3 I and 8 O
    assert compute_class_weights(Task("spans", ("O", "sign"), tagging="bio"), [record]).tolist() == [0.75, 1.5, 1.5]


@pytest.mark.slow
@pytest.mark.parametrize("dataset", ["sentences", "pairs", "spans"])
@pytest.mark.parametrize("architecture", ["distilbert", "electra"])
def test_bat_serves_every_kind_and_changes_what_is_learned(
    create_settings, fit_model, assert_learned, datasets, architecture, dataset
):
    settings, records = create_settings(architecture, epochs=20), datasets[dataset][1]
    model = fit_model(settings, dataset, "bat", objective=Objective(adversarial=0.5))
    assert_learned(model, dataset)
    assert model.predict(records) != fit_model(settings, dataset, "plain").predict(records)


def test_the_adversarial_perturbation_has_norm_epsilon_for_each_example():
    gradient = torch.tensor([[[9.0, 9.0], [3.0, 0.0], [0.0, 4.0], [1.0, 1.0], [0.0, 0.0]]])
    sequence_ids, perturbable = torch.tensor([0, 0, 0, 3, 3]), torch.tensor([0, 1, 2, 0, 1]) > 0
    perturbation = compute_adversarial_perturbation(gradient, sequence_ids, perturbable, 5.0)
    torch.testing.assert_close(perturbation, torch.tensor([[[0.0, 0], [3, 0], [0, 4], [0, 0], [0, 0]]]))
