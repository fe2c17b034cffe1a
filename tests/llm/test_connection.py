import httpx2
import pytest
from fake_endpoint import FakeEndpoint, create_completion

from medaug.core.errors import InputError

FREE = {"input_price": 0, "output_price": 0}


@pytest.fixture
def other_endpoint():
    with FakeEndpoint() as server:
        yield server
        server.shutdown()


@pytest.fixture
def openai_environment(monkeypatch, other_endpoint):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID", "WEBHOOK_SECRET", "API_VERSION"):
        monkeypatch.setenv(f"OPENAI_{name}", f"secret-{name}")
    names = ("X-Token", "Authorization", "User-Agent", "Accept", "Host", "X-Stainless-Lang")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "\n".join(f"{name}: secret" for name in names))
    monkeypatch.setenv("OPENAI_BASE_URL", other_endpoint.url)
    monkeypatch.setenv("MY_KEY", "named")


@pytest.mark.parametrize(("key_variable", "expected"), [(None, "Bearer none"), ("MY_KEY", "Bearer named")])
def test_only_the_named_key_is_sent(send_prompts, endpoint, other_endpoint, openai_environment, key_variable, expected):
    send_prompts("a", key_variable=key_variable)
    assert endpoint.requests[0]["_key"] == expected
    assert "secret" not in str(endpoint.request_headers) and not other_endpoint.requests


@pytest.mark.parametrize(
    ("host", "expected"),
    [
        ("api.openai.com", {"openai-organization", "openai-project"}),
        ("eu.api.openai.com", {"openai-organization", "openai-project"}),
        ("api.openai.com.llm.example", set()),
    ],
)
def test_account_headers_are_sent_to_openai_only(send_prompts, openai_environment, monkeypatch, host, expected):
    headers = {}

    def handle_request(_, request):
        headers.update(request.headers)
        return httpx2.Response(200, json=create_completion("fine")[1])

    monkeypatch.setattr(httpx2.HTTPTransport, "handle_request", handle_request)  # opens no socket
    send_prompts("a", base_url=f"https://{host}/v1", key_variable="MY_KEY", **FREE)
    assert {name for name, value in headers.items() if "secret" in value} == expected
    assert headers["authorization"] == "Bearer named"


def test_loopback_requests_use_no_proxy(send_prompts, endpoint, other_endpoint, monkeypatch):
    for name in ("http_proxy", "HTTP_PROXY", "ALL_PROXY"):
        monkeypatch.setenv(name, other_endpoint.url.removesuffix("/v1"))
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    send_prompts("a")
    assert len(endpoint.requests) == 1 and not other_endpoint.requests


@pytest.mark.parametrize("status", [302, 307])
def test_a_redirect_is_reported_and_not_followed(send_prompts, endpoint, other_endpoint, status):
    endpoint.respond = lambda *_: (status, {}, {"location": f"{other_endpoint.url}/chat/completions"})
    with pytest.raises(InputError, match=f"redirects to '{other_endpoint.url}"):
        send_prompts("ab")
    assert len(endpoint.requests) == 1 and not other_endpoint.requests


def test_a_malformed_key_is_not_quoted(send_prompts, monkeypatch):
    monkeypatch.setenv("MY_KEY", "sk-secret\nmore")
    with pytest.raises(InputError, match="MY_KEY must be one line") as error:
        send_prompts("a", key_variable="MY_KEY")
    assert "secret" not in str(error.value)
