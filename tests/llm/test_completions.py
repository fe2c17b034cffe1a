import pytest
from fake_endpoint import create_completion
from hypothesis import given
from hypothesis import strategies as st

from medaug.llm.completions import parse_reply, parse_usage
from medaug.llm.exchange import Reply

JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["stop", "text", "refusal", "", "7"]),
    lambda values: st.lists(values, max_size=2) | st.dictionaries(st.sampled_from(["type", "text"]), values),
    max_leaves=5,
)


@pytest.mark.parametrize(
    ("content", "finish_reason", "expected"),
    [
        ("Yes.", "stop", "complete"),
        ("Yes.", "eos_token", "complete"),
        ("Ye", "length", "cut off"),
        (None, "MAX_TOKENS", "cut off"),
        ("Ye", None, "failed"),
        ("Ye", "error", "failed"),
        ("Ye", "tool_calls", "failed"),
        (None, "stop", "failed"),
        (" \n", "stop", "failed"),
        ([], "stop", "failed"),
        (7, "stop", "failed"),
        ("<think>Hm", "stop", "failed"),
        ([{"type": "image_url"}], "stop", "failed"),
        ([{"type": "refusal", "refusal": "No."}], "stop", "refused"),
    ],
)
def test_outcomes(content, finish_reason, expected):
    assert parse_reply(create_completion(content, finish_reason)[1]).outcome == expected


def test_text_parts_are_joined_without_reasoning_parts():
    parts = [
        {"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]},
        {"type": "reasoning", "text": "Hm."},
        {"type": "text", "text": "Hm.", "thought": True},
        {"type": "text", "text": "Pain "},
        {"type": "text", "text": "fell."},
    ]
    assert parse_reply(create_completion(parts)[1]) == Reply("Pain fell.", "complete")


@given(JSON_VALUES, JSON_VALUES)
def test_any_body_is_parsed(value, finish_reason):
    completion = create_completion(value, finish_reason, usage={"total_tokens": value})[1]
    for body in (completion, value, {"choices": value, "usage": value}, {"choices": [{"message": value}]}):
        reply = parse_reply(body)
        assert isinstance(reply.text, str) and parse_usage(body).total_tokens >= 0
        assert reply.outcome != "complete" or (reply.text.strip() and finish_reason == "stop")
