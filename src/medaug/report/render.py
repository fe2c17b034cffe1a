"""Write one table as Markdown, CSV and LaTeX, escaping its text for each format."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from tabulate import tabulate

from medaug.core.files import write_json, write_text
from medaug.formats.csv_output import format_csv

_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "±": r"$\pm$"}
_LATEX |= {"Δ": r"$\Delta$", "<": "$<$", ">": "$>$", "|": "$|$", "[": "{[}"} | {mark: f"\\{mark}" for mark in "&%$#_{}"}


@dataclass(frozen=True)
class Highlighted:
    """Text segments. Those at odd indices are bold."""

    segments: tuple[str, ...]


type TableCell = str | Highlighted


@dataclass(frozen=True)
class Section:
    """A formatted table. Each row maps headings to cells."""

    title: str
    rows: Sequence[Mapping[str, TableCell]]
    notes: Sequence[str]

    @property
    def header(self) -> list[str]:
        return list(dict.fromkeys(heading for row in self.rows for heading in row))


def bracket_until_unique(label: str, reserved: Collection[str], templates: Sequence[str] = ("{}",)) -> str:
    """Wrap `label` in brackets until no column name that `templates` make of it is in `reserved`."""
    while any(template.format(label) in reserved for template in templates):
        label = f"[{label}]"
    return label


def _escape_markdown(text: str) -> str:
    text = re.sub(r"[\\`*|<>&]|(?<![^\W_])_|_(?![^\W_])|\](?=\()", r"\\\g<0>", text)
    return re.sub(r"\s+", " ", text)


def _escape_latex(text: str) -> str:
    return re.sub(r"\s+", " ", "".join(_LATEX.get(character, character) for character in text))


def _render_body(section: Section, escape: Callable[[str], str], bold_template: str, table_format: str) -> str:
    def render_cell(cell: TableCell) -> str:
        segments = [escape(segment) for segment in ((cell,) if isinstance(cell, str) else cell.segments)]
        # Markdown allows no whitespace directly inside the bold markers.
        segments[1::2] = [
            re.sub(r"\S(?:.*\S)?", lambda match: bold_template.format(match[0]), segment) for segment in segments[1::2]
        ]
        return "".join(segments)

    header = section.header
    cells = [[render_cell(row.get(heading, "")) for heading in header] for row in section.rows]
    return tabulate(cells, list(map(escape, header)), table_format, disable_numparse=True)


def render_markdown(sections: Sequence[Section], footer: str = "") -> str:
    blocks = []
    for section in sections:
        body = _render_body(section, _escape_markdown, "**{}**", "github")
        notes = "\n".join(f"- {_escape_markdown(note)}" for note in section.notes if note)
        blocks += [f"## {_escape_markdown(section.title)}", body, notes]
    return "\n\n".join(filter(None, [*blocks, _escape_markdown(footer)])) + "\n"


def render_latex(sections: Sequence[Section], footer: str = "") -> str:
    """`footer` ends every caption, since each table floats on its own."""
    lines = []
    for section in sections:
        caption = _escape_latex(" ".join(filter(None, [f"{section.title}.", *section.notes, footer])))
        body = _render_body(section, _escape_latex, r"\textbf{{{}}}", "latex_raw")
        lines += [r"\begin{table*}", r"\centering\small", body, rf"\caption{{{caption}}}", r"\end{table*}"]
    return "\n".join(lines) + "\n"


def write_table(
    paths: Mapping[str, Path],
    sections: Sequence[Section],
    rows: Sequence[Mapping[str, object]],
    settings: Mapping[str, object],
) -> None:
    """`paths` are by suffix: `sections` go to md and tex, `rows` to csv, and `settings` to settings.json."""
    package_version = version("medaug")
    footer = f"Made with medaug {package_version}."
    write_text(paths["md"], render_markdown(sections, footer))
    write_text(paths["tex"], render_latex(sections, footer))
    write_text(paths["csv"], format_csv(rows))
    provenance = {"command": f"snakemake {paths['md']} --cores all", "medaug_version": package_version}
    write_json(paths["settings.json"], {**provenance, **settings})
