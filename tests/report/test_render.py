import csv

from medaug.report.render import Section, render_latex, render_markdown, write_table

SECTION = Section("t", [{"a|b": "<b>50% & $x_1$</b>\n*", "f1_claim": "1 ± 2"}], ["[x](y) \\input{z}"])


def test_markdown_is_escaped():
    text = render_markdown([SECTION])
    assert r"a\|b" in text and r"\<b\>50% \& $x_1$\</b\> \*" in text and r"[x\](y) \\input{z}" in text


def test_latex_is_escaped():
    text = render_latex([SECTION])
    assert r"50\% \& \$x\_1\$" in text and r"\textbackslash{}input\{z\}" in text and r"1 $\pm$ 2" in text


def test_csv_holds_numbers_and_no_formulas(table_paths):
    write_table(table_paths, [SECTION], [{"=x": "@SUM(1)", "gap": -1.23456, "low": None}], {})
    rows = list(csv.reader(table_paths["csv"].read_text().splitlines()))
    assert rows == [["'=x", "gap", "low"], ["'@SUM(1)", "-1.235", ""]]
