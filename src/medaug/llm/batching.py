"""Size local batches from the memory that the model's cache really takes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

_CPU_BATCH_BYTES = 3 << 29  # 1.5 GiB
_GPU_MEMORY_FRACTION = 0.125
_MAX_BATCH_SIZE = 256  # a batch is cached only when it ends


@dataclass(frozen=True)
class MemoryProfile:
    """The memory that one row takes during generation, in bytes."""

    row_bytes: int  # recurrent and convolution states, and logits
    cache_bytes_per_token: int  # keys and values
    activation_bytes_per_token: int  # while the prompt is processed

    def estimate_row_bytes(self, prompt_length: int, reply_length: int) -> int:
        cache_bytes = (prompt_length + reply_length) * self.cache_bytes_per_token
        return self.row_bytes + cache_bytes + prompt_length * self.activation_bytes_per_token


def _count_tensor_bytes(value: Any) -> int:
    match value:
        case Tensor():
            return value.nbytes
        case dict():
            return sum(map(_count_tensor_bytes, value.values()))
        case list() | tuple():
            return sum(map(_count_tensor_bytes, value))
    return 0


@torch.inference_mode()
def _measure_cache_bytes(model: Any, token_count: int) -> int:
    output = model(torch.zeros(1, token_count, dtype=torch.long, device=model.device), use_cache=True)
    layers = [layer for value in output.values() for layer in getattr(value, "layers", ())]
    return sum(_count_tensor_bytes(vars(layer)) for layer in layers)


def measure_memory_profile(model: Any) -> MemoryProfile:
    """Run the model on one token and on two, which works for any mix of layer types."""
    config = model.config.get_text_config()
    one_token_bytes = _measure_cache_bytes(model, 1)
    bytes_per_token = _measure_cache_bytes(model, 2) - one_token_bytes
    logit_bytes = 3 * config.vocab_size * torch.float32.itemsize  # `generate` keeps copies
    intermediate_size = getattr(config, "intermediate_size", None)
    feed_forward_size = intermediate_size if isinstance(intermediate_size, int) else 4 * config.hidden_size
    return MemoryProfile(
        one_token_bytes - bytes_per_token + logit_bytes, bytes_per_token, 3 * feed_forward_size * model.dtype.itemsize
    )


def get_batch_bytes(device: torch.device) -> int:
    """Depends on total memory, not free memory, so that a rerun forms the same batches."""
    if device.type == "cuda":
        return int(torch.cuda.get_device_properties(device).total_memory * _GPU_MEMORY_FRACTION)
    return _CPU_BATCH_BYTES


def split_batches(row_bytes: Sequence[int], batch_bytes: int) -> Iterator[slice]:
    """`row_bytes` is ascending, and every row of a batch is padded to the size of the last."""
    start = 0
    for index, size in enumerate(row_bytes):
        batch_size = index - start + 1
        if batch_size > 1 and (batch_size * size > batch_bytes or batch_size > _MAX_BATCH_SIZE):
            yield slice(start, index)
            start = index
    if row_bytes:
        yield slice(start, len(row_bytes))
