"""Batch generation that computes and stores the prompts' common prefix (instructions and examples) once.

`generate` does both for every row, which takes several times as long on a CPU.
"""

from collections.abc import Sequence
from itertools import takewhile
from typing import Any

import torch
from torch import Tensor
from transformers import AttentionInterface, AttentionMaskInterface, DynamicCache
from transformers.masking_utils import eager_mask

from medaug.llm.decoding import Decoder, SampleToken, Tokens, pad_prompts

TESTED_MODEL_TYPES = ("llama", "qwen2", "qwen3")
_ATTENTION_NAME = "medaug_shared_prefix"


def supports_shared_prefix(config: Any) -> bool:
    return config.model_type in TESTED_MODEL_TYPES and not getattr(config, "sliding_window", None)


def _compute_attention(
    module: Any, query: Tensor, key: Tensor, value: Tensor, mask: Tensor, scaling: float, **options: Any
) -> tuple[Tensor, None]:
    row_count, head_count, query_length, head_size = query.shape
    grouped = (query * scaling).reshape(row_count, key.size(1), -1, head_size)  # the query heads of each key head
    scores = ((grouped @ key.mT).view(row_count, head_count, query_length, -1) + mask).view(*grouped.shape[:3], -1)
    if (prefix_cache := options.get("prefix_cache")) is None:
        output = scores.softmax(-1) @ value
    else:
        prefix = prefix_cache.layers[module.layer_idx]
        prefix_scores = torch.einsum("bgqd,gkd->bgqk", grouped, prefix.keys[0])
        weights = torch.cat([prefix_scores, scores], -1).softmax(-1)
        prefix_weights, suffix_weights = weights.split([prefix_scores.size(-1), key.size(2)], -1)
        output = torch.einsum("bgqk,gkd->bgqd", prefix_weights, prefix.values[0]) + suffix_weights @ value
    return output.reshape(query.shape).transpose(1, 2), None


AttentionInterface.register(_ATTENTION_NAME, _compute_attention)
AttentionMaskInterface.register(_ATTENTION_NAME, eager_mask)


class SharedPrefixDecoder(Decoder):
    def __init__(self, model: Any, stop_tokens: list[int], max_tokens: int, prompts: Sequence[Tokens]) -> None:
        """Every prompt given to `generate_tokens` must start with the common prefix of `prompts`."""
        super().__init__(model, stop_tokens, max_tokens)
        model.set_attn_implementation(_ATTENTION_NAME)
        columns = zip(*(prompt[:-1] for prompt in prompts), strict=False)
        prefix = [tokens[0] for tokens in takewhile(lambda tokens: len(set(tokens)) == 1, columns)]
        self.prefix_length, self.prefix_cache = len(prefix), None
        if prefix:
            with torch.inference_mode():
                prefix_ids = torch.tensor([prefix], device=model.device)
                self.prefix_cache = model(prefix_ids, use_cache=True, logits_to_keep=1).cache

    @torch.inference_mode()
    def generate_tokens(self, prompts: Sequence[Tokens], sample_token: SampleToken) -> list[list[int]]:
        distinct_prompts = list(dict.fromkeys(map(tuple, prompts)))  # the samples of one prompt share its first pass
        device = self.model.device
        token_ids, mask = pad_prompts([prompt[self.prefix_length :] for prompt in distinct_prompts], device)
        cache = DynamicCache(config=self.model.config)
        batch_indices = {row: distinct_prompts.index(tuple(prompt)) for row, prompt in enumerate(prompts)}
        replies: list[list[int]] = [[] for _ in prompts]
        for _ in range(self.max_tokens):
            positions = (mask.cumsum(1) - 1).clamp_min(0)[:, -token_ids.size(1) :] + self.prefix_length
            output = self.model(
                token_ids,
                attention_mask=mask,
                position_ids=positions,
                cache=cache,
                logits_to_keep=1,
                prefix_cache=self.prefix_cache,
            )
            logits = output.logits[:, -1].float().cpu()
            for row, index in batch_indices.items():
                replies[row].append(sample_token(row, logits[index]))
            unfinished = {row: batch_indices[row] for row in batch_indices if replies[row][-1] not in self.stop_tokens}
            if not unfinished:
                break
            if (kept_indices := list(unfinished.values())) != list(range(len(token_ids))):
                cache.batch_select_indices(torch.tensor(kept_indices, device=device))
                mask = mask[kept_indices]
            batch_indices = {row: index for index, row in enumerate(unfinished)}
            token_ids = torch.tensor([replies[row][-1:] for row in batch_indices], device=device)
            mask = torch.cat([mask, torch.ones_like(token_ids)], 1)
        return replies
