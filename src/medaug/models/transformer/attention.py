"""Attention within a block: a context attends to itself, and a text to the context and itself.

Queries, keys and values come as sets, `[context, texts]` or `[texts]`, each shaped [heads, packs, sequences,
length, head size]. A context has one sequence per pack, which is broadcast and never copied for each text.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from transformers.models.deberta_v2.modeling_deberta_v2 import make_log_bucket_position

from medaug.models.transformer.layout import PaddedSequences

_MASKED = -1e30


@dataclass(frozen=True)
class Distances:
    """Between queries and keys, as row indices within `rows` of DeBERTa's table of relative positions."""

    rows: slice
    from_queries: list[Tensor]  # for each set of queries, to all the keys that it attends to
    from_keys: list[Tensor]  # for each set of keys, to all the queries that attend to it


@dataclass(frozen=True)
class PositionTable:
    """The rows in use of DeBERTa's table of relative positions, projected to [heads, rows, head size]."""

    first_row: int
    as_query: Tensor  # scaled
    as_key: Tensor


@dataclass(frozen=True)
class AttentionContext:
    """The masks and relative positions of a block, which are the same in every layer."""

    masks: list[Tensor]  # for each set of queries, to add to its scores
    distances: Distances | None


def _compute_distances(block: Sequence[PaddedSequences], first_only: bool, encoder: Any, step: int) -> Distances:
    """The range of rows is rounded to multiples of `step`."""
    positions = torch.cat([rows.positions for rows in block], -1)
    max_distance = int(positions.max())
    table = torch.arange(-max_distance, max_distance + 1, device=positions.device)
    if encoder.position_buckets > 0:
        table = make_log_bucket_position(table, encoder.position_buckets, encoder.max_relative_positions)
    middle = encoder.rel_embeddings.num_embeddings // 2
    table = (table.long() + middle).clamp(0, 2 * middle - 1)
    low, high = (int(row) // step * step for row in (table[0], table[0 if first_only else -1]))
    high = max(high, middle) + step

    def index_distances(queries: Tensor, keys: Tensor) -> Tensor:
        return (table - low).take(queries[..., None] - keys[:, :, None] + max_distance)

    *context, texts = (rows.positions for rows in block)
    text_queries = texts[..., :1] if first_only else texts
    all_queries = text_queries if first_only else positions
    from_queries = [index_distances(rows, rows) for rows in context if not first_only] + [
        index_distances(text_queries, positions)
    ]
    from_keys = [index_distances(all_queries, rows) for rows in context] + [index_distances(text_queries, texts)]
    return Distances(slice(low, high), from_queries, [rows.mT.contiguous() for rows in from_keys])


def create_attention_context(
    block: Sequence[PaddedSequences], first_only: bool, relative_encoder: Any, dtype: torch.dtype
) -> AttentionContext:
    """With `first_only`, the only queries are the texts' [CLS]. `relative_encoder` is DeBERTa's encoder, or None."""
    *context, texts = (rows.token_mask for rows in block)
    text_keys = torch.cat([rows.expand(-1, texts.size(1), -1) for rows in context] + [texts], -1)
    if context:
        text_keys[..., 0] = False  # a text attends to its [CLS] instead of the context's
    visible = [text_keys] if first_only else [*context, text_keys]
    masks = [torch.where(keys, 0.0, _MASKED).to(dtype).unsqueeze(2) for keys in visible]
    if relative_encoder is None:
        return AttentionContext(masks, None)
    step = 8 if dtype == torch.float32 else 32  # bf16 kernels are compiled per shape
    return AttentionContext(masks, _compute_distances(block, first_only, relative_encoder, step))


class _Gather(torch.autograd.Function):
    """`gather` on the last axis, without keeping its large input alive or converting bf16 on the way."""

    @staticmethod
    def forward(state: Any, source: Tensor, index: Tensor) -> Tensor:
        state.shape, state.index = source.shape, index
        bits = source.view(torch.int16) if source.dtype == torch.bfloat16 else source
        return bits.gather(-1, index).view(source.dtype)

    @staticmethod
    def backward(state: Any, gradient: Tensor) -> tuple[Tensor, None]:
        totals = gradient.new_zeros(state.shape, dtype=torch.float32)
        return totals.scatter_add_(-1, state.index, gradient.contiguous().float()).to(gradient.dtype), None


def _multiply_broadcast(left: Tensor, right: Tensor) -> Tensor:
    """`left @ right`, where `right` may lack the later batch axes. matmul and einsum would copy to broadcast."""
    return (left.flatten(right.ndim - 2, -2) @ right).view(*left.shape[:-1], -1)


def _score_by_distance(content: Tensor, table: Tensor, distances: Tensor) -> Tensor:
    return _Gather.apply(_multiply_broadcast(content, table.mT), distances.expand(*content.shape[:3], -1, -1))


def _concatenate_parts(parts: list[Tensor]) -> Tensor:
    return torch.cat(parts, -1) if len(parts) > 1 else parts[0]


def _split_by_set(concatenated: Tensor, sets: Sequence[Tensor], axis: int) -> list[Tensor]:
    return list(concatenated.split([member.size(3) for member in sets], axis)) if len(sets) > 1 else [concatenated]


def compute_attention(
    queries: Sequence[Tensor],
    keys: Sequence[Tensor],
    values: Sequence[Tensor],
    context: AttentionContext,
    table: PositionTable | None,
    dropout: float,
) -> list[Tensor]:
    """Queries come scaled."""
    distances = context.distances
    if table and distances:
        table_rows = slice(distances.rows.start - table.first_row, distances.rows.stop - table.first_row)
        as_query, as_key = table.as_query[:, table_rows], table.as_key[:, table_rows]
        key_terms = [
            _split_by_set(_score_by_distance(key, as_query, rows).mT.contiguous(), queries[index:] or queries, -2)
            for index, (key, rows) in enumerate(zip(keys, distances.from_keys, strict=True))
        ]
    attended = []
    for index, (query, mask) in enumerate(zip(queries, context.masks, strict=True)):
        visible_keys = keys if query is queries[-1] else keys[:1]
        parts = [_multiply_broadcast(query, key.squeeze(2).mT) for key in visible_keys]
        if table and distances:
            parts = [part + terms.pop(0) for part, terms in zip(parts, key_terms, strict=False)]
            mask = _score_by_distance(query, as_key, distances.from_queries[index]) + mask
        scores = _concatenate_parts(parts) + mask
        weights = _split_by_set(functional.dropout(scores.softmax(-1), dropout), visible_keys, -1)
        first, *rest = (
            _multiply_broadcast(weight, value.squeeze(2)) for weight, value in zip(weights, values, strict=False)
        )
        attended.append(sum(rest, first))
    return attended
