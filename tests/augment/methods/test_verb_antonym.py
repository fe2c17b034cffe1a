import pytest
from support import run_medaug

from medaug.augment.standalone import augment_records
from medaug.core.records import Record


def draw_antonyms(text):
    return augment_records([Record("1", text, label="claim")], "verb_antonym", seed=1, per_example=1)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The dose increases pain", "The dose decreases pain"),
        ("The dose increased pain", "The dose decreased pain"),
        ("The dose is increasing pain", "The dose is decreasing pain"),
        ("The dose has risen", "The dose has fallen"),
        ("Arm A:\n\tpain  decreased", "Arm A:\n\tpain  increased"),
        ("Increased the HbA1c and mRNA levels", "Decreased the HbA1c and mRNA levels"),
        ("People with gout have stones.", "People with gout lack stones."),
        ("My headaches decreased on propranolol.", "My headaches increased on propranolol."),
        ("Her weight increased over the winter.", "Her weight decreased over the winter."),
        ("The tremor worsened on lithium.", "The tremor improved on lithium."),
        ("Sleep improves with exercise.", "Sleep worsens with exercise."),
        ("Sleep improved.", "Sleep worsened."),
        ("Her sleep improved on melatonin.", "Her sleep worsened on melatonin."),
        ("The bleeding stopped.", "The bleeding started."),
        ("Vomiting decreased after surgery.", "Vomiting increased after surgery."),
        ("The rash started after the second dose.", "The rash stopped after the second dose."),
        ("The symptoms improved with rest.", "The symptoms worsened with rest."),
    ],
)
def test_tense_case_and_spacing_survive(wordnet, text, expected):
    assert [row.text for row in draw_antonyms(text)[0]] == [expected]


@pytest.mark.parametrize(
    "text",
    [
        "Grade 3 neutropenia.",
        "I found out today.",
        "They suffer from gout.",
        "It depends on the dose.",
        "She fell on the ice.",
        "It appears to be benign.",
        "Pain fell from 9 to 2.",
        "Get tested.",
        "",
        "β",
    ],
)
def test_no_fitting_antonym_gives_no_row_and_a_counted_skip(wordnet, text):
    rows, counts = draw_antonyms(text)
    assert rows == [] and sum(counts.skipped.values()) == 1


@pytest.mark.slow
def test_missing_wordnet_says_how_to_get_it(tmp_path):
    (tmp_path / "rows.csv").write_text("text\nIt rises.\n")
    options = ["--method", "verb_antonym", "--count", 1, "--output", tmp_path / "out.jsonl"]
    result = run_medaug("augment", tmp_path / "rows.csv", *options, env={"NLTK_DATA": "", "HOME": str(tmp_path)})
    if result.returncode == 0:
        pytest.skip("WordNet is installed for the whole machine")
    assert "python -m nltk.downloader wordnet" in result.stderr
