"""The record of the model that a study delivers. Planning reads it, so this module does not import pandas."""

import msgspec

CHOICE_FILE = "choice.json"


class Choice(msgspec.Struct):
    """Scores are in points. A mean is over the configuration's seeds, and a score is the chosen seed's."""

    configuration: str
    seed: int
    metric: str
    split: str  # the split that decided
    mean: float
    score: float
    dev_mean: float | None = None
    dev_score: float | None = None
    has_test_split: bool = False  # under `repeated`: whether the user gave rows to report on
