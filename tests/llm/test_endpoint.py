import pytest
from fake_endpoint import create_completion, create_failure

from medaug.core.errors import InputError


def test_only_explicit_settings_are_sent(send_prompts, endpoint):
    send_prompts("a")
    assert set(endpoint.requests[0]) == {"model", "messages", "_key", "_time"}


@pytest.mark.parametrize(
    "response",
    [
        create_failure(401, "auth", "bad key sk-secret"),
        create_failure(429, "insufficient_quota"),
        create_failure(404, "model_not_found"),
    ],
)
def test_a_bad_key_or_model_or_an_exhausted_quota_costs_one_request(send_prompts, endpoint, monkeypatch, response):
    monkeypatch.setenv("MY_KEY", "sk-secret")
    endpoint.respond = lambda *_: response
    with pytest.raises(InputError, match="refused") as error:
        send_prompts(range(50), key_variable="MY_KEY")
    assert [request["_key"] for request in endpoint.requests] == ["Bearer sk-secret"]
    assert "sk-secret" not in str(error.value)


@pytest.mark.parametrize(
    "response",
    [
        create_failure(403, "permission_error", "The project does not have access to this model"),
        create_failure(403, "forbidden", "Invalid API key"),
        create_failure(400, "invalid_argument", "API key not valid"),
        create_failure(400, "unsupported_parameter", "'temperature' is not supported"),
    ],
)
def test_account_and_setting_errors_under_other_statuses_cost_one_request(send_prompts, endpoint, response):
    endpoint.respond = lambda *_: response
    with pytest.raises(InputError, match="refused"):
        send_prompts(range(50))
    assert len(endpoint.requests) == 1


@pytest.mark.parametrize(
    "response",
    [
        create_failure(403, "permission_error", "This model requires moderation, and your input was flagged"),
        create_failure(400, "content_filter"),
    ],
)
def test_a_content_filter_is_a_cached_refusal(send_prompts, endpoint, response):
    endpoint.respond = lambda prompt, _: response if int(prompt) < 22 else create_completion("fine")
    for _ in range(2):
        assert [reply.outcome for reply in send_prompts(range(24))] == ["refused"] * 22 + ["complete"] * 2
    assert len(endpoint.requests) == 24


def test_reasoning_effort_is_sent_and_is_part_of_the_key(send_prompts, endpoint):
    for effort in (None, "low", "low"):
        send_prompts("a", reasoning_effort=effort)
    assert [request.get("reasoning_effort") for request in endpoint.requests] == [None, "low"]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [({}, None), ({"system_fingerprint": "fp_ollama"}, 10), ({"usage": {"completion_tokens": 11}}, 10)],
)
def test_a_server_that_ignores_max_completion_tokens_is_sent_max_tokens(send_prompts, endpoint, fields, expected):
    endpoint.respond = lambda *_: (200, create_completion("fine")[1] | fields, {})
    send_prompts("ab", max_completion_tokens=10)
    assert [request.get("max_tokens") for request in endpoint.requests] == [None, expected]


def test_ollama_is_recognized_by_its_port(send_prompts, endpoint, monkeypatch):
    monkeypatch.setattr("medaug.llm.endpoint._OLLAMA_PORT", endpoint.server_port)
    send_prompts("a", max_completion_tokens=10)
    assert endpoint.requests[0]["max_tokens"] == 10


def test_an_added_max_tokens_is_dropped_if_the_server_rejects_it(send_prompts, endpoint):
    rejection = create_failure(400, "unsupported_parameter", "'max_tokens' is not supported")
    endpoint.respond = lambda *_: rejection if "max_tokens" in endpoint.requests[-1] else create_completion("fine")
    assert {reply.outcome for reply in send_prompts("abc", max_completion_tokens=5, batch_size=1)} == {"complete"}
    assert endpoint.list_prompts() == list("abbc")
