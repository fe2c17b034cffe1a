"""Accessors for the modules that the lean forward pass calls, for each family of encoders."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Any, NamedTuple

from torch import Tensor

type LayerPart = Callable[[Tensor], Tensor]


class Layer(NamedTuple):
    query: LayerPart
    key: LayerPart
    value: LayerPart
    attention_output: LayerPart
    attention_norm: LayerPart
    intermediate: LayerPart
    activation: LayerPart
    output: LayerPart
    output_norm: LayerPart


@dataclass(frozen=True)
class EncoderFamily:
    layers: Callable[[Any], Any]
    parts: Callable[[Any], tuple[LayerPart, ...]]
    sequence_head: Callable[[Any, Tensor], Tensor]  # from [sequences, 1, hidden]
    dropouts: Callable[[Any], tuple[float, float, float]]  # on attention weights, attention output, layer output
    first_position: Callable[[Any], int] = lambda config: 0
    token_types: bool = True
    relative: bool = False


_AFTER_ATTENTION = (
    "attention.output.dense",
    "attention.output.LayerNorm",
    "intermediate.dense",
    "intermediate.intermediate_act_fn",
    "output.dense",
    "output.LayerNorm",
)
_BERT = EncoderFamily(
    layers=attrgetter("encoder.layer"),
    parts=attrgetter("attention.self.query", "attention.self.key", "attention.self.value", *_AFTER_ATTENTION),
    sequence_head=lambda model, cls_states: model.classifier(model.dropout(model.base_model.pooler(cls_states))),
    dropouts=attrgetter("attention_probs_dropout_prob", "hidden_dropout_prob", "hidden_dropout_prob"),
)
_ROBERTA = replace(
    _BERT,
    sequence_head=lambda model, cls_states: model.classifier(cls_states),
    first_position=lambda config: config.pad_token_id + 1,
)
_DISTILBERT = EncoderFamily(
    layers=attrgetter("transformer.layer"),
    parts=attrgetter(
        *("attention.q_lin", "attention.k_lin", "attention.v_lin", "attention.out_lin", "sa_layer_norm"),
        *("ffn.lin1", "ffn.activation", "ffn.lin2", "output_layer_norm"),
    ),
    sequence_head=lambda model, cls_states: model.classifier(
        model.dropout(model.pre_classifier(cls_states[:, 0]).relu())
    ),
    dropouts=lambda config: (config.attention_dropout, 0.0, config.dropout),
    token_types=False,
)
_DEBERTA_V3 = replace(
    _BERT,
    parts=attrgetter(*(f"attention.self.{name}_proj" for name in ("query", "key", "value")), *_AFTER_ATTENTION),
    sequence_head=lambda model, cls_states: model.classifier(model.dropout(model.pooler(cls_states))),
    relative=True,
)


def get_encoder_family(config: Any) -> EncoderFamily | None:
    """Return None for an encoder that needs the library's forward pass."""
    if config.model_type == "deberta-v2":
        is_v3 = (
            config.relative_attention
            and getattr(config, "share_att_key", False)
            and set(config.pos_att_type or ()) == {"c2p", "p2c"}
            and not getattr(config, "conv_kernel_size", 0)
        )
        return _DEBERTA_V3 if is_v3 else None
    if getattr(config, "is_decoder", False):
        return None
    return {"bert": _BERT, "distilbert": _DISTILBERT, "roberta": _ROBERTA, "xlm-roberta": _ROBERTA}.get(
        config.model_type
    )
