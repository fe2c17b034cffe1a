"""Turn examples into the token sequences that an encoder reads."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from medaug.core.records import Record
from medaug.models.units import list_example_units
from medaug.tasks.task import Task

# A context is truncated by a multiple of this, so that statements of similar length share one truncated context.
CONTEXT_STEP = 64


@dataclass(frozen=True, slots=True)
class Window:
    """The sequence `prefix + context + text`. Its states at `output_positions` classify the `units`."""

    prefix: tuple[int, ...]  # [CLS]
    context: tuple[int, ...]  # with its [SEP]; empty if none is read
    text: tuple[int, ...]  # with its [SEP]
    text_type: int
    output_positions: Sequence[int]
    units: Sequence[int]

    def __len__(self) -> int:
        return len(self.prefix) + len(self.context) + len(self.text)

    @property
    def ids(self) -> tuple[int, ...]:
        return self.prefix + self.context + self.text

    @property
    def types(self) -> tuple[int, ...]:
        return (0,) * (len(self) - len(self.text)) + (self.text_type,) * len(self.text)


def _find_special_tokens(
    tokenizer: Any, is_pair: bool
) -> tuple[tuple[int, ...], tuple[int, ...], tuple[int, ...], int]:
    """Return the special tokens before, between and after the parts, and the last part's token type."""
    probe = tokenizer("a", "a" if is_pair else None)
    ids, parts = tuple(probe["input_ids"]), probe.sequence_ids()
    first = [index for index, part in enumerate(parts) if part == 0]
    last = [index for index, part in enumerate(parts) if part == int(is_pair)]
    text_type = probe["token_type_ids"][last[0]] if "token_type_ids" in probe else 0
    return (
        ids[: first[0]],
        ids[first[-1] + 1 : last[0]],
        ids[last[-1] + 1 :],
        text_type,
    )


def _iterate_window_ranges(length: int, window_size: int) -> Iterator[tuple[int, range]]:
    """Yield each window's start and the tokens that it labels: all but those near a truncated edge."""
    margin, start, labelled = window_size // 8, 0, 0
    while start + window_size < length:
        yield start, range(labelled, start + window_size - margin)
        labelled = start + window_size - margin
        start = min(labelled - margin, length - window_size)
    yield start, range(labelled, length + 1)


def create_windows(
    tokenizer: Any, task: Task, examples: Sequence[Record], max_length: int, read_context: bool = False
) -> list[Window]:
    """No token of a text is lost, and an example's windows depend on that example alone."""
    token_level = task.example_kind.token_level
    is_pair = task.example_kind.uses_context or (token_level and read_context)
    prefix, separator, suffix, text_type = _find_special_tokens(tokenizer, is_pair)
    capacity = max_length - len(prefix) - len(separator) - len(suffix)
    window_size = capacity * 3 // 4 if is_pair else capacity

    def encode_texts(texts: list[str]) -> list[Any]:
        options = {"add_special_tokens": False, "split_special_tokens": True, "verbose": False}
        return tokenizer(texts, **options).encodings if texts else []

    distinct_contexts = list({example.context or "" for example in examples}) if is_pair else []
    contexts = {
        text: tuple(encoding.ids[:capacity])
        for text, encoding in zip(distinct_contexts, encode_texts(distinct_contexts), strict=True)
    }
    windows, first_unit = [], 0
    for example, encoding in zip(examples, encode_texts([example.text for example in examples]), strict=True):
        ids = tuple(encoding.ids)
        if token_level:
            ends = [end for _, end in encoding.offsets]
            first_token_indices = [bisect_right(ends, start) for start, _ in list_example_units(task, example)]
        for start, labelled in _iterate_window_ranges(len(ids), window_size):
            text, context = ids[start : start + window_size], ()
            if is_pair:
                reserved = min(window_size, -(-len(text) // CONTEXT_STEP) * CONTEXT_STEP)
                context = contexts[example.context or ""][: capacity - reserved] + separator
            output_positions, units = [0], [first_unit]
            if token_level:
                unit_indices = range(
                    bisect_right(first_token_indices, labelled.start - 1),
                    bisect_right(first_token_indices, labelled.stop - 1),
                )
                output_positions = [
                    len(prefix) + len(context) + first_token_indices[index] - start for index in unit_indices
                ]
                units = [first_unit + index for index in unit_indices]
            if units:
                windows.append(Window(prefix, context, text + suffix, text_type, output_positions, units))
        first_unit += len(first_token_indices) if token_level else 1
    return windows
