"""The memory layout of the tokens of a forward pass.

Linear layers take one flat array of tokens, without padding. Attention takes them gathered into padded blocks,
one block for the packs of each shape. Sizes are rounded up because bf16 kernels are compiled per shape.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from medaug.core.device import Hardware
from medaug.models.transformer.batches import Pack

_PADDING = -1
_MAX_SHORT_PACK_TOKENS = 128


@dataclass(frozen=True)
class PaddedSequences:
    """Padded sequences of one block."""

    token_mask: Tensor  # [packs, sequences, length]
    positions: Tensor  # [packs, 1, length], the same for all of a pack's sequences


@dataclass(frozen=True)
class BlockIndices:
    """Indices that gather the flat token array into the blocks, and back."""

    to_blocks: Tensor
    from_blocks: Tensor
    shapes: list[tuple[int, ...]]


@dataclass(frozen=True)
class Layout:
    ids: Tensor
    types: Tensor
    positions: Tensor
    sequence_ids: Tensor  # the sequence, or shared context, that each token is part of
    output_positions: Tensor  # padded with zeros beyond `output_count`
    output_count: int
    blocks: list[list[PaddedSequences]]  # each is [context, texts] or [texts]
    all_tokens: BlockIndices
    first_tokens: BlockIndices | None  # set if only each text's [CLS] is classified


def _round_up(size: int, step: int) -> int:
    return -(-size // step) * step


def _create_block_indices(grids: list[np.ndarray], output_indices: np.ndarray, device: torch.device) -> BlockIndices:
    to_blocks = np.concatenate([grid.ravel() for grid in grids])
    block_indices = np.zeros(max(to_blocks.max(), output_indices.max()) + 1, dtype=np.int64)
    block_indices[to_blocks[to_blocks != _PADDING]] = np.flatnonzero(to_blocks != _PADDING)
    return BlockIndices(
        torch.from_numpy(to_blocks.clip(0)).to(device),
        torch.from_numpy(block_indices[output_indices]).to(device),
        [grid.shape for grid in grids],
    )


def _create_grid(packs: list[list[range]]) -> np.ndarray:
    length = _round_up(max(len(rows) for pack in packs for rows in pack), 8)
    grid = np.full((len(packs), max(map(len, packs)), _round_up(length, 8 if length < 64 else 16)), _PADDING)
    for pack, pack_grid in zip(packs, grid, strict=True):
        for rows, grid_row in zip(pack, pack_grid, strict=False):
            grid_row[: len(rows)] = rows
    return grid


def _create_padded_sequences(
    grid: np.ndarray, position_offsets: Sequence[int], device: torch.device
) -> PaddedSequences:
    """After [CLS], positions continue from the end of the context."""
    steps = np.arange(grid.shape[-1])
    positions = steps + (steps > 0) * np.array(position_offsets)[:, None, None]
    token_mask = grid != _PADDING
    token_mask[..., 0] = True  # a sequence that is all padding still needs something to attend to
    return PaddedSequences(torch.from_numpy(token_mask).to(device), torch.from_numpy(positions).to(device))


def _compute_block_key(device: torch.device, sequence_count: int, rows: range) -> object:
    """On a CPU, a long pack gets a separate block, so that its scores fit the cache. A GPU needs few, large kernels."""
    if device.type != "cpu":
        return None
    return (sequence_count, _round_up(len(rows), 32)) if len(rows) <= _MAX_SHORT_PACK_TOKENS else rows.start


def create_layout(packs: Sequence[Pack], shared: bool, token_level: bool, hardware: Hardware) -> Layout:
    device = hardware.device
    ids: list[int] = []
    types: list[int] = []
    positions: list[int] = []
    sequence_ids: list[int] = []
    output_positions: list[int] = []

    def append_sequence(tokens: Sequence[int], token_types: Sequence[int], position_offset: int) -> range:
        start = len(ids)
        ids.extend(tokens)
        types.extend(token_types)
        positions.extend([0, *range(position_offset + 1, position_offset + len(tokens))])
        sequence_ids.extend([start] * len(tokens))
        return range(start, len(ids))

    by_shape: dict[object, list[tuple[range, list[range]]]] = {}
    for pack in packs:
        pack_start = len(ids)
        # The context gets a private [CLS], which pretrained heads use as an attention sink.
        context_ids = pack[0].prefix + pack[0].context if shared else ()
        context, texts = append_sequence(context_ids, [0] * len(context_ids), 0) if shared else range(0), []
        for window in pack:
            if shared:
                text_types = [0] + [window.text_type] * len(window.text)
                texts.append(append_sequence(window.prefix + window.text, text_types, len(window.context)))
            else:
                texts.append(append_sequence(window.ids, window.types, 0))
            output_positions += [texts[-1].start + offset for offset in window.output_positions]
        key = _compute_block_key(device, len(texts), range(pack_start, len(ids)))
        by_shape.setdefault(key, []).append((context, texts))

    blocks, grids, first_grids = [], [], []
    for members in by_shape.values():
        block = []
        if shared:
            grids.append(_create_grid([[context] for context, _ in members]))
            block.append(_create_padded_sequences(grids[-1], [0] * len(members), device))
        grids.append(_create_grid([texts for _, texts in members]))
        first_grids.append(grids[-1][..., :1])
        position_offsets = [max(len(context) - 1, 0) for context, _ in members]
        blocks.append([*block, _create_padded_sequences(grids[-1], position_offsets, device)])

    def pad_to_step(values: list[int]) -> list[int]:
        return values + [0] * (-len(values) % hardware.token_step)

    flat_ids, flat_types, flat_positions, flat_sequence_ids = torch.tensor(
        [pad_to_step(values) for values in (ids, types, positions, sequence_ids)], device=device
    )
    return Layout(
        flat_ids,
        flat_types,
        flat_positions,
        flat_sequence_ids,
        torch.tensor(pad_to_step(output_positions) if token_level else output_positions, device=device),
        len(output_positions),
        blocks,
        _create_block_indices(grids, np.arange(len(flat_ids)), device),
        None if token_level else _create_block_indices(first_grids, np.array(output_positions), device),
    )
