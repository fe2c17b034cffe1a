import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT

from medaug.augment.standalone import augment_records
from medaug.core.records import Record, Span
from medaug.formats.reading import read_file


def draw_restatements(text):
    return {row.text for row in augment_records([Record("1", text, label="a")], "restate", per_example=9)[0]}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("About 30% of them fell.", {"About 0.3 of them fell.", "About 30 in 100 of them fell."}),
        ("It took 2 weeks.", {"It took 14 days."}),
        ("She had 2.5 mg daily.", {"She had 2500 mcg daily."}),
        ("3 patients left.", {"Three patients left."}),
        ("Only two cases.", {"Only 2 cases."}),
        ("The rash cleared in 2 weeks.", {"The rash cleared in 14 days."}),
        ("The rash cleared in two weeks (p<0.05).", {"The rash cleared in 14 days (p<0.05)."}),
        ("Grade 3, for 2 weeks in 2010.", {"Grade 3, for 14 days in 2010."}),
        ("The nodule is 5 mm.", {"The nodule is 0.5 cm."}),
        ("She took 0.07 g .", {"She took 70 mg ."}),
        ("Give 2.5 mg/kg for 2-3 weeks to cohort 2 patients.", set()),
    ],
)
def test_restatements(text, expected):
    assert draw_restatements(text) == expected


@given(st.integers(1, 500))
def test_a_conversion_can_be_converted_back(weeks):
    (days,) = draw_restatements(f"For {weeks} weeks.")
    assert days == f"For {7 * weeks} days." and f"For {weeks} week{'s' * (weeks > 1)}." in draw_restatements(days)


def test_spans_move():
    record = Record("1", "After 1 year, rash.", spans=(Span(14, 18, "sign"),))
    (row,), _ = augment_records([record], "restate", count=1)
    assert row.text == "After 12 months, rash." and row.spans == (Span(17, 21, "sign"),)


@pytest.mark.parametrize("file_name", ["quantities.csv", "dimensions.csv"])
def test_only_the_plain_quantity_of_a_file_is_restated(file_name):
    records = read_file(ROOT / "tests/inputs/edits" / file_name).records
    rows, counts = augment_records(records, "restate", per_example=4)
    assert [row.text for row in rows] == (["The rash cleared in 14 days."] if file_name == "quantities.csv" else [])
    assert sum(counts.skipped.values()) == len(records) - len(rows)


UNSAFE_QUANTITIES = {
    "case": "5 mM glucose|5 mm glucose|an 18 G needle|2 Gy|5 Mg|5 MG|3 cM|5 ML",
    "other_g": "centrifuged at 300 g|300 g for 10 min|an 18 g needle|300 x g",
    "compound_unit": "a wide 120 mm Hg|a wide 120 mmHg|5 cm H2O|5 cm of water|4 cm2|4 cm²|4 cm^2|4 cm 2"
    "|4 cm(2)|4 cm squared|5 mg/kg|5 mg / kg|5 mg kg-1|5 mg·kg|5 mg.kg|5 mg . kg|5 mg%|25 kg m-2",
    "range": "2-3 years|2 - 3 years|2\u20143 years|2\u22123 years|2\u20113 years|2~3 years|2 to 3 years"
    "|2 through 3 years|between 2 and 3 years|two or three years|2 up to 3 years"
    "|2 to about 3 years|2 weeks to 3 weeks|2- to 3 years"
    "|20 to 30% of them|20%-30% of them|from 2 in men to 3 years in women|2...3 years",
    "deviation": "4 ± 2 days|4 +/- 2 days|4 + / - 2 days|4 days ± 2|4 plus or minus 2 days|4 (2) days|4 (SD 2) days"
    "|4 days (SD 2)|4 days (range, 2-9)|4 days [2-9]|4 days, IQR 2 to 9|4 days (95% CI 2 to 9 days)|4 days; SD 2",
    "list": "1, 2 and 4 weeks|1, 2, or 4 weeks|5 vs 7 days|5 vs. 7 days|7 days versus 5|5/10 mg|5:10 mg"
    "|4 days in one arm and 6 in the other|4 days compared with 6|5 (n=3) and 10 mg",
    "dimension": "2 x 3 cm|2x3 cm|2 \u00d7 3 cm|4 by 5 cm|2 cm x 3 cm|2 cm by 3|2*3 cm|2 X 3 X 4 cm",
    "decimal": "0·5 mg|0,5 mg|2 . 5 mg|2 , 5 mg|.5 mg|0\u20225 mg|two point five days",
    "thousands": "1,500 mg|1.500 mg|10 500 mg|10\u202f500 mg|1'500 mg|1 , 500 mg|twenty two days|twenty-two days",
    "fraction": "1/2 hours|1 1/2 years|1½ years|2 and a half years|2 years and a half|1 hour 30 minutes",
    "sign": "-5 kg|\u22125 kg|+ 5 kg|minus 5 kg",
    "exponent": "10^3 mg|1e3 mg|1e-3 g|2 x 10 -3 g|10(3) mg",
    "age": "40 years old|a 40-year-old|aged 40 years|40 years of age|18 years or older|32 weeks gestation",
    "ordinal": "the 2nd day|week 2 days later|type 2 cases|CKD 3 patients|HIV - 1 patients",
    "not_a_duration": "7 days a week|24 hours per day|a 2 week course|at 0800 hours|at 1400 hours|one day",
    "marker": "<< 5 mg tablets >>|[**2 weeks**]",
}


@pytest.mark.parametrize("kind", UNSAFE_QUANTITIES)
def test_part_of_a_larger_expression_is_not_restated(kind):
    texts = [f"We noted {quantity}." for quantity in UNSAFE_QUANTITIES[kind].split("|")]
    assert [restatement for text in texts for restatement in draw_restatements(text)] == []


@given(st.integers(1, 999), st.integers(1, 999), st.text("-–~/x*±+.,:·() ", min_size=1, max_size=3))
def test_the_second_of_two_joined_numbers_is_never_converted_alone(first, second, separator):
    assert separator == "." or not draw_restatements(f"It took {first}{separator}{second} weeks.")
