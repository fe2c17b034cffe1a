"""What a table compares, and how it is presented. Planning imports this module, so it does not import pandas."""

from pathlib import Path
from typing import NamedTuple

from medaug.core.settings import Settings

BASELINE_METHOD = "none"


class AugmentedPart(NamedTuple):
    """One file of augmented rows that a configuration trains on."""

    method: str
    amount: str


class Configuration(Settings):
    """One row of a table."""

    model: str
    method: str
    amount: str
    seeds: tuple[int, ...]
    parts: tuple[AugmentedPart, ...] = ()
    trivial: bool = False
    size: int | None = None  # of a subsampled training split, for the learning curve

    @property
    def name(self) -> str:
        return f"{self.model}/{self.method}/{self.amount}" + (f"/size{self.size}" if self.size else "")


class Grid(Settings):
    """The runs of a table, and the score on which they are compared."""

    name: str
    dataset: str
    configurations: tuple[Configuration, ...]
    metric: str
    fold_count: int = 0
    repeated: bool = False  # each seed has folds of its own, and the delivered model trains on all rows
    reference: str | None = None

    @property
    def default_configuration(self) -> Configuration:
        """The recipe that is delivered unless the data gives evidence for another."""
        return next(row for row in self.configurations if not row.trivial)

    def find_reference(self, configuration: Configuration) -> Configuration | None:
        reference = self.find_configuration(self.reference or configuration.model)
        return None if configuration.trivial or configuration == reference else reference

    @property
    def selection_split(self) -> str:
        """The split that chooses the best model. Out-of-fold predictions cover far more rows than dev."""
        return "validation" if self.fold_count else "dev"

    def get_configuration(self, name: str) -> Configuration:
        return next(configuration for configuration in self.configurations if configuration.name == name)

    def find_configuration(
        self, model: str, method: str = BASELINE_METHOD, amount: str | None = None
    ) -> Configuration | None:
        matches = (row for row in self.configurations if (row.model, row.method) == (model, method))
        return next((row for row in matches if amount in (None, row.amount)), None)


class TableLayout(Grid):
    """A grid with all that decides its presentation."""

    scorer: str
    splits: tuple[str, ...]
    columns: tuple[str, ...] = ()
    curve: tuple[Configuration, ...] = ()
    useful_gain: float = 3
    has_rounds: bool = False
    caption: str = ""
    balance: bool = False
    paper: dict[str, dict[str, float]] = {}  # noqa: RUF012  # a paper's points, by configuration and metric
    stopped_on_validation: bool = False
    tuning_metric: str | None = None  # what early stopping and bias tuning maximised, if any model uses them
    equal_updates: dict[str, bool] = {}  # noqa: RUF012  # for each model with a schedule that trains on added rows

    def is_used_for_selection(self, split: str) -> bool:
        """Whether the best model is chosen on `split`. With `stop_on: validation`, dev is a copy of validation."""
        return split == self.selection_split or (split == "validation" and self.stopped_on_validation)


class RunFiles(NamedTuple):
    """The files behind one seed's results on one split."""

    split: str
    configuration: Configuration
    seed: int
    metrics: list[Path]  # one for each fold of a repeat
    augmentation_counts: list[Path]
