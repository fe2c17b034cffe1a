import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from medaug.core.errors import InputError
from medaug.core.records import Record
from medaug.formats.columns import Columns
from medaug.formats.reading import read_file

CLEAN = 'id,text,label\n007,"""Mild"", BP 120/80\nat rest",NA\n8,Café fever,None\n'
EXPECTED = [Record("007", '"Mild", BP 120/80\nat rest', label="NA"), Record("8", "Café fever", label="None")]
ROWS = [
    ("The cough kept her awake.", "symptom"),
    ("The dose was halved.", "treatment"),
    ("His ankle is swollen.", "symptom"),
    ("He began insulin.", "treatment"),
]


def format_rows(rows, delimiter=","):
    output = io.StringIO()
    csv.writer(output, delimiter=delimiter).writerows(rows)
    return output.getvalue()


def list_rows(table):
    return [(record.text, record.label) for record in table.records]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.replace("id,text,label", " ID,Text ,LABEL"),
        'id, text, label\n007, """Mild"", BP 120/80\nat rest", NA\n8, Café fever, None\n',
        "My export, March\n\n" + CLEAN + ",,\n\n",
        'id;text;label\r\n007;"""Mild"", BP 120/80\nat rest";NA\r\n8;Café fever;None\r\n',
        'id\ttext\tlabel\n007\t"""Mild"", BP 120/80\nat rest"\tNA\n8\tCafé fever\tNone',
    ],
)
def test_each_dialect_reads_like_the_clean_file(read_content, content):
    assert read_content(content).records == EXPECTED


@given(
    st.lists(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0")), min_size=1),
    st.sampled_from(",;\t"),
)
def test_any_cell_reads_back_exactly(read_content, texts, delimiter):
    table = read_content(format_rows([("id", "text"), *enumerate(texts)], delimiter))
    assert [record.text for record in table.records] == texts


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,remark\n1,a\n", "no header with the column.* 'text'.*by position, as in --text 1"),
        ("He smokes a lot.,result\nIt may help her.,hypothesis\nIt did not help.,result\n", "no header"),
        ("id,text\n1,a\n2,b,c\n", "line 3: 3 cell"),
        ('id,text\n1,"a\n2,b\n', "line 2: .*quote"),
        ('text,label\n"Worse at night,a\nHalved,b\nIt is 2",a\n', "line 2: a stray quote"),
        ('id,label,text\nr1,a,"Worse\nr2,b,It is 2"\nr3,a,Fine\n', "line 2: a stray quote"),
        ("id,text\n1,a\n1,b\n", "line 3: the id '1' is used twice"),
        ("text,Text\na,b\n", "appears twice"),
        ("id,text\n1,Café\n".encode("cp1252"), "line 2: not UTF-8"),
        ("id,text\n", "no rows"),
        ("", "no rows"),
    ],
)
def test_an_error_names_the_location_and_cause(read_content, content, message):
    with pytest.raises(InputError, match=f"rows.csv.*{message}"):
        read_content(content)


def test_quotes_in_an_unquoted_tsv_are_text(read_content, inputs):
    table = read_content('text\tlabel\n"Mild" pain\ta\nA 5" scar\tb\n', "rows.tsv")
    assert list_rows(table) == [('"Mild" pain', "a"), ('A 5" scar', "b")]
    assert [record.text for record in read_file(inputs / "stray_quote.tsv").records] == [
        '"Worse at night, she said.',
        "The dose was halved.",
        'The scar measures 2"',
        "He began insulin.",
    ]


def test_a_quoted_cell_may_have_a_comma_in_each_line(read_content):
    rows = [("Pain, mild\nCough, dry", "a"), ("Rash, red\n1, 2 or 3 days", "b")]
    assert list_rows(read_content(format_rows([("text", "label"), *rows]))) == rows


@pytest.mark.parametrize(("name", "delimiter"), [("a.csv", ","), ("a.csv", ";"), ("a.tsv", "\t"), ("a.txt", "\t")])
@pytest.mark.parametrize(
    "first_row",
    [ROWS[0], ("Fever, chills, and a rash.", "rare"), ("Fever", "symptom"), ("Is it this?", "text"), ("", "symptom")],
)
def test_a_file_without_a_header_keeps_its_first_row(read_content, name, delimiter, first_row):
    table = read_content(format_rows([first_row, *ROWS], delimiter), name, text="1", label="2")
    assert list_rows(table) == [first_row, *ROWS]
    assert table.notes == ["The first row is read as data."]


@pytest.mark.parametrize("header", [("text", "label"), ("Remark", "Verdict"), ("free text", "y")])
def test_a_header_is_not_data_when_columns_are_positions(read_content, header):
    assert list_rows(read_content(format_rows([header, *ROWS]), text="1", label="2")) == ROWS


def test_a_numbered_header_gives_names(read_content):
    assert list_rows(read_content(format_rows([(0, 1), *ROWS]), text="0", label="1")) == ROWS


def test_a_position_must_exist(inputs):
    with pytest.raises(InputError, match="no column '3' among 1, 2.*--label"):
        read_file(inputs / "no_header.tsv", Columns("1", "3"))


def test_question_pairs_are_read_by_position(real_data):
    records = read_file(real_data / "question-pairs/mqp.csv", Columns("3", "4", "2")).records
    assert len(records) == 3048
    assert {record.label for record in records} == {"0", "1"}


@pytest.mark.parametrize("delimiter", "\t,;|")
def test_a_txt_file_may_be_a_table(read_content, inputs, delimiter):
    assert list_rows(read_file(inputs / "tab_separated.txt")) == ROWS
    assert list_rows(read_content(format_rows([("text", "label"), *ROWS], delimiter), "a.txt")) == ROWS
    with pytest.raises(InputError, match="a.txt, line 3: 1 cell"):
        read_content(format_rows([("text", "label"), ROWS[0], ["Total"], *ROWS], delimiter), "a.txt")
    with pytest.raises(InputError, match="a.txt: found no header"):
        read_content(format_rows([("remark", "verdict"), *ROWS], delimiter), "a.txt")
