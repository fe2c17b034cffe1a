"""The scenarios, columns and notes of the table `error_rates`."""

import math
from pathlib import Path
from typing import NamedTuple

from medaug.evaluate.stopping import Design, plan_design
from medaug.report.render import Section

from .procedure import TARGET_POWER, Rates
from .real_data import HELD_OUT_COUNT, Population, measure_real_rates
from .simulation import GROUP_COUNT, ITEMS_PER_CLASS, NOISE_MODELS, TRUE_GAIN, Scenario

DEFAULT_DESIGN = plan_design(30, 3)  # ten minutes on two cores
TARGET_NOISE = "seeds and posts"
# By the rows of a draw: the real rows that give about 6 points. At 2,000, these are all that are left.
ADDED_ROW_COUNTS = {200: 130, 500: 450, 2000: 2950}
_HELD_OUT_DESIGNS = (Design(3, 1, 3, 0, 0), Design(7, 1, 3, 0, 0))
_OTHER_SCENARIOS = (
    *((plan_design(*budget), TARGET_NOISE) for budget in ((60, 3), (120, 3), (30, 7), (60, 7), (120, 7))),
    *((design, TARGET_NOISE) for design in _HELD_OUT_DESIGNS),
    (_HELD_OUT_DESIGNS[-1], "seeds"),
)
_OTHER_STUDY_FRACTION, _BISECTION_STUDY_FRACTION = 0.25, 0.15  # of `study_count`

# By CSV column: the heading and the format of a cell. Rates are in percent, and scores in points.
_COLUMNS = {
    "data": None,
    "design": ("Design", "{}"),
    "methods": ("Methods", "{}"),
    "runs": ("Runs", "{}"),
    "noise": ("Noise", "{}"),
    "rows": ("Rows", "{:,}"),
    "rows_per_group": ("Rows in a post", "{}"),
    "added_rows": ("Added", "{:,}"),
    "studies": ("Studies", "{:,}"),
    "true_gain": ("True gain", "{:.1f}"),
    "gain_found": ("Gain found", "{:.1f}%"),
    "false_better": ("False better", "{:.1f}%"),
    "oversampling_false_better": ("False better, oversampling", "{:.1f}%"),
    "oversampling_gain": ("True gain, oversampling", "{:+.1f}"),
    "bound_too_low": ("Bound too low", "{:.1f}%"),
    "null_bound": ("Bound without a gain", "{:.1f}"),
    "score_covered": ("Score covered", "{:.1f}%"),
    "smallest_gain": ("Smallest gain", "{:.1f}"),
}

type Row = dict[str, object]


class TablePart(NamedTuple):
    title: str
    rows: list[Row]
    notes: list[str]

    def format_section(self) -> Section:
        columns = {name: column for name, column in _COLUMNS.items() if column and name in self.rows[0]}
        rows = [{heading: cell.format(row[name]) for name, (heading, cell) in columns.items()} for row in self.rows]
        return Section(f"error_rates: {self.title}", rows, self.notes)


def _describe_design(design: Design) -> Row:
    if design.fold_count == 1:
        name = f"held out, {design.first_seed_count} seeds"
        run_count = (design.arm_count + 1) * design.first_seed_count
    else:
        name = f"{design.fold_count} folds, {design.first_seed_count}+{design.later_seed_count} repeats"
        run_count = design.run_count
    return {"design": name, "methods": design.arm_count, "runs": run_count}


def _scale_to_percent(rates: Rates | None = None, **fractions: float) -> Row:
    return {name: round(100 * value, 2) for name, value in ((rates._asdict() if rates else {}) | fractions).items()}


def measure_simulation(study_count: int) -> TablePart:
    scenarios = [(DEFAULT_DESIGN, noise, study_count) for noise in NOISE_MODELS]
    scenarios += [(*scenario, math.ceil(_OTHER_STUDY_FRACTION * study_count)) for scenario in _OTHER_SCENARIOS]
    rows: list[Row] = [
        {"data": "simulated", **_describe_design(design), "noise": noise, "studies": count}
        | _scale_to_percent(Scenario(design, NOISE_MODELS[noise]).measure_rates(count))
        for design, noise, count in scenarios
    ]
    notes = [
        f"A study has {GROUP_COUNT} posts of {2 * ITEMS_PER_CLASS} items. One method gains {TRUE_GAIN} on the logit "
        "scale; True gain is that in points of F1. Seed noise is drawn for each run.",
        f"The first {len(NOISE_MODELS)} rows have the default budget of 30 runs. The targets there: Gain found at "
        f"least {TARGET_POWER:.0%} under '{TARGET_NOISE}', and False better at most 5% under every noise.",
        "Repeats are those of every method, plus those of the methods that survive the first round. Runs include "
        "the learning curve and the delivered model.",
        "False better: a table in which no method has a gain calls any of them better. Bound without a gain: the "
        "median of the highest upper bound in such a table, in points.",
        "Bound too low: the table's highest upper bound is under the true gain, so that 'no useful gain' could be "
        "false. Score covered: the 95% interval of the expected score holds the delivered model's true score.",
        "A rate near 5% has a standard error of 0.7 points in 1,000 studies, 1.4 in 250, and 2.2 in 100.",
    ]
    return TablePart("verdicts on simulated studies", rows, notes)


def measure_smallest_gains(study_count: int) -> TablePart:
    rows: list[Row] = []
    count, noise = math.ceil(_BISECTION_STUDY_FRACTION * study_count), NOISE_MODELS[TARGET_NOISE]
    for group_size in (2 * ITEMS_PER_CLASS, 4):
        for row_count in ADDED_ROW_COUNTS:
            scenario = Scenario(
                DEFAULT_DESIGN, noise, group_count=row_count // group_size, items_per_class=group_size // 2
            )
            row: Row = {"data": "simulated", "rows": row_count, "rows_per_group": group_size, "studies": count}
            rows.append(row | _scale_to_percent(smallest_gain=scenario.find_smallest_gain(count)))
    notes = [
        f"The true gain, in points of F1, that the default budget finds {TARGET_POWER:.0%} of the time under "
        f"'{TARGET_NOISE}'. It is found by bisection, to within about a tenth of its value."
    ]
    return TablePart("the smallest gain that is found, on simulated studies", rows, notes)


def measure_real_data(path: Path, draw_count: int) -> TablePart:
    population, rows = Population.from_file(path), list[Row]()
    for row_count, added_count in ADDED_ROW_COUNTS.items():
        measured = measure_real_rates(population, DEFAULT_DESIGN, row_count, added_count, draw_count)
        row: Row = {"data": "health-advice", "rows": row_count, "added_rows": added_count, "studies": draw_count}
        rows.append(row | _scale_to_percent(**measured._asdict()))
    notes = [
        f"Each study draws whole abstracts from the {len(population.records):,} sentences of health-advice, and runs "
        "the default budget on medaug's folds. Transformers are too slow for this, so the learner is a seeded linear "
        "model: five epochs of SGD on TF-IDF features.",
        "Gain found: one method adds real labelled rows from outside the draw, and two are the baseline under other "
        "seeds. False better: all three are.",
        "Oversampling: the reference and each method duplicate their own random half of the draw, the same in every "
        "repeat. They differ through the training sample, and their mean gain is 0.",
        f"True gains, and the score that the interval should cover, are measured on {HELD_OUT_COUNT:,} other rows for "
        "each draw. Score covered is lowered by that score's own sampling noise, and by the delivered model training "
        "on half as many rows again as a fold's.",
        f"Smallest gain is extrapolated: the gain found {TARGET_POWER:.0%} of the time by a method as noisy as the "
        "one that adds rows.",
        "Draws of 2,000 rows share a third of their rows, and so vary less than independent data sets would.",
    ]
    return TablePart("verdicts on real data", rows, notes)
