"""The script that a user would write without medaug: a loop over the grid with the transformers Trainer."""

from collections.abc import Sequence
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import torch
from transformers import Trainer, set_seed

from medaug.core.records import Record
from medaug.evaluate.scoring import score_probabilities
from medaug.models.kinds.transformer import TransformerModel
from medaug.tasks.predictions import Probabilities
from medaug.tasks.task import Task

from .peers import create_arguments, encode_features, load_peer_model
from .settings import Peer


class Run(NamedTuple):
    examples: list[Record]  # the original and the added ones
    seed: int
    update_count: int


def train_peer(peer: Peer, task: Task, settings: TransformerModel, run: Run, output_directory: str) -> Trainer:
    set_seed(run.seed)
    model, collator = load_peer_model(peer, task, settings)
    arguments = create_arguments(
        peer,
        settings,
        output_directory,
        "group_by_length",
        seed=run.seed,
        max_steps=run.update_count,
        learning_rate=settings.learning_rate,
        lr_scheduler_type="linear" if settings.schedule == "linear" else "constant_with_warmup",
        warmup_steps=int(settings.warmup * run.update_count),
        weight_decay=settings.weight_decay,
    )
    features: Any = encode_features(task, settings, collator.tokenizer, run.examples)[0]
    trainer = Trainer(model, arguments, collator, features)
    trainer.train()
    return trainer


def predict_with_peer(
    trainer: Any, task: Task, settings: TransformerModel, examples: Sequence[Record]
) -> Probabilities:
    features, windows = encode_features(task, settings, trainer.data_collator.tokenizer, examples)
    order = sorted(range(len(windows)), key=lambda index: len(windows[index]))  # for the least padding
    trainer.args.train_sampling_strategy = "sequential"  # group_by_length would shuffle the predictions too
    logits = trainer.predict([features[index] for index in order]).predictions
    totals = np.zeros((windows[-1].units[-1] + 1, len(task.targets)))
    for index, probabilities in zip(order, torch.from_numpy(logits).float().softmax(-1).numpy(), strict=True):
        np.add.at(totals, windows[index].units, np.atleast_2d(probabilities)[windows[index].output_positions])
    return totals / totals.sum(1, keepdims=True)


def score_grid(
    peer: Peer, task: Task, settings: TransformerModel, runs: Sequence[Run], test: Sequence[Record]
) -> list[float]:
    """Return the test score of each run."""
    scores = []
    for run in runs:
        with TemporaryDirectory() as output_directory:
            trainer = train_peer(peer, task, settings, run, output_directory)
            probabilities = predict_with_peer(trainer, task, settings, task.create_examples(test))
        scores.append(score_probabilities(task, test, probabilities))
    return scores
