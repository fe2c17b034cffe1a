import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from medaug.core.errors import InputError
from medaug.formats.reading import read_file

TOKENS = ['"', "text", "lung", "cancer", "gout", "#", "", "Café", "NA"]
IOB2 = ["O", "O", "B-Ill", "I-Ill", "B-Ill", "O", "", "B-Site", "O"]
EXPECTED = [('" text lung cancer gout #', ["lung cancer/Ill", "gout/Ill"]), ("Café NA", ["Café/Site"])]
ASPIRIN = ("Aspirin eased the migraine", ["Aspirin/Drug", "migraine/Disease"])
WARFARIN = ("She stopped warfarin today", ["warfarin/Drug"])
SENTENCES = [
    [("Aspirin", "B-Drug"), ("eased", "O"), ("the", "O"), ("migraine", "B-Disease")],
    [("She", "O"), ("stopped", "O"), ("warfarin", "B-Drug"), ("today", "O")],
]


def list_spans(table):
    return [(row.text, [f"{row.text[s.start : s.end]}/{s.label}" for s in row.spans]) for row in table.records]


def format_lines(tags=IOB2, separator="\t"):
    return "".join(f"{token}{separator}{tag}\n" if token else "\n" for token, tag in zip(TOKENS, tags, strict=True))


def format_sentences(template, separator="\n"):
    return separator.join(
        "".join(
            template.format(token=token, tag=tag, plain=tag[2:] or "O", index=index, number=index + 1, sentence=number)
            + "\n"
            for index, (token, tag) in enumerate(sentence)
        )
        for number, sentence in enumerate(SENTENCES, 1)
    )


@pytest.mark.parametrize(
    "content",
    [
        format_lines(),
        "\ufeff" + format_lines().replace("\n", "\r\n") + "\r\n\r\n",
        format_lines().replace('"', '""""'),
        re.sub(r"[^\t\n]+", r'"\g<0>"', format_lines().replace('"', '""')),
        format_lines(separator=" NN B-NP "),
        "-DOCSTART- -X- -X- O\n\n" + format_lines(separator=" NN O "),
        "Token\tTag\n" + format_lines(),
        "My corpus\n\n" + format_lines(),
        format_lines().replace("\n\n", "\n\t\n# a remark\n"),
        format_lines(["O", "O", "I-Ill", "I-Ill", "B-Ill", "O", "", "I-Site", "O"]),
        format_lines(["O", "O", "B-Ill", "E-Ill", "S-Ill", "O", "", "S-Site", "O"]),
        format_lines(["o", "O", "B-Ill", "l-ill", "U-Ill", "O", "", "U-Site", "O"]),
        format_lines(["O", "O", "Ill-B", "Ill-I", "Ill-B", "O", "", "Site-B", "O"]),
        format_lines(["O", "O", "B-Ill", "I", "B-Ill", "O", "", "B-Site", "O"]),
    ],
)
def test_each_dialect_reads_like_the_clean_file(read_content, content):
    assert list_spans(read_content(content, "rows.tsv")) == EXPECTED


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("numbered_from_zero.conll", [ASPIRIN, WARFARIN]),
        ("document_id_first.conll", [ASPIRIN, WARFARIN]),
        ("token_per_row.csv", [ASPIRIN, WARFARIN]),
        ("token_with_space.conll", [("She takes folic acid daily", ["folic acid/Drug"]), ASPIRIN]),
        ("plain_tags.conll", [("Aspirin eased lung pain", ["Aspirin/Drug", "lung pain/Disease"])]),
        (
            "bare_tags.conll",
            [(ASPIRIN[0], ["Aspirin/entity", "migraine/entity"]), ("She has lung cancer", ["lung cancer/entity"])],
        ),
    ],
)
def test_sample_files(inputs, name, expected):
    assert list_spans(read_file(inputs / name)) == expected


@pytest.mark.parametrize("name", ["rows.conll", "rows.tsv", "rows.txt"])
@pytest.mark.parametrize(
    "template",
    [
        "{number} {token} NN {tag}",
        "report\t{sentence}\t{index}\t{token}\tlemma\t{tag}",
        "{sentence}-{number}\t{index}0-{index}9\t{token}\t{tag}",
        "t{index} {token} {tag} 0.9",
        "{token}\t{index}0\t{index}9\t{tag}\t_",
        "{token} {plain}",
        "{index}\t{token}\tNN\tB-NP\t{plain}",
    ],
)
def test_token_and_tag_columns_are_inferred(read_content, template, name):
    assert list_spans(read_content(format_sentences(template), name)) == [ASPIRIN, WARFARIN]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "word,tag\n" + format_sentences("{token},{tag}", ",\n")),
        ("a.csv", "tag,word,sentence\n" + format_sentences("{tag},{token},{sentence}\n", "")),
        ("a.csv", "text;label\n" + format_sentences("{token};{tag}")),
        ("a.csv", "token,label,sentence_id\n" + format_sentences("{token},{tag},{sentence}", "")),
        ("a.csv", ",sentence_id,words,labels\n" + format_sentences("{sentence}{index},{sentence},{token},{plain}", "")),
        ("a.tsv", "sentence_id\tword\ttag\n" + format_sentences("{sentence}\t{token}\t{tag}", "")),
        ("a.conll", format_sentences("{number}\t{token}\t{tag}", "")),
        (
            "a.csv",
            "Sentence #,Word,POS,Tag\n"
            + re.sub(r"(?m)^S.*?[1-3]\.", "", format_sentences("Sentence: {sentence}{index}.,{token},NN,{tag}", "")),
        ),
    ],
)
def test_tables_of_tokens_are_read_as_sentences(read_content, name, content):
    assert list_spans(read_content(content, name)) == [ASPIRIN, WARFARIN]


def test_a_token_in_each_json_row_is_refused(read_content):
    with pytest.raises(InputError, match="a.jsonl has a token in each row"):
        read_content(format_sentences('{{"text": "{token}", "label": "{tag}"}}'), "a.jsonl")


@pytest.mark.parametrize("name", ["rows.csv", "rows.tsv"])
@pytest.mark.parametrize("texts", [["first", "second", "third", "fourth"], ["A b c", "D e f", "G h i", "J k l"]])
@pytest.mark.parametrize("labels", [["O", "B", "O", "AB"], ["B-cell", "B-cell", "B-cell", "S-phase"]])
def test_labels_that_resemble_tags_stay_labels(read_content, name, texts, labels):
    content = "text\tlabel\n" + "".join(f"{text}\t{label}\n" for text, label in zip(texts, labels, strict=True))
    assert [record.label for record in read_content(content, name).records] == labels


def test_columns_can_be_given_by_position(read_content):
    content = format_sentences("x{token} {token} {tag} B-Other")
    assert list_spans(read_content(content, "rows.conll", text="2", label="3")) == [ASPIRIN, WARFARIN]


def test_documents_are_groups(read_content):
    content = "-DOCSTART- O\n\n1 a O\n2 b O\n\n1 c O\n\n-DOCSTART- O\n1 d B-X\n"
    records = read_content(content, "rows.conll").records
    assert [(row.text, row.group) for row in records] == [("a b", "document1"), ("c", "document1"), ("d", "document2")]
    assert {row.group for row in read_content(content, "rows.conll", group="").records} == {None}
    records = read_content("n1 a O\nn1 b O\n\nn1 c O\n\nn2 d B-X\nn2 e O\n", "rows.conll").records
    assert [(row.text, row.group) for row in records] == [("a b", "n1"), ("c", "n1"), ("d e", "n2")]


def test_a_single_document_is_not_a_group(inputs):
    assert [record.group for record in read_file(inputs / "lone_docstart.conll").records] == [None] * 5


def test_tokens_without_tags_are_unlabelled(read_content):
    records = read_content("a\nb\n\nc\n", "rows.conll").records
    assert [(row.text, row.spans) for row in records] == [("a b", None), ("c", None)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (format_lines().replace("\tI-Ill", ""), "line 4: 'cancer' has no tag"),
        (format_lines().replace("I-Ill", "Ill"), "line 4: 'cancer Ill' has no tag"),
        ("a O\nb B-X c O\nd O\n", "line 2: expected 2 columns; got 4"),
        ("a NN\nb VB\n", "line 1: no column holds tags"),
    ],
)
def test_an_invalid_line_is_named(read_content, content, message):
    with pytest.raises(InputError, match=f"rows.conll, {message}"):
        read_content(content, "rows.conll")


def test_a_file_without_a_token_column_is_refused(read_content):
    with pytest.raises(InputError, match="rows.conll: every token is a number"):
        read_content(format_sentences("{number} {tag}"), "rows.conll")


@given(st.lists(st.tuples(st.sampled_from([None, "A", "B"]), st.integers(1, 3)), min_size=1))
def test_any_spans_read_back(read_content, runs):
    tags = [f"{'I' if index else 'B'}-{label}" if label else "O" for label, size in runs for index in range(size)]
    table = read_content("".join(f"w {tag}\n" for tag in tags), "any.conll")
    assert list_spans(table)[0][1] == [f"{' '.join('w' * size)}/{label}" for label, size in runs if label]
