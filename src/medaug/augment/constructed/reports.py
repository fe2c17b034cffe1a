"""The trials and cohorts of a premise that is laid out as on ClinicalTrials.gov."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_TRIAL = re.compile(r"^(\w+ trial):[ \t]*$", re.MULTILINE | re.IGNORECASE)
_COHORT = re.compile(r"^(?:adverse events|results|intervention|cohort|arm) (\d):[ \t]*$", re.MULTILINE | re.IGNORECASE)
_EVENT = re.compile(r"^([A-Za-z][A-Za-z ,/-]*?)[ :*]+(\d+)/([1-9]\d*) \(", re.MULTILINE)
TOTAL_EVENT_NAME = "adverse events"


class Cohort(NamedTuple):
    name: str  # as a statement calls it
    text: str


class Trial(NamedTuple):
    name: str
    text: str
    cohorts: list[Cohort]


class Event(NamedTuple):
    name: str
    cases: int
    patients: int


class StatementPair(NamedTuple):
    true: str
    false: str


def fill_template(template: str, true_text: str, false_text: str) -> StatementPair:
    """`template` has `@` where the two statements differ."""
    return StatementPair(template.replace("@", true_text, 1), template.replace("@", false_text, 1))


def fill_by_truth(template: str, affirmative: str, negative: str, is_affirmative_true: bool) -> StatementPair:
    return (
        fill_template(template, affirmative, negative)
        if is_affirmative_true
        else fill_template(template, negative, affirmative)
    )


def _split_sections(heading: re.Pattern[str], text: str) -> Iterator[tuple[str, str]]:
    parts = heading.split(text)
    return zip(parts[1::2], map(str.strip, parts[2::2]), strict=True)


def parse_trials(premise: str) -> list[Trial]:
    """A premise without headings is one trial with one cohort."""
    trials = []
    for role, text in list(_split_sections(_TRIAL, premise)) or [("trial", premise.strip())]:
        name, sections = f"the {role.lower()}", dict(_split_sections(_COHORT, text))
        cohorts = [Cohort(f"cohort {number} of {name}", lines) for number, lines in sections.items()]
        trials.append(Trial(name, text, cohorts if len(cohorts) > 1 else [Cohort(name, text)]))
    return trials


def parse_events(text: str) -> list[Event]:
    """Parse lines such as `Nausea 3/20 (15.00%)`. An event that is listed twice is ambiguous, and is omitted."""
    events = [Event(name.lower(), int(cases), int(size)) for name, cases, size in _EVENT.findall(text)]
    names = [event.name for event in events]
    return [
        event._replace(name=TOTAL_EVENT_NAME) if event.name == "total" else event
        for event in events
        if names.count(event.name) == 1
    ]
