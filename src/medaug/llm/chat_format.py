"""Convert between messages and a local model's tokens."""

import re
from collections.abc import Sequence
from typing import Any

import msgspec
from jinja2 import TemplateError

from medaug.core.errors import InputError
from medaug.llm.exchange import Message
from medaug.llm.reasoning import strip_reasoning
from medaug.llm.settings import LlmSettings


def _merge_system_messages(messages: Sequence[Message]) -> list[Message]:
    """Prepend each system message to the next user message."""
    merged: list[Message] = []
    instructions: list[str] = []
    for message in messages:
        if message.role == "assistant":
            merged.append(message)
            continue
        instructions.append(message.content)
        if message.role == "user":
            merged.append(Message("user", "\n\n".join(instructions)))
            instructions = []
    return [*merged, Message("user", "\n\n".join(instructions))] if instructions else merged


class ChatFormat:
    def __init__(self, llm: LlmSettings, tokenizer: Any) -> None:
        if not tokenizer.chat_template:
            raise InputError(f"'{llm.model}' has no chat template. Name an instruction-tuned model.")
        self.llm, self.tokenizer = llm, tokenizer
        self.special_tokens = {
            token_id: token.content for token_id, token in tokenizer.added_tokens_decoder.items() if token.special
        }

    def _apply_template(self, messages: Sequence[Message]) -> str:
        text: str = self.tokenizer.apply_chat_template(
            list(msgspec.to_builtins(messages)),
            add_generation_prompt=True,
            tokenize=False,
            enable_thinking=False,
            thinking=False,
            **self.llm.model_dump(include={"reasoning_effort"}, exclude_none=True),
        )
        # Some templates open a reasoning block regardless of enable_thinking.
        return f"{text}\n</think>\n\n" if re.search(r"<think>\s*\Z", text) else text

    def format_prompt(self, messages: Sequence[Message]) -> str:
        """If the template rejects or drops system messages, as Gemma 2's does, merge them into user messages."""
        try:
            text = self._apply_template(messages)
            if all(message.content.strip() in text for message in messages if message.role == "system"):
                return text
        except TemplateError:
            pass
        try:
            return self._apply_template(_merge_system_messages(messages))
        except TemplateError as error:
            raise InputError(f"the chat template of '{self.llm.model}' rejects the prompt: {error}") from None

    def encode_prompt(self, messages: Sequence[Message]) -> list[int]:
        return list(self.tokenizer.encode(self.format_prompt(messages), add_special_tokens=False))

    def decode_reply(self, tokens: Sequence[int]) -> str:
        """Special tokens are removed last, since they may delimit reasoning."""
        text = strip_reasoning(self.tokenizer.decode(tokens))
        for token in sorted(self.special_tokens.keys() & tokens):
            text = text.replace(self.special_tokens[token], "")
        return text
