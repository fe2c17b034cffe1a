import json
import logging

import pytest
from fake_endpoint import create_completion, create_failure

from medaug.core.errors import InputError

PAID = {"input_price": 1000, "output_price": 1000, "max_tokens": 10}  # a default reply costs two cents


def read_spent(cache_directory):
    return sum(json.loads((cache_directory / "spent.json").read_text()).values())


def test_a_paid_job_logs_its_estimate_and_spends_nothing_by_default(send_prompts, endpoint, caplog):
    with caplog.at_level(logging.INFO, "medaug"), pytest.raises(InputError, match="raise max_cost"):
        send_prompts(range(10), **PAID)
    assert "10 request(s) to make" in caplog.text and "about $0.2050" in caplog.text and not endpoint.requests


def test_the_cap_holds_across_runs_and_raising_it_completes_the_job(send_prompts, endpoint):
    for _ in range(3):
        with pytest.raises(InputError, match="max_cost"):
            send_prompts(range(30), max_cost=0.3, **PAID)
    assert 0 < len(endpoint.requests) * 0.02 <= 0.3
    send_prompts(range(30), max_cost=2, **PAID)
    assert sorted(endpoint.list_prompts()) == sorted(map(str, range(30)))


@pytest.mark.parametrize(
    ("usage", "expected_dollars"),
    [
        ({"prompt_tokens": 5, "completion_tokens": 3, "total_tokens": 8}, 5 + 2 * 3),
        ({"prompt_tokens": 5, "completion_tokens": 3, "total_tokens": 505}, 5 + 2 * 500),
        ({"prompt_tokens": 5, "completion_tokens": 0, "total_tokens": 505}, 5 + 2 * 500),
        ({"prompt_tokens": 5, "completion_tokens": 3, "total_tokens": 0}, 5 + 2 * 3),
        ({"total_tokens": 505}, 2 * 505),
        ({"prompt_tokens": 5}, 5 + 2 * 10),
        ({"prompt_tokens": None, "completion_tokens": 300}, 42 + 2 * 300),
        ({"input_tokens": "5", "output_tokens": 300.0}, 5 + 2 * 300),
        ({"prompt_tokens": 5, "completion_tokens": 3, "completion_tokens_details": {"reasoning_tokens": 97}}, 205),
        ({"prompt_tokens": -5, "completion_tokens": "many", "total_tokens": []}, 42 + 2 * 10),
        ({}, 42 + 2 * 10),
        ("none", 42 + 2 * 10),
    ],
)
def test_every_counted_token_is_recorded(send_prompts, endpoint, tmp_path, usage, expected_dollars):
    endpoint.respond = lambda *_: create_completion("fine", usage=usage)
    send_prompts("a", input_price=1e6, output_price=2e6, max_tokens=10, max_cost=100)  # a prompt of 42 bytes
    assert read_spent(tmp_path) == pytest.approx(expected_dollars)


@pytest.mark.parametrize("usage", [{"prompt_tokens": 10, "total_tokens": 1000}, {"prompt_tokens": 990}])
def test_an_overrun_raises_the_worst_case_in_this_run_and_the_next(send_prompts, endpoint, tmp_path, usage):
    endpoint.respond = lambda *_: create_completion("fine", usage=usage)  # a dollar each
    for _ in range(3):
        with pytest.raises(InputError, match="max_cost"):
            send_prompts(range(30), max_cost=3.5, **PAID)
    assert len(endpoint.requests) == 3 and read_spent(tmp_path) == pytest.approx(3)


def test_an_error_status_costs_nothing(send_prompts, endpoint, tmp_path):
    endpoint.respond = lambda prompt, _: create_failure(400) if prompt == "b" else create_completion("fine")
    send_prompts("ab", max_cost=1, **PAID)
    assert read_spent(tmp_path) == pytest.approx(0.02)
