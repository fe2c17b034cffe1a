"""The interface of a model kind, and the inputs that it trains on."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Protocol

from pydantic import BeforeValidator, Field, SerializeAsAny, ValidationError, model_validator

from medaug.core.errors import InputError
from medaug.core.records import Record
from medaug.core.registry import Registry
from medaug.core.settings import OPERATIONAL, Settings
from medaug.tasks.predictions import Probabilities
from medaug.tasks.task import Task

type Feature = Literal["class_weights", "adversarial", "first_stage", "second_head"]


class Objective(Settings):
    """What a method changes about the loss."""

    class_weights: bool = False
    """Weight each class by the inverse of its frequency."""
    adversarial: float = Field(default=0.0, ge=0)
    """BAT's ε: the norm of the adversarial perturbation of the embeddings. 0 disables BAT."""
    question_weight: float = Field(default=0.5, ge=0)
    """For `nqa`: the weight of the second head's loss."""


@dataclass(frozen=True)
class TrainingInputs:
    """Everything that a model may learn from."""

    task: Task
    examples: Sequence[Record]  # the training split's, then the added rows
    dev: Sequence[Record]  # records, not examples: they are scored as a table scores them
    objective: Objective
    seed: int
    questions: Sequence[Record] = ()  # for the second head
    first_stage: Sequence[Record] = ()  # trained on at most once, before the examples
    scratch: Path | None = None  # this run's directory for snapshots
    cache: Path | None = None  # shared between cells; it never changes a result
    metric: str | None = None  # the score for early stopping and bias tuning; None is the scorer's default
    equal_updates: bool = True  # if false, added rows lengthen each epoch
    added_count: int = 0  # how many of the last examples a method added

    @property
    def original_examples(self) -> Sequence[Record]:
        """The examples that the method `none` trains on."""
        return self.examples[: len(self.examples) - self.added_count]


def create_training_inputs(
    task: Task,
    train: Sequence[Record],
    dev: Sequence[Record],
    added_rows: Sequence[Record],
    first_stage_rows: Sequence[Record],
    objective: Objective,
    seed: int,
    metric: str | None = None,
) -> TrainingInputs:
    """`train` and `dev` are records. The other rows are augmented examples; those with choices are questions."""
    added_examples = [row for row in added_rows if not row.choices]
    return TrainingInputs(
        task,
        [*task.create_examples(train), *added_examples],
        dev,
        objective,
        seed,
        questions=[row for row in (*added_rows, *first_stage_rows) if row.choices],
        first_stage=[row for row in first_stage_rows if not row.choices],
        metric=metric,
        added_count=len(added_examples),
    )


class Classifier(Protocol):
    def predict_probabilities(self, examples: Sequence[Record]) -> Probabilities:
        """Return a row for each unit of each example, in order, and a column for each of the task's targets."""


@dataclass(frozen=True)
class ModelRequirements:
    """What the workflow must know of a model in order to plan its jobs."""

    checkpoints: tuple[str, ...] = ()  # fetched before training
    members: tuple[str, ...] = ()  # names of the models that it is assembled from
    copies: int = 1  # seeds of each member
    features: frozenset[Feature] = frozenset()  # the training features that it supports
    uses_gpu: bool = False
    selects_on_dev: bool = False  # whether a score on dev is biased by selection
    code_modules: tuple[str, ...] = ()  # modules whose source decides its results


class ModelKind(Settings):
    """Settings of every model. Of these, only a change of `tune_bias` reruns jobs."""

    name: ClassVar[str]

    kind: str = ""
    """The name of the model kind."""
    tune_bias: bool = False
    """After training, shift the classes' odds to maximize the table's score on dev. A tagger shifts only O."""
    threads: Annotated[int, OPERATIONAL] = Field(default=1, gt=0)
    """Cores for one job. Several single-threaded jobs use a CPU better than one multi-threaded job."""
    memory_mb: Annotated[int, OPERATIONAL] = Field(default=5000, gt=0)
    """Memory for a job's first attempt. Each retry adds this amount."""
    minutes: Annotated[int, OPERATIONAL] = Field(default=120, gt=0)
    """Time limit of a training job's first attempt, which a cluster enforces."""

    @model_validator(mode="before")
    @classmethod
    def _set_kind(cls, values: Any) -> Any:
        return values | {"kind": cls.name} if isinstance(values, dict) else values

    def get_requirements(self) -> ModelRequirements:
        return ModelRequirements(selects_on_dev=self.tune_bias, code_modules=(type(self).__module__,))

    @abstractmethod
    def fit_model(self, inputs: TrainingInputs, directory: Path) -> int | None:
        """Train, and write the weights into `directory`. A kind that counts gradient updates returns their number."""

    @abstractmethod
    def load_model(self, task: Task, directory: Path) -> Classifier:
        """Open what `fit_model` wrote, in this or any earlier release."""


MODEL_KINDS = Registry[type[ModelKind]]("model kind", "medaug.models.kinds")


def _validate_by_kind(values: Any) -> ModelKind:
    if isinstance(values, ModelKind):
        return values
    if not isinstance(values, dict) or "kind" not in values:
        raise ValueError(f"expected a mapping whose 'kind' is one of {', '.join(MODEL_KINDS.list_names())}")
    try:
        kind = MODEL_KINDS.get(str(values["kind"]))
    except InputError as error:
        raise ValueError(str(error)) from None  # pydantic adds the location to a ValueError
    return kind.model_validate(values)


ModelSettings = Annotated[SerializeAsAny[ModelKind], BeforeValidator(_validate_by_kind)]


def parse_model_settings(values: dict[str, Any]) -> ModelKind:
    try:
        return _validate_by_kind(values)
    except ValidationError as error:
        first_error = error.errors()[0]
        location = ".".join(["model settings", *map(str, first_error["loc"])])
        raise InputError(f"{location}: {first_error['msg'].removeprefix('Value error, ')}") from None
    except ValueError as error:
        raise InputError(f"model settings: {error}") from None
