"""A histogram of the lengths of the training texts."""

from collections.abc import Sequence

from medaug.core.records import Record
from medaug.report.figures import create_axes, encode_figure


def plot_lengths(records: Sequence[Record], dataset: str, image_format: str) -> bytes:
    axes = create_axes(5, 3)
    axes.hist([len(record.text.split()) for record in records], bins="auto", edgecolor="white", linewidth=0.5)
    axes.set(title=f"{dataset}: training split", xlabel="Length in words", ylabel="Texts")
    return encode_figure(axes, image_format)
