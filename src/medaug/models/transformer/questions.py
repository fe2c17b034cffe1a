"""DKE-Research's auxiliary task: a second head predicts whether each choice answers its question."""

from collections.abc import Sequence
from typing import Any

import torch
from msgspec.structs import replace
from torch import Tensor, nn
from torch.utils.hooks import RemovableHandle

from medaug.core.records import Record
from medaug.models.transformer.checkpoints import find_output_layer


def expand_choices(questions: Sequence[Record]) -> tuple[list[Record], list[bool]]:
    """Return a statement for each choice, and whether that choice is correct."""
    pairs = [(question, choice) for question in questions for choice in question.choices]
    statements = [replace(question, text=f"{question.text} {choice}") for question, choice in pairs]
    return statements, [choice == question.label for question, choice in pairs]


class SecondHead(nn.Linear):
    """A linear layer on the input of the model's output layer. It is used in training only, and is not saved."""

    def __init__(self, model: Any) -> None:
        super().__init__(find_output_layer(model)[1].in_features, 1, device=model.device)

    def attach_to_model(self, model: Any) -> RemovableHandle:
        """Append this head's logit to the model's logits, until the handle is removed."""

        def append_logit(_layer: nn.Module, inputs: tuple[Tensor, ...], logits: Tensor) -> Tensor:
            return torch.cat([logits, self(inputs[0])], -1)

        return find_output_layer(model)[1].register_forward_hook(append_logit)
