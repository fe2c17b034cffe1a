"""Statement pairs about numbers: their value, a bound on them, and how they compare."""

import re
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from medaug.augment.constructed.reports import (
    TOTAL_EVENT_NAME,
    Cohort,
    StatementPair,
    Trial,
    fill_by_truth,
    fill_template,
    parse_events,
)
from medaug.text.numbers import find_numbers


class Templates(NamedTuple):
    stating: tuple[str, ...]
    comparing: tuple[str, ...]
    more: str = "higher"
    less: str = "lower"


_COUNT = Templates(
    ("@ patients in {cohort} had {subject}", "there were @ cases of {subject} in {cohort}"),
    (
        "there were @ cases of {subject} in {cohort} than in {other}",
        "{cohort} had @ patients with {subject} than {other}",
    ),
    "more",
    "fewer",
)
_PERCENTAGE = Templates(
    ("@% of the patients in {cohort} suffered {subject}", "in {cohort}, {subject} affected @% of participants"),
    ("a @ percentage of patients had {subject} in {cohort} than in {other}",),
)
_SIZE = Templates(
    ("@ participants were analysed in {cohort}", "{cohort} had @ patients"),
    ("there were @ participants in {cohort} than in {other}",),
    "more",
    "fewer",
)
_OUTCOME = Templates(
    ("in {cohort}, the {subject} was @ {unit}", "{cohort} reported a {subject} of @ {unit}"),
    ("{cohort} had a @ {subject} than {other}", "the {subject} was @ in {cohort} than in {other}"),
)
_DOSE = Templates(
    ("{cohort} receives a dose of @ mg", "patients in {cohort} are given @ mg"),
    ("{cohort} receives a @ dose than {other}",),
)

_ANALYSED = re.compile(r"^Overall Number of Participants Analyzed: (\d+)$", re.MULTILINE)
_MEASURE = re.compile(r"^Outcome Measurement:\n([\w ()-]{3,70})$", re.MULTILINE)
_RESULT = re.compile(r"^Unit of Measure: ([A-Za-z ]+?)  (\d+(?:\.\d+)?)(?![\w.:])", re.MULTILINE)
_FACTORS = (0.2, 0.4, 0.6, 0.8, 1.25, 1.6, 2.5, 5)


class Figure(NamedTuple):
    cohort: str
    templates: Templates
    value: float
    subject: str = ""
    unit: str = ""

    def format_template(self, choices: Sequence[str], rng: Random, other: str = "") -> str:
        return rng.choice(choices).format(cohort=self.cohort, subject=self.subject, unit=self.unit, other=other)


def _parse_cohort_figures(trial: Trial, cohort: Cohort) -> Iterator[Figure]:
    for name, cases, patients in parse_events(cohort.text):
        if cases or name == TOTAL_EVENT_NAME:  # most cells are 0, and `mentions` has those
            yield Figure(cohort.name, _COUNT, cases, name)
            yield Figure(cohort.name, _PERCENTAGE, round(100 * cases / patients, 2), name)
    if size := _ANALYSED.search(cohort.text):
        yield Figure(cohort.name, _SIZE, int(size[1]))
    if (measure := _MEASURE.search(trial.text)) and (result := _RESULT.search(cohort.text)):
        yield Figure(cohort.name, _OUTCOME, float(result[2]), measure[1], result[1].lower())
    doses = {number.value for number in find_numbers(cohort.text) if number.unit == "mg"}
    if len(doses) == 1 and "mg/" not in cohort.text and "Criteria" not in trial.text.title():
        yield Figure(cohort.name, _DOSE, doses.pop())


def parse_figures(trials: Sequence[Trial]) -> list[Figure]:
    return [figure for trial in trials for cohort in trial.cohorts for figure in _parse_cohort_figures(trial, cohort)]


def _format_number(value: float) -> str:
    return f"{value:.2f}".rstrip("0").rstrip(".")


def _draw_nearby_value(value: float, rng: Random, digits: int) -> float:
    return round((value or 2) * rng.choice(_FACTORS), digits)


def _generate_comparison_pairs(figure: Figure, counterpart: Figure, rng: Random) -> Iterator[StatementPair]:
    templates, is_greater = figure.templates, figure.value > counterpart.value
    template = figure.format_template(templates.comparing, rng, counterpart.cohort)
    yield fill_by_truth(template, templates.more, templates.less, is_greater)
    if templates.more == "more":  # only counts have a difference that can be stated
        difference = abs(figure.value - counterpart.value)
        wrong_difference = _draw_nearby_value(difference, rng, 0)
        if wrong_difference not in (0, difference):
            template = template.replace("@", f"@ {templates.more if is_greater else templates.less}")
            yield fill_template(template, _format_number(difference), _format_number(wrong_difference))


def generate_figure_pairs(figures: Sequence[Figure], rng: Random) -> Iterator[StatementPair]:
    if not figures:
        return
    figure = rng.choice(figures)
    templates, value = figure.templates, figure.value
    comparable = [other for other in figures if other.templates == templates and other.value != value]
    # A wrong figure that occurs elsewhere in the report cannot be rejected by string matching.
    if comparable and rng.random() < 0.5:
        wrong_value = rng.choice(comparable).value
    else:
        wrong_value = _draw_nearby_value(value, rng, 2 if value % 1 else 0)
    if wrong_value != value:
        template = figure.format_template(templates.stating, rng)
        yield fill_template(template, _format_number(value), _format_number(wrong_value))
    bound = _draw_nearby_value(value, rng, 0)
    if bound and bound != value and not (templates is _PERCENTAGE and bound >= 100):
        above, below = rng.choice([("more than", "less than"), ("over", "under"), ("at least", "at most")])
        template = figure.format_template(templates.stating, rng).replace("@", f"@ {_format_number(bound)}")
        yield fill_by_truth(template, above, below, value > bound)
    if counterparts := [other for other in comparable if (other.subject, other.unit) == (figure.subject, figure.unit)]:
        yield from _generate_comparison_pairs(figure, rng.choice(counterparts), rng)
