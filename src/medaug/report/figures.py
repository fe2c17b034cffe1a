"""Create and encode figures. The same data gives the same bytes."""

import io

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure


def create_axes(width: float, height: float) -> Axes:
    axes = Figure(figsize=(width, height), layout="constrained").subplots()
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def encode_figure(axes: Axes, image_format: str = "svg") -> bytes:
    figure, content = axes.get_figure(root=True), io.BytesIO()
    assert figure
    with rc_context({"svg.hashsalt": "medaug"}):
        figure.savefig(
            content, format=image_format, dpi=200, metadata={"Date": None} if image_format == "svg" else None
        )
    return content.getvalue()
