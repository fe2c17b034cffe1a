"""Parse the body of a chat completion, which compatible servers vary and sometimes corrupt."""

import math
from dataclasses import dataclass
from typing import Any

import msgspec

from medaug.llm.exchange import Outcome, Reply, create_reply

_OUTCOMES: dict[str, Outcome] = {
    **dict.fromkeys(("stop", "stop_sequence", "end_turn", "eos", "eos_token"), "complete"),
    **dict.fromkeys(("length", "max_tokens", "model_length"), "cut off"),
    **dict.fromkeys(("content_filter", "refusal", "safety", "recitation"), "refused"),
}
_REASONING_PART_TYPES = ("thinking", "redacted_thinking", "reasoning", "reasoning_text", "reasoning_content")


@dataclass(frozen=True)
class Usage:
    """Token counts as a server reports them; 0 where it reports none."""

    prompt_tokens: int = 0
    completion_tokens: int = 0
    total_tokens: int = 0


def decode_body(content: bytes) -> Any:
    try:
        return msgspec.json.decode(content)
    except ValueError, msgspec.DecodeError, RecursionError:
        return None


def parse_content(content: Any, outcome: Outcome) -> Reply:
    """Accept a message's content as a string, null or a list of parts."""
    texts: list[str] = []
    for part in content if isinstance(content, list) else [content]:
        match part:
            case None | {"thought": True}:
                pass
            case {"type": part_type} if part_type in _REASONING_PART_TYPES:
                pass
            case str(text) | {"type": "text" | "output_text", "text": str(text)}:
                texts.append(text)
            case {"type": "refusal"}:
                return Reply(str(part.get("refusal") or ""), "refused")
            case _:
                return Reply("the reply's content is neither text nor a list of text parts", "failed")
    return create_reply("".join(texts), outcome)


def parse_reply(body: Any) -> Reply:
    match body:
        case {"choices": [dict(choice), *_]} if not body.get("error") and not choice.get("error"):
            finish_reason, message = choice.get("finish_reason"), choice.get("message")
        case _:
            return Reply("the endpoint's response is not a chat completion", "failed")
    outcome = _OUTCOMES.get(str(finish_reason).lower())
    message = message if isinstance(message, dict) else {}
    if message.get("refusal") or outcome == "refused":
        return Reply(str(message.get("refusal") or ""), "refused")
    if outcome is None:
        return Reply(f"the reply may be incomplete: its finish_reason is {finish_reason!r:.60}", "failed")
    return parse_content(message.get("content"), outcome)


def _get_count(mapping: Any, *keys: str) -> int:
    """Return the first positive number under `keys`, or 0."""
    for key in keys:
        try:
            if (count := math.ceil(float(mapping[key]))) > 0:
                return count
        except KeyError, TypeError, ValueError, OverflowError:
            continue
    return 0


def parse_usage(body: Any) -> Usage:
    usage = body.get("usage") if isinstance(body, dict) else None
    if not isinstance(usage, dict):
        return Usage()
    completion_tokens = _get_count(usage, "completion_tokens", "output_tokens")
    reasoning_tokens = _get_count(usage.get("completion_tokens_details") or usage, "reasoning_tokens")
    if reasoning_tokens > completion_tokens:  # then the server counts them separately
        completion_tokens += reasoning_tokens
    return Usage(
        _get_count(usage, "prompt_tokens", "input_tokens"), completion_tokens, _get_count(usage, "total_tokens")
    )
