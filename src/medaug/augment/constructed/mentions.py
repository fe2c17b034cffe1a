"""Statement pairs about what a report names: its adverse events, its drugs and its cohorts."""

from collections.abc import Iterator, Sequence
from random import Random

from medaug.augment.constructed.reports import (
    TOTAL_EVENT_NAME,
    StatementPair,
    Trial,
    fill_by_truth,
    fill_template,
    parse_events,
)
from medaug.text.drugs import find_drug_names

_EVENT_TEMPLATES = (
    ("there @ of {event} in {cohort}", "was at least one case", "were no cases"),
    ("{event} @ in {cohort}", "was recorded", "was not recorded"),
    ("@ in {cohort} suffered {event}", "at least 1 patient", "no patient"),
)
_DRUG_TEMPLATES = (
    ("{trial} @ {drug}", "mentions", "does not mention"),
    ("{drug} @ in the description of {trial}", "appears", "does not appear"),
)
_STEM_LENGTH = 4


def _draw_absent_name(names: Sequence[str], text: str, rng: Random) -> list[str]:
    """Return a list of one random name, or an empty list if `text` may have that name in some spelling."""
    name, lowered = rng.choice(names), text.lower().replace("ae", "e")
    return [] if any(word[:_STEM_LENGTH] in lowered for word in name.replace("ae", "e").split()) else [name]


def generate_event_pairs(trials: Sequence[Trial], vocabulary: Sequence[str], rng: Random) -> Iterator[StatementPair]:
    """`vocabulary` holds the events of all training reports."""
    cohort = rng.choice(rng.choice(trials).cohorts)
    cases = {event.name: event.cases for event in parse_events(cohort.text) if event.name != TOTAL_EVENT_NAME}
    if not cases:
        return
    recorded = [name for name in cases if cases[name]]
    unrecorded = [name for name in cases if not cases[name]] + _draw_absent_name(vocabulary, cohort.text, rng)
    if names := rng.choice([recorded, unrecorded]):
        event, (template, affirmative, negative) = rng.choice(names), rng.choice(_EVENT_TEMPLATES)
        yield fill_by_truth(template.format(event=event, cohort=cohort.name), affirmative, negative, event in recorded)
    ranked = sorted(cases, key=cases.__getitem__, reverse=True)
    if len(recorded) > 1 and cases[ranked[0]] > cases[ranked[1]]:
        yield fill_template(f"the most common adverse event in {cohort.name} was @", ranked[0], rng.choice(ranked[1:]))
    first, second = rng.choice(ranked), rng.choice(ranked)
    if cases[first] != cases[second]:
        template = f"{first} was @ common than {second} in {cohort.name}"
        yield fill_by_truth(template, "more", "less", cases[first] > cases[second])


def generate_drug_pairs(trials: Sequence[Trial], vocabulary: Sequence[str], rng: Random) -> Iterator[StatementPair]:
    """`vocabulary` holds the drugs of all training reports."""
    trial = rng.choice(trials)
    trial_drugs = sorted(find_drug_names(trial.text))
    other_drugs = sorted({drug for other in trials for drug in find_drug_names(other.text)} - set(trial_drugs))
    if not trial_drugs:
        return
    if names := rng.choice([trial_drugs, _draw_absent_name(other_drugs or vocabulary, trial.text, rng)]):
        drug, (template, affirmative, negative) = rng.choice(names), rng.choice(_DRUG_TEMPLATES)
        yield fill_by_truth(template.format(drug=drug, trial=trial.name), affirmative, negative, drug in trial_drugs)
    if len(trials) != 2:
        return
    first, second = trials
    other = second if trial == first else first
    if exclusive_drugs := [drug for drug in trial_drugs if _draw_absent_name([drug], other.text, rng)]:
        template = f"{rng.choice(exclusive_drugs)} is named in {trial.name} @ {other.name}"
        yield fill_template(template, "but not in", "and also in")
    if common_drugs := sorted(find_drug_names(first.text) & find_drug_names(second.text)):
        template = f"{rng.choice(common_drugs)} is named in {first.name} @ {second.name}"
        yield fill_template(template, "and also in", "but not in")
