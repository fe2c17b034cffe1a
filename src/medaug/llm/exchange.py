"""Requests and replies. Their field names are part of the cache's keys and entries."""

from typing import Literal

import msgspec

from medaug.llm.reasoning import strip_reasoning

type Outcome = Literal["complete", "refused", "cut off", "failed"]

BYTES_PER_TOKEN = 4  # an average, for estimates


class Message(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    role: Literal["system", "user", "assistant"]
    content: str


class Request(msgspec.Struct, frozen=True, omit_defaults=True):
    messages: tuple[Message, ...]
    sample: int  # distinguishes several replies to the same messages
    schema: str | None = None  # a JSON Schema that the reply must follow

    @property
    def byte_count(self) -> int:
        """An upper bound on the prompt's tokens, with 16 for each message's chat template."""
        return sum(len(message.content.encode()) + 16 for message in self.messages) + len(self.schema or "")


class Reply(msgspec.Struct, frozen=True):
    text: str  # for a failure, its cause
    outcome: Outcome


def create_reply(text: str, outcome: Outcome) -> Reply:
    """Remove reasoning from a model's output. A complete reply is never blank."""
    text = strip_reasoning(text)
    if outcome == "complete" and not text.strip():
        return Reply("the reply is empty, or contains only reasoning", "failed")
    return Reply(text, outcome)
