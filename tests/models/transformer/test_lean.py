"""The lean forward pass against the library's."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from medaug.core.records import Record
from medaug.models.kinds.transformer import TransformerModel
from medaug.models.transformer.batches import create_packs
from medaug.models.transformer.network import Network
from medaug.tasks.task import Task

LEAN_ARCHITECTURES = ["bert", "roberta", "distilbert", "deberta-v2"]
CONTEXTS = ["rash in 3 of 40", "no fever was seen in any arm of this rather long trial " * 4, "yes"]
TEXTS = ["fever", "the rash was common in the first arm", "no", "yes " * 70]
RECORDS = [Record(f"{context}{text}", text, context) for context in CONTEXTS for text in TEXTS][:-1]


def create_network(checkpoint, kind, **settings):
    torch.manual_seed(0)
    settings = TransformerModel(checkpoint=checkpoint, **{"precision": "fp32", **settings})
    return Network(checkpoint, settings, Task(kind, ("a", "b", "c")))


def compute_logits_and_gradients(network, logits):
    network.model.zero_grad()
    (logits * torch.linspace(-1, 2, logits.numel()).view_as(logits)).sum().backward()
    return logits, {
        name: weight.grad.clone() for name, weight in network.model.named_parameters() if weight.grad is not None
    }


def run_network(network):
    forward_passes = list(network.iterate_passes(create_packs(network.create_windows(RECORDS), network.shared, 8)))
    order = np.argsort([unit for forward_pass in forward_passes for unit in forward_pass.units])
    return compute_logits_and_gradients(
        network, torch.cat([forward_pass.compute_logits() for forward_pass in forward_passes])[order]
    )


def assert_outputs_close(actual, expected):
    torch.testing.assert_close(actual[0], expected[0], atol=1e-4, rtol=1e-4)
    torch.testing.assert_close(actual[1], expected[1], atol=2e-3, rtol=2e-3)


@pytest.mark.parametrize("kind", ["sentences", "pairs", "spans"])
@pytest.mark.parametrize("architecture", LEAN_ARCHITECTURES)
def test_logits_and_gradients_match_the_library(checkpoints, architecture, kind):
    network = create_network(checkpoints(architecture), kind, attention="full")
    assert network.family is not None
    lean = run_network(network)
    network.family = None
    assert_outputs_close(lean, run_network(network))


def compute_masked_library_logits(network, window):
    """One statement alone, as [CLS] context [CLS] text, through the library's layers under an explicit mask."""
    model, context_length = network.model, 1 + len(window.context)
    ids = torch.tensor([window.prefix + window.context + window.prefix + window.text])
    positions = torch.tensor([[*range(context_length), 0, *range(context_length, context_length + len(window.text))]])
    types = torch.tensor([[0] * (context_length + 1) + [window.text_type] * len(window.text)])
    mask = torch.ones(1, 1, ids.size(1), ids.size(1), dtype=torch.bool)
    mask[..., :context_length, context_length:] = mask[..., context_length:, 0] = False
    if network.family.relative:
        from transformers.models.deberta_v2.modeling_deberta_v2 import make_log_bucket_position

        encoder = model.base_model.encoder
        relative_positions = make_log_bucket_position(
            positions[..., None] - positions[:, None], 64, encoder.max_relative_positions
        )
        hidden = encoder(model.base_model.embeddings(input_ids=ids), mask, relative_pos=relative_positions.long())[0]
    else:
        extra = {"token_type_ids": types} if network.family.token_types else {}
        additive = torch.where(mask, 0.0, -1e30)
        first = network.family.first_position(model.config)
        hidden = model.base_model(input_ids=ids, position_ids=positions + first, attention_mask=additive, **extra)[0]
    return network.family.sequence_head(model, hidden[:, context_length : context_length + 1])


@pytest.mark.parametrize("architecture", LEAN_ARCHITECTURES)
def test_a_shared_context_matches_each_statement_alone_under_a_mask(checkpoints, architecture):
    network = create_network(checkpoints(architecture), "pairs")
    assert network.shared
    unshared_logits = torch.cat(
        [compute_masked_library_logits(network, window) for window in network.create_windows(RECORDS)]
    )
    assert_outputs_close(run_network(network), compute_logits_and_gradients(network, unshared_logits))


@pytest.mark.parametrize("architecture", [*LEAN_ARCHITECTURES, "electra"])
def test_a_prediction_does_not_depend_on_its_neighbours(checkpoints, architecture):
    network = create_network(checkpoints(architecture), "pairs", max_length=160)
    batched = network.predict_probabilities(RECORDS)
    np.testing.assert_allclose(
        batched, np.vstack([network.predict_probabilities([record]) for record in RECORDS]), atol=1e-5
    )
    assert len(batched.round(4).tolist()) == len({tuple(row) for row in batched.round(5)})


def test_one_block_for_all_packs_gives_the_same_logits(checkpoints, monkeypatch):
    """This is how a GPU computes a pass."""
    network = create_network(checkpoints("deberta-v2"), "pairs")
    in_separate_blocks = run_network(network)
    monkeypatch.setattr("medaug.models.transformer.layout._compute_block_key", lambda *_: None)
    assert_outputs_close(run_network(network), in_separate_blocks)


@pytest.mark.parametrize("kind", ["sentences", "spans"])
def test_the_token_step_does_not_change_logits_or_gradients(checkpoints, monkeypatch, kind):
    network = create_network(checkpoints("bert"), kind)
    expected = run_network(network)
    monkeypatch.setattr("medaug.core.device.Hardware.token_step", 32)
    assert_outputs_close(run_network(network), expected)


def test_first_token_attention_scales_the_value_bias_under_dropout(checkpoints, monkeypatch):
    """A deterministic dropout that halves its input makes the attention weights sum to 0.5."""
    monkeypatch.setattr("torch.nn.functional.dropout", lambda tensor, *_, **__: tensor / 2)
    network = create_network(checkpoints("bert"), "sentences")
    network.model.set_attn_implementation("eager")
    for name, weight in network.model.named_parameters():
        if name.endswith("bias"):
            torch.nn.init.normal_(weight, std=0.1)
    lean = run_network(network)
    network.family = None
    assert_outputs_close(lean, run_network(network))


@pytest.mark.parametrize("kind", ["sentences", "pairs", "spans"])
@pytest.mark.parametrize("architecture", ["bert", "deberta-v2"])
def test_autocast_runs_forward_and_backward(checkpoints, architecture, kind):
    """The processor may only emulate bf16."""
    network = create_network(checkpoints(architecture), kind)
    expected = network.predict_probabilities(RECORDS[:3])
    network.hardware = replace(network.hardware, bf16=True)
    np.testing.assert_allclose(network.predict_probabilities(RECORDS[:3]), expected, atol=0.05)
    (forward_pass,) = network.iterate_passes(create_packs(network.create_windows(RECORDS[:3]), network.shared, 8))
    with network.hardware.autocast():
        logits = forward_pass.compute_logits().float()
    assert all(gradient.isfinite().all() for gradient in compute_logits_and_gradients(network, logits)[1].values())


def test_bf16_stays_close_to_fp32(checkpoints):
    fp32_network, bf16_network = (
        create_network(checkpoints("deberta-v2"), "pairs", precision=name) for name in ("fp32", "auto")
    )
    np.testing.assert_allclose(
        bf16_network.predict_probabilities(RECORDS), fp32_network.predict_probabilities(RECORDS), atol=0.05
    )


def test_a_cpu_without_bf16_does_not_emulate_it(checkpoints, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx2": True, "avx512_f": True})
    assert not create_network(checkpoints("bert"), "sentences", precision="auto").hardware.bf16
