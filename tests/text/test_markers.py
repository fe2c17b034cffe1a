import pytest

from medaug.text.markers import find_markers, preserves_markers

PAIRS = [
    "<< oral iron >>",
    "[[oral iron]]",
    "[E1] oral iron [/E1]",
    "<e1>oral iron</e1>",
    '<PHI TYPE="NAME">oral iron</PHI>',
    "<S:DRUG> oral iron </S:DRUG>",
    "[START_ENT] oral iron [END_ENT]",
    "[s1] oral iron [e1]",
    "[E11] oral iron [E12]",
    "@Drug$ oral iron @/Drug$",
    "@ * drug * oral iron @",
]
PLACEHOLDERS = [
    "@DRUG$",
    "[**Last Name (STitle) 12**]",
    "[ * * Hospital 3 * * ]",
    "**NAME[AAA BBB]",
    "[NAME]",
    "[PHONE NUMBER]",
    "[Care Home 2]",
    "[last name]",
    "<PHI>",
    "<DATE OF BIRTH>",
    "___",
    "{{ patient name }}",
    "{NAME}",
    "XXXX",
]


@pytest.mark.parametrize("literal", PAIRS + PLACEHOLDERS)
def test_a_marker_is_found_whole(literal):
    text = f"We saw {literal} today."
    marker = find_markers(text)[0]
    assert text[marker.start : marker.end] == literal
    assert (marker.content and text[slice(*marker.content)].strip()) == ("oral iron" if literal in PAIRS else None)


@pytest.mark.parametrize("text", ["p < 0.05 and n > 3", "as shown [12]", "[95% CI 1 to 2]", "a << b", "me@example.org"])
def test_ordinary_punctuation_is_no_marker(text):
    assert not find_markers(text)


@pytest.mark.parametrize(
    ("rewrite", "expected"),
    [
        ("[[ b ]] is blocked by << a >> in ___.", True),
        ("<< a >> blocks [[ c ]] in ___.", False),
        ("<< a >> blocks b in ___.", False),
        ("<< a >> blocks [[ b ]] in Ann.", False),
        ("<< a >> blocks [[ b ]] and [[ c ]] in ___.", False),
    ],
)
def test_a_rewrite_may_only_reorder_markers(rewrite, expected):
    assert preserves_markers("<< a >> blocks [[ b ]] in ___.", rewrite) is expected
