import pytest

from medaug.text.quantities import find_quantities


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("IL-6 fell by 80% after 2.5 mg/kg (p<0.05).", {"80%": "percent", "2.5 mg/kg": "milligrams"}),
        ("type 2 diabetes for 3-4 years, B12, 7 mg/dl", {"3-4 years": "period"}),
        ("for 3 to 14 days, or 2 hours", {"3 to 14 days": "period", "2 hours": "short_duration"}),
        ("I am 40 years old", {"40 years old": "age"}),
        ("for 2\u20143 years", {"2\u20143 years": "period"}),
        *((text, {}) for text in ("18 G needle", "4 ± 2 days", "0·5 mg", "2 . 5 mg", "1, 2 or 4 weeks", "95% CI")),
    ],
)
def test_quantities(text, expected):
    assert {text[span.start : span.end]: span.label for span in find_quantities(text)} == expected
