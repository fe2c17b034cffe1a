import pytest

from medaug.core.errors import InputError
from medaug.core.records import Record


def test_columns_can_be_named(read_content):
    expected = [Record("1", "It works.", context="A trial", label="1")]
    columns = {"text": "Claim", "label": "y", "context": "premise"}
    assert read_content("Claim,y,premise\nIt works.,1,A trial\n", **columns).records == expected
    assert (
        read_content('{"Claim": "It works.", "y": 1, "premise": "A trial"}', "a.jsonl", **columns).records == expected
    )


def test_an_empty_name_ignores_a_column(read_content):
    assert read_content("text,context,class,category\na,b,c,d\n", context="", label="").records == [Record("1", "a")]


def test_two_candidates_for_the_text_need_a_choice(read_content):
    with pytest.raises(InputError, match="sentence and statement could each be the text. Choose with --text"):
        read_content("sentence,statement\na,b\n")


@pytest.mark.parametrize(
    "header",
    [
        "premise,hypothesis",
        "Sentence_1,Sentence_2",
        "question1,question2",
        "text_a,text_b",
        "sentenceA,sentenceB",
        "evidence,claim",
        "text_pair,text",
        "q1,q2",
    ],
)
def test_both_texts_of_a_pair_are_found(read_content, header):
    assert read_content(f"{header},label\na,b,c\n").records == [Record("1", "b", context="a", label="c")]


def test_naming_one_text_of_a_pair_finds_the_other(read_content):
    content = "question1,question2\na,b\n"
    assert read_content(content, text="question1").records == [Record("1", "a", context="b")]
    assert read_content(content, context="question1").records == [Record("1", "b", context="a")]
    assert read_content(content, context="").records == [Record("1", "b")]


def test_unused_columns_are_listed(read_content):
    table = read_content("id,text,Source text,site,label,\n1,a,One two three,x,y,\n2,b,Four five six,x,z,\n")
    assert table.notes == ["Unused columns: 'source_text', 'site'."]
    assert table.unused_text_columns == ("source_text",)
