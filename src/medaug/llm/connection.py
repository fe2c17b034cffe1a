"""An OpenAI client that sends an endpoint nothing from the environment but the key in `key_variable`."""

import os
from urllib.parse import urlsplit

import httpx2
import openai

from medaug.core.errors import InputError
from medaug.llm.settings import LlmSettings, is_loopback_url

QUOTA_ERROR_CODE = "insufficient_quota"
_ACCOUNT_VARIABLES = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}
_PLACEHOLDER_KEY = "none"  # the SDK and some servers require one


def read_api_key(llm: LlmSettings) -> str:
    """Return an empty string if `key_variable` is unset."""
    if not llm.key_variable:
        return ""
    key = os.environ.get(llm.key_variable, "").strip()
    if not key:
        raise InputError(f"the environment variable {llm.key_variable} should hold the key, and is empty")
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"the key in the environment variable {llm.key_variable} must be one line of ASCII")
    return key


def _build_headers(base_url: str, key: str) -> dict[str, str]:
    headers = {
        "Authorization": f"Bearer {key or _PLACEHOLDER_KEY}",
        "Accept": "application/json",
        "Content-Type": "application/json",
        "User-Agent": f"OpenAI/Python {openai.__version__}",
    }
    url = urlsplit(base_url)
    if url.scheme == "https" and f".{url.hostname}".endswith(".api.openai.com"):
        headers |= {name: value for name, variable in _ACCOUNT_VARIABLES.items() if (value := os.getenv(variable))}
    return headers


def _disable_quota_retry(response: httpx2.Response) -> None:
    """An exhausted quota has status 429, which the SDK would retry."""
    if response.status_code == 429 and QUOTA_ERROR_CODE.encode() in response.read():
        response.headers["x-should-retry"] = "false"


def create_client(llm: LlmSettings, key: str) -> openai.OpenAI:
    assert llm.base_url
    headers = _build_headers(llm.base_url, key)

    def replace_headers(request: httpx2.Request) -> None:
        # OPENAI_CUSTOM_HEADERS can set any header, so none of the SDK's is kept.
        framing = {"Host": request.url.netloc.decode(), "Content-Length": str(len(request.read()))}
        request.headers = httpx2.Headers(framing | headers)

    # An explicit transport disables HTTP_PROXY and the like, which would take loopback traffic off the machine.
    transport = httpx2.HTTPTransport(limits=openai.DEFAULT_CONNECTION_LIMITS) if is_loopback_url(llm.base_url) else None
    return openai.OpenAI(
        base_url=llm.base_url,
        api_key=_PLACEHOLDER_KEY,
        max_retries=llm.retries,
        timeout=llm.timeout,
        http_client=openai.DefaultHttpxClient(
            transport=transport,
            follow_redirects=False,  # a redirect would send the text to a host that the user did not name
            event_hooks={"request": [replace_headers], "response": [_disable_quota_retry]},
        ),
    )
