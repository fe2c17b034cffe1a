"""The local and remote back ends, with a real model."""

import json
import shutil
import socket
import subprocess
import time
from pathlib import Path

import httpx2
import pytest

from medaug.llm.client import complete_requests
from medaug.llm.exchange import Message, Request
from medaug.llm.settings import LlmSettings

pytestmark = pytest.mark.slow

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
CAPITAL = Request((Message("user", "What is the capital of France?"),), 0)
ESSAY = Request((Message("user", "Write a long essay on the history of hospitals in Europe."),), 0)


def write_gguf(path):
    """Write the model in llama.cpp's format."""
    import gguf
    from huggingface_hub import hf_hub_download
    from transformers import AutoModelForCausalLM, AutoTokenizer

    model, tokenizer = AutoModelForCausalLM.from_pretrained(MODEL), AutoTokenizer.from_pretrained(MODEL)
    config, writer = model.config, gguf.GGUFWriter(path, "llama")
    writer.add_block_count(config.num_hidden_layers)
    writer.add_context_length(512)
    writer.add_embedding_length(config.hidden_size)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)
    writer.add_rope_freq_base(config.rope_parameters["rope_theta"])
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    tokens = tokenizer.convert_ids_to_tokens(range(config.vocab_size))
    writer.add_token_list(tokens)
    writer.add_token_types([3 if token in tokenizer.get_added_vocab() else 1 for token in tokens])
    writer.add_token_merges(json.loads(Path(hf_hub_download(MODEL, "tokenizer.json")).read_text())["model"]["merges"])
    writer.add_eos_token_id(tokenizer.eos_token_id)
    writer.add_chat_template(tokenizer.chat_template)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config.num_hidden_layers)
    for name, weight in model.named_parameters():
        if "q_proj" in name or "k_proj" in name:  # llama.cpp interleaves the two rotary halves of each head
            weight = weight.unflatten(0, (-1, 2, config.head_dim // 2)).transpose(1, 2).flatten(0, 2)
        values = weight.detach().half() if weight.ndim > 1 else weight.detach().float()
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), values.numpy())
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


@pytest.fixture
def llama_server(tmp_path):
    if not shutil.which("llama-server"):
        pytest.skip("needs llama-server on PATH, from conda-forge's llama.cpp")
    write_gguf(tmp_path / "model.gguf")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    command = ["llama-server", "-m", tmp_path / "model.gguf", "--host", "127.0.0.1", "--port", str(port), "-t", "1"]
    with subprocess.Popen(command) as server:
        try:
            for _ in range(300):
                assert server.poll() is None
                try:
                    if httpx2.get(f"http://127.0.0.1:{port}/health").is_success:
                        break
                except httpx2.ConnectError:
                    pass
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def assert_replies(llm, cache_directory):
    replies = complete_requests(llm, [CAPITAL, ESSAY], cache_directory)
    assert "Paris" in replies[CAPITAL].text
    assert [replies[request].outcome for request in (CAPITAL, ESSAY)] == ["complete", "cut off"]
    schema = {"type": "object", "properties": {"count": {"enum": ["3", "80"]}}, "required": ["count"]}
    message = Message("user", "How many patients had gout? Gout 3/80")
    request = Request((message,), 0, json.dumps(schema | {"additionalProperties": False}))
    assert json.loads(complete_requests(llm, [request], cache_directory)[request].text)["count"] in ("3", "80")


def test_llama_server(llama_server, tmp_path):
    assert_replies(
        LlmSettings(model="smol", base_url=llama_server, temperature=0, max_tokens=40, send_seed=True), tmp_path
    )


def test_the_local_model(tmp_path):
    assert_replies(LlmSettings(model=MODEL, temperature=0, max_tokens=40), tmp_path)


def test_local_samples_differ_and_repeat(tmp_path):
    requests = [Request(ESSAY.messages, sample) for sample in range(3)]
    first, second = (
        complete_requests(LlmSettings(model=MODEL, temperature=1, max_tokens=8), requests, tmp_path / name)
        for name in "ab"
    )
    assert first == second and len(set(first.values())) == 3
