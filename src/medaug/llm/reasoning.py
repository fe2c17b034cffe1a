"""Remove the reasoning that some models write before or around their answer."""

import re

_TAG_NAME = r"(?i:(?:\w+:)?(?:think|thinking|thoughts?|reasoning|reflection|scratchpad))"
_DELIMITERS = (
    (rf"<{_TAG_NAME}(?:\s+\w+=[^<>]*)?\s*>", rf"</{_TAG_NAME}\s*>"),
    (r"\[THINK\]", r"\[/THINK\]"),  # case-sensitive: "[think]" occurs in edited quotations
    ("◁think▷", "◁/think▷"),
    (r"<\|channel>", r"<channel\|>"),
    (r"<\|begin_of_thought\|>", r"<\|end_of_thought\|>"),
    (r"<\|START_THINKING\|>", r"<\|END_THINKING\|>"),
)
_DELIMITER = re.compile(
    f"(?P<opening>{'|'.join(opening for opening, _ in _DELIMITERS)})|{'|'.join(closing for _, closing in _DELIMITERS)}"
)
_ANSWER_DELIMITER = re.compile(r"</?answer>|<\|(?:begin|end)_of_solution\|>|<\|(?:START|END)_RESPONSE\|>")
_HARMONY_FINAL_HEADER = re.compile(r"<\|channel\|>\s*final\b.{0,80}?<\|message\|>")
_HARMONY_TERMINATOR = re.compile(r"<\|(?:end|return|start|call|channel)\|>")


def _select_final_channel(text: str) -> str:
    """Return the final channel of harmony output, and any other text unchanged."""
    if "<|channel|>" in text:
        _, *final_messages = _HARMONY_FINAL_HEADER.split(text)
        return _HARMONY_TERMINATOR.split(final_messages[-1])[0] if final_messages else ""
    # The same format, decoded without its special tokens.
    if "assistantfinal" in text:
        return text.rpartition("assistantfinal")[2]
    return "" if re.match(r"\s*analysis[A-Z][a-z]", text) else text


def _remove_blocks(text: str) -> str:
    segments: list[str] = []
    depth = offset = 0
    for delimiter in _DELIMITER.finditer(text):
        if delimiter["opening"]:
            if not depth:
                segments.append(text[offset : delimiter.start()])
            depth += 1
        elif depth:
            depth -= 1
        else:  # the chat template opened the block, so all preceding text is reasoning
            segments.clear()
        offset = delimiter.end()
    if not offset:
        return text
    if not depth:
        segments.append(text[offset:])
    return " ".join(filter(None, map(str.strip, segments)))


def strip_reasoning(text: str) -> str:
    """Return the answer in `text`, which is empty if all of it is reasoning. Text without reasoning is unchanged."""
    answer = _remove_blocks(_select_final_channel(text))
    return text if answer == text else _ANSWER_DELIMITER.sub("", answer).strip()
