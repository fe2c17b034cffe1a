import pytest
from hypothesis import given
from hypothesis import strategies as st

from medaug.llm.reasoning import strip_reasoning

ANALYSIS = "<|channel|>analysis<|message|>Hm.<|end|>"


@pytest.mark.parametrize(
    "text",
    [
        "<think>\nHm.\n</think>\n\nPain fell.",
        "<think></think>Pain fell.",
        "Hm.\n</think>\nPain fell.",
        "Hm.</think>More.</think>Pain fell.",
        "<Thinking>Hm.</Thinking> Pain fell.",
        "<think>Use <think>tags</think>. Hm.</think>Pain fell.",
        "<think>Hm.</think>Pain <think>More.</think> fell.",
        "Pain fell. <think>Hm",
        "[THINK]Hm.[/THINK]Pain fell.",
        "<seed:think>Hm.</seed:think>Pain fell.",
        "◁think▷Hm.◁/think▷Pain fell.",
        "<|channel>thought\nHm.<channel|>Pain fell.",
        "<think>Hm.</think><answer>\nPain fell.\n</answer>",
        f"{ANALYSIS}<|start|>assistant<|channel|>final<|message|>Pain fell.<|return|>",
        f"{ANALYSIS}<|start|>assistant<|channel|>final <|constrain|>json<|message|>Pain fell.",
        "analysisWe must rewrite.assistantfinalPain fell.",
    ],
)
def test_only_the_answer_remains(text):
    assert strip_reasoning(text) == "Pain fell."


@pytest.mark.parametrize("text", ["<think>Hm", "<think>Hm.</think>\n", "Hm.</think>", "[THINK]Hm", ANALYSIS])
def test_reasoning_without_an_answer_is_empty(text):
    assert strip_reasoning(text) == ""


@pytest.mark.parametrize(
    "text", [" p < 0.05, I think > 3\n", "I [think] so", "analysis of the final dose", "<< thinking >> slowed"]
)
def test_other_text_is_unchanged(text):
    assert strip_reasoning(text) == text


@given(st.text("ab <>/\n"), st.text("xy <>/\n"))
def test_no_reasoning_survives(reasoning, answer):
    assert strip_reasoning(f"<think>{reasoning}</think>{answer}") == answer.strip()
