import openpyxl
import pytest

from medaug.core.errors import InputError
from medaug.core.records import Record
from medaug.formats.columns import Columns
from medaug.formats.reading import read_file


def write_workbook(path, merged_ranges=(), **sheets):
    workbook = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        for row in rows:
            sheet.append(row)
        sheet["A4"].number_format = "000"
        for reference in merged_ranges:
            sheet.merge_cells(reference)
    workbook.save(path)
    return path


def test_a_title_a_formatted_id_and_other_sheets(tmp_path):
    rows = [["My export"], [], ["ID", "Text", "Label"], [7, "a\nb", "NA"], [], [8, "Café fever", "None", "!"]]
    path = write_workbook(tmp_path / "a.xlsx", about=[["Notes"]], data=rows)
    assert read_file(path).records == [Record("007", "a\nb", label="NA"), Record("8", "Café fever", label="None")]
    with pytest.raises(InputError, match="the sheets 'old' and 'new' all hold such rows"):
        read_file(write_workbook(tmp_path / "b.xlsx", old=rows, new=rows))


def test_a_sheet_without_a_header(tmp_path):
    path = write_workbook(tmp_path / "a.xlsx", data=[["She has a rash.", 1], ["He is well.", 0]])
    assert [record.label for record in read_file(path, Columns("1", "2")).records] == ["1", "0"]


def test_escaped_control_characters_are_decoded(inputs):
    assert (
        read_file(inputs / "carriage_return.xlsx").records[0].text == "The cough kept her awake.\r\nIt eased by noon."
    )


def test_a_merged_cell_holds_for_all_its_rows(inputs, tmp_path):
    labels = [record.label for record in read_file(inputs / "merged_cells.xlsx").records]
    assert labels == ["symptom", "symptom", "treatment", "treatment"]
    rows = [["Export"], ["patient", "text"], ["p1", "a"], [None, "b"], ["p2", "c"], []]
    path = write_workbook(tmp_path / "a.xlsx", ["A1:B1", "A3:A4", "A5:A6", "B5:B6"], data=rows)
    assert [(record.group, record.text) for record in read_file(path).records] == [
        ("p1", "a"),
        ("p1", "b"),
        ("p2", "c"),
    ]


def test_formulas_without_values_are_refused_only_in_used_columns(inputs):
    with pytest.raises(InputError, match="formulas.xlsx, sheet 'Sheet', row 2: the 'label' cells are formulas with no"):
        read_file(inputs / "formulas.xlsx")
    assert [record.label for record in read_file(inputs / "formulas.xlsx", Columns(label="grade")).records] == [
        "3",
        "1",
    ]
