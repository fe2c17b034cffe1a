import pytest

IDS = [f"p{number // 2}" for number in range(24)]


def format_columns(**columns):
    rows = [["text", *columns], *(["a", *cells] for cells in zip(*columns.values(), strict=True))]
    return "".join(",".join(row) + "\n" for row in rows)


@pytest.mark.parametrize(
    "name",
    [
        *("group", "patient", "MRN", "patientId", "Patient-ID", "patient.no", "Patient #", "id_patient", "pt_id"),
        *("Medical Record Number", "subject", "USUBJID", "participant_code", "anon_patient_id", "person_id"),
        *("case", "encounter_id", "hadm_id", "visit_id", "note_id", "DocID", "document", "pmid"),
    ],
)
def test_an_identifier_column_is_the_group(read_content, name):
    assert [record.group for record in read_content(format_columns(**{name: IDS})).records] == IDS


def test_personal_names_identify_patients(read_content):
    assert read_content(format_columns(patient=["Ann Lee", "Bo", "Cy", "Di N."] * 3)).columns.group == "patient"


def test_the_widest_unit_is_the_group(read_content):
    assert read_content(format_columns(note_id=IDS, encounter_id=IDS, patient=IDS)).columns.group == "patient"
    assert read_content(format_columns(note_id=IDS, encounter_id=IDS)).columns.group == "encounter_id"
    assert read_content(format_columns(group=["arm1", "arm2"] * 12, mrn=IDS)).columns.group == "mrn"


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("subject", [f"Re: my refill of {number} tablets" for number in range(24)]),
        ("subject", ["cardiology", "oncology"] * 12),
        ("subject", ["billing", "refill", "results", "referral", "forms", "other"] * 4),
        ("patient", [f"I have had a rash for {number} days" for number in range(24)]),
        ("patient", ["yes", "no"] * 12),
        ("case", ["0", "1"] * 12),
        ("group", ["placebo", "treated"] * 12),
    ],
)
def test_a_column_without_identifiers_is_reported_and_not_used(read_content, name, cells):
    content = format_columns(**{name: cells})
    table = read_content(content)
    assert {record.group for record in table.records} == {None}
    assert table.notes[0] == f"Not used as the group, since the cells are not identifiers: '{name}'."
    assert [record.group for record in read_content(content, group=name).records] == cells


def test_the_groups_of_augmented_records_are_kept(read_content):
    content = "".join(f'{{"text": "a", "group": "{number % 2}", "edits": []}}\n' for number in range(12))
    assert [record.group for record in read_content(content, "a.jsonl").records] == ["0", "1"] * 6
