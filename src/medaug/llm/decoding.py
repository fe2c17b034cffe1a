"""Batch generation with transformers' `generate`, which serves every model family."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from transformers import GenerationConfig, LogitsProcessorList

type Tokens = Sequence[int]
type SampleToken = Callable[[int, Tensor], int]
"""Returns a row's next token, given the row's index and logits."""


def pad_prompts(prompts: Sequence[Tokens], device: torch.device) -> tuple[Tensor, Tensor]:
    """Return left-padded token ids and their attention mask."""
    rows = [torch.tensor(prompt) for prompt in prompts]
    token_ids = pad_sequence(rows, batch_first=True, padding_side="left")
    mask = pad_sequence(list(map(torch.ones_like, rows)), batch_first=True, padding_side="left")
    return token_ids.to(device), mask.to(device)


class Decoder:
    prefix_length = 0  # the leading tokens that are stored once for all rows

    def __init__(self, model: Any, stop_tokens: list[int], max_tokens: int) -> None:
        self.model, self.stop_tokens, self.max_tokens = model, stop_tokens, max_tokens

    @torch.inference_mode()
    def generate_tokens(self, prompts: Sequence[Tokens], sample_token: SampleToken) -> list[list[int]]:
        """Return each prompt's reply, which ends with a stop token unless it was cut off."""
        replies: list[list[int]] = [[] for _ in prompts]

        def force_sampled_tokens(_: Tensor, logits: Tensor) -> Tensor:
            for row, (reply, row_logits) in enumerate(zip(replies, logits.float().cpu(), strict=True)):
                if not reply or reply[-1] not in self.stop_tokens:
                    reply.append(sample_token(row, row_logits))
            tokens = torch.tensor([reply[-1:] for reply in replies], device=logits.device)
            return torch.full_like(logits, -torch.inf).scatter_(1, tokens, 0)

        # Replacing the checkpoint's configuration keeps its penalties and beams from changing the samples.
        self.model.generation_config = GenerationConfig(
            do_sample=False,
            max_new_tokens=self.max_tokens,
            eos_token_id=self.stop_tokens,
            pad_token_id=self.stop_tokens[0],
            use_cache=True,
        )
        token_ids, mask = pad_prompts(prompts, self.model.device)
        processors = LogitsProcessorList([force_sampled_tokens])
        self.model.generate(token_ids, attention_mask=mask, logits_processor=processors)
        return [reply[: self.max_tokens] for reply in replies]
