"""The config keys of the speed tables."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from medaug.core.settings import OPERATIONAL, Name, Settings
from medaug.study.methods import Amount

TABLES = ["speed", "speed_augment"]
GENSIM_ENVIRONMENT_FILE = Path(__file__).with_name("gensim.yaml")

Peer = Literal["trainer_default", "trainer_tuned", "trainer_small_passes", "trainer_same_recipe"]


class Benchmark(Settings):
    """One job of the speed table that times training or prediction alone."""

    dataset: str
    """A name from `datasets`, which supplies the rows."""
    model: str
    """A transformer from `models`. Both sides use its checkpoint, batch size and maximum length."""
    rows: int = Field(gt=0)
    """The number of rows on which both sides are timed. For training, it is rounded down to whole batches."""
    predict: bool = False
    """Time prediction on the validation split instead of training."""
    statements: int | None = Field(default=None, ge=4, multiple_of=2)
    """Augment each premise to this many statements."""
    peers: list[Peer] = Field(default=["trainer_tuned", "trainer_same_recipe"], min_length=1)
    """The configurations of the transformers Trainer that medaug is compared with."""
    seconds: float = Field(default=20, ge=0)
    """Each side repeats its pass over the rows until this much time has elapsed."""


class StudyBenchmark(Settings):
    """One job of the speed table that times a whole study, from file to table."""

    file: Annotated[str, OPERATIONAL]
    """A labelled file, relative to `data_dir`."""
    text: str | None = None
    """The column of the text, unless it has a standard name."""
    label: str | None = None
    """The column of the label, likewise."""
    context: str | None = None
    """The column of a pair's premise, likewise."""
    group: str | None = None
    """A column whose rows stay in one split."""
    train_rows: int = Field(gt=0)
    """The size of the sample of `file` that is trained on."""
    test_rows: int = Field(gt=0)
    """The size of the sample that is scored."""
    model: str
    """A transformer from `models`. Both sides use its checkpoint, batch size and learning rate schedule."""
    methods: list[str] = Field(default=["aeda"])
    """Augmenters that add rows. The grid also has `none`."""
    amounts: list[Amount] = Field(default=["x1"], min_length=1)
    """The amounts of each method."""
    seed_count: int = Field(default=1, gt=0)
    """The number of runs of each configuration."""
    peers: list[Peer] = Field(default=["trainer_tuned", "trainer_same_recipe"], min_length=1)
    """The configurations of the transformers Trainer that medaug is compared with."""


class StudySettings(Settings):
    speed: dict[Name, Benchmark] = Field(default={})
    """The jobs of `results/tables/speed.csv` that time training or prediction alone."""
    speed_studies: dict[Name, StudyBenchmark] = Field(default={})
    """The jobs of `results/tables/speed.csv` that time a whole study."""
    speed_augment_sizes: list[Annotated[int, Field(gt=0)]] = Field(default=[1000, 100000], min_length=1)
    """The number of sentences of `claims` in each job of `results/tables/speed_augment.csv`."""
    speed_augment_words: int = Field(default=2_324_849, gt=0)
    """The number of words in the file of random vectors on which `keyword` is timed. The default is BioWordVec's."""
