import pytest

from medaug.evaluate.comparison import Estimate
from medaug.report.comparison import Comparison
from medaug.report.findings import list_findings
from medaug.report.grid import Configuration, Grid


def create_comparison(method, gain, verdict, added=100, asked=100):
    configuration = Configuration(model="m", method=method, amount="n100", seeds=(1, 2, 3), parts=[(method, "n100")])
    return Comparison(configuration, asked, added, 50 + gain, 1, Estimate(gain / 100, 1e-6, 0, 1000, 3, 8), verdict)


def create_findings(**outcomes):
    baseline = Comparison(Configuration(model="m", method="none", amount="n0", seeds=(1, 2, 3)), 0, 0, 50, 1)
    comparisons = [baseline, *(create_comparison(method, *outcome) for method, outcome in outcomes.items())]
    grid = Grid(name="t", dataset="d", configurations=[row.configuration for row in comparisons], metric="f1")
    return list_findings(grid, comparisons)


def test_the_findings_name_gains_with_their_control_losses_and_noise():
    findings = create_findings(oversample=(0.5, "within noise"), aeda=(4, "better"), chat=(-3, "worse"))
    assert findings[0] == (
        "Helped: aeda, 100 rows: +4.0 points (+3.8 to +4.2). Plain repetition of as many rows gave +0.5."
    )
    assert findings[1].startswith("Hurt: chat, 100 rows: -3.0") and findings[2].startswith("Within noise: 1 of 3")


@pytest.mark.parametrize("verdict", ["better", "within noise"])
@pytest.mark.parametrize(("added", "asked", "expected"), [(57, 100, "57"), (299 / 3, 100, "99.7"), (200, 200, "200")])
def test_unequal_row_counts_are_both_stated(verdict, added, asked, expected):
    finding = create_findings(oversample=(0.5, "within noise"), aeda=(4, verdict, added, asked))[0]
    assert f"Plain repetition of 100 rows, against this method's {expected}, gave +0.5." in finding
    assert "as many" not in finding


def test_a_shortfall_is_stated():
    assert "aeda, 100 rows (57 of 100 rows added)" in create_findings(aeda=(4, "better", 57))[0]
