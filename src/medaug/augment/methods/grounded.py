"""Statements built from the training premises: counts, percentages, doses, comparisons and eligibility."""

from functools import cache
from itertools import chain
from random import Random

from medaug.artifacts.validation_contexts import ValidationContexts
from medaug.augment.constructed.criteria import generate_criteria_pairs, parse_criteria
from medaug.augment.constructed.figures import generate_figure_pairs, parse_figures
from medaug.augment.constructed.mentions import generate_drug_pairs, generate_event_pairs
from medaug.augment.constructed.reports import TOTAL_EVENT_NAME, parse_events, parse_trials
from medaug.augment.registry import Corpus, Draw, Prepare, Skip, Variant, augmenter
from medaug.core.records import Edit, Record
from medaug.text.drugs import find_drug_names

_MAX_ATTEMPTS = 10


@augmenter(
    "grounded",
    kinds=("pairs",),
    label="True by construction, and each true statement is paired with a false one.",
    requires=(ValidationContexts,),
)
def build_grounded_augmenter(corpus: Corpus) -> Prepare:
    entailment, contradiction = corpus.get_opposite_labels("grounded")
    premises, parse_cached = sorted({record.context or "" for record in corpus.records}), cache(parse_trials)
    validation_premises = chain.from_iterable(corpus.get_artifacts(ValidationContexts))
    validation_trials = {trial.text for premise in validation_premises for trial in parse_trials(premise)}
    drugs = [drug for premise in premises for drug in sorted(find_drug_names(premise))]
    cohorts = (cohort for premise in premises for trial in parse_cached(premise) for cohort in trial.cohorts)
    events = [event.name for cohort in cohorts for event in parse_events(cohort.text) if event.name != TOTAL_EVENT_NAME]

    def prepare_record(record: Record) -> Draw:
        trials = parse_cached(record.context or "")
        if any(trial.text in validation_trials for trial in trials):
            raise Skip("a report that is also scored on")
        figures, criteria = parse_figures(trials), list(map(parse_criteria, trials))
        pending: list[tuple[str, str]] = []

        def draw_variant(rng: Random) -> Variant:
            for _ in range(_MAX_ATTEMPTS):
                if pending:
                    text, label = pending.pop()
                    return Variant([Edit(0, len(record.text), f"{text[0].upper()}{text[1:]}.")], label)
                pairs = [
                    *generate_figure_pairs(figures, rng),
                    *generate_event_pairs(trials, events, rng),
                    *generate_drug_pairs(trials, drugs, rng),
                    *generate_criteria_pairs(rng.choice(criteria), rng),
                ]
                if pairs:
                    pending.extend(zip(rng.choice(pairs), (entailment, contradiction), strict=True))
                    rng.shuffle(pending)
            raise Skip("no figure, event, drug or criterion to state")

        return draw_variant

    return prepare_record
