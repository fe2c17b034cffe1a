"""One request to an OpenAI-compatible endpoint, within the spending cap."""

import json
from typing import Any
from urllib.parse import urlsplit

import httpx2
import msgspec
import openai

from medaug.core.errors import InputError
from medaug.llm.budget import Budget
from medaug.llm.completions import decode_body, parse_reply, parse_usage
from medaug.llm.connection import create_client, read_api_key
from medaug.llm.exchange import Reply, Request
from medaug.llm.settings import LlmSettings
from medaug.llm.status_errors import classify_status_error

_FORWARDED_SETTINGS = {"model", "temperature", "top_p", "max_tokens", "max_completion_tokens", "reasoning_effort"}
_MAX_ERROR_LENGTH = 400
_OLLAMA_PORT = 11434


class RejectedRequestError(Exception):
    """The endpoint rejected one request, for a cause that may not last, so the rejection is not cached."""


class Endpoint:
    def __init__(self, llm: LlmSettings, budget: Budget) -> None:
        llm.check_prices()
        self.llm, self.budget, self.key = llm, budget, read_api_key(llm)
        self.client = create_client(llm, self.key)
        # Ollama ignores max_completion_tokens, while newer OpenAI models reject max_tokens.
        url = urlsplit(llm.base_url or "")
        self.requires_max_tokens = url.port == _OLLAMA_PORT or "ollama" in (url.hostname or "")
        self.accepts_max_tokens = True

    def _format_error(self, error: object) -> str:
        """Return one line without the key, which servers may quote."""
        message = str(error).replace(self.key, "[key]") if self.key else str(error)
        return " ".join(message.split())[:_MAX_ERROR_LENGTH]

    def _build_body(self, request: Request) -> dict[str, Any]:
        body = self.llm.model_dump(include=_FORWARDED_SETTINGS, exclude_none=True)
        body["messages"] = msgspec.to_builtins(request.messages)
        if self.llm.reply_limit and self.requires_max_tokens and self.accepts_max_tokens:
            body.setdefault("max_tokens", self.llm.reply_limit)
        if self.llm.send_seed:
            body["seed"] = request.sample
        if request.schema:
            schema = {"name": "reply", "strict": True, "schema": json.loads(request.schema)}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        return body

    def _handle_status_error(self, error: openai.APIStatusError, *, has_replied: bool) -> Reply:
        if error.response.is_redirect:
            location = self._format_error(error.response.headers.get("location", "").partition("?")[0])
            raise InputError(f"{self.llm.base_url} redirects to '{location}'. If you trust it, change base_url.")
        message = self._format_error(error)
        match classify_status_error(error.status_code, error.response.text, has_replied=has_replied):
            case "fatal":
                raise InputError(f"{self.llm.base_url} refused: {message}") from None
            case "rejected":
                raise RejectedRequestError(message)
            case "filtered":
                return Reply(message, "refused")
            case "transient":
                return Reply(message, "failed")

    def send_request(self, request: Request, *, has_replied: bool) -> Reply:
        """Raise `InputError` for an error that every request would get, and `RejectedRequestError` for this row's."""
        body = self._build_body(request)
        reserved_dollars = self.budget.reserve_cost(request)
        try:
            response = self.client.post("/chat/completions", body=body, cast_to=httpx2.Response)
        except openai.APIStatusError as error:
            self.budget.release_cost(reserved_dollars)
            added_max_tokens = "max_tokens" in body and not self.llm.max_tokens
            if added_max_tokens and error.status_code in (400, 422) and "max_tokens" in error.response.text:
                self.accepts_max_tokens = False
                return self.send_request(request, has_replied=has_replied)
            return self._handle_status_error(error, has_replied=has_replied)
        except (openai.APIError, ValueError) as error:
            # A request that reached the server may have been billed, so its reservation remains.
            if isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
                self.budget.release_cost(reserved_dollars)
            return Reply(self._format_error(error), "failed")
        completion = decode_body(response.content)
        reply, usage = parse_reply(completion), parse_usage(completion)
        self.budget.settle_cost(reserved_dollars, request, reply, usage)
        if b"fp_ollama" in response.content or usage.completion_tokens > (self.llm.reply_limit or 0):
            self.requires_max_tokens = True
        return reply
