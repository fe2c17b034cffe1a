"""The coordinates of a result, and the path of every file that the workflow writes."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Self

RESULTS_DIRECTORY = Path("results")
NO_AMOUNT = "n0"
TABLE_SUFFIXES = ("md", "csv", "tex", "settings.json")

_CONFIGURATION = "{dataset}/{model}/{method}/{amount}"
_CELL = _CONFIGURATION + "/seed{seed}"
_PATTERNS = {
    "task": "data/{dataset}/task.json",
    "summary": "data/{dataset}/reading.json",
    "split": "data/{dataset}/{split}.jsonl",
    "checkpoint": "checkpoints/{checkpoint}.json",
    "augmented": "augmented/{dataset}/{method}/{amount}/seed{seed}.jsonl",
    "augmentation_counts": "augmented/{dataset}/{method}/{amount}/seed{seed}.yield.json",
    "model": f"models/{_CELL}",
    "predictions": f"predictions/{_CELL}/{{split}}.jsonl",
    "mean_predictions": f"predictions/{_CONFIGURATION}/mean/{{split}}.jsonl",
    "submission": f"submissions/{_CONFIGURATION}.{{suffix}}",
    "metrics": f"metrics/{_CELL}/{{split}}.json",
    "table": "tables/{table}.{suffix}",
    "report": "reports/{table}.html",
    "answer": "reports/{table}.json",
    "label_errors": "reports/{table}.label_errors.csv",
    "survivors": "rounds/{table}/round{round}.json",
    "choice": "rounds/{table}/choice.json",
    "report_examples": "reports/{table}.examples.html",
    "best": "best/{table}",
    "lengths_figure": "figures/{dataset}_lengths.{suffix}",
    "published": "published",
    "published_table": "published/tables/{table}.{suffix}",
    "published_predictions": "published/predictions/{dataset}/{name}.{suffix}",
    "cache": "cache",
    "model_cache": f"cache/models/{_CELL}",
    "llm_cache": "llm_cache",
    "log": "logs/{job}.log",
    "benchmark": "benchmarks/{job}.tsv",
    "ledger": ".ledger/{job}.json",
}


class _Wildcards(dict[str, object]):
    def __missing__(self, key: str) -> str:
        return f"{{{key}}}"


def get_pattern(file_type: str, /, **wildcards: object) -> str:
    """Return the path as a Snakemake pattern: a wildcard that is not given stays in braces."""
    return f"{RESULTS_DIRECTORY}/{_PATTERNS[file_type].format_map(_Wildcards(wildcards))}"


def get_path(file_type: str, /, **wildcards: object) -> Path:
    return RESULTS_DIRECTORY / _PATTERNS[file_type].format_map(wildcards)


def get_checkpoint_path(checkpoint: str) -> Path:
    """Return the marker file that stands for a pretrained model on this machine."""
    slug = re.sub(r"[^A-Za-z0-9.-]+", "_", checkpoint)[-60:].lstrip(".")
    return get_path("checkpoint", checkpoint=f"{slug}.{hashlib.sha256(checkpoint.encode()).hexdigest()[:6]}")


@dataclass(frozen=True)
class DatasetVariant:
    """A data set, or a part of it, as one path segment such as `own.size200.repeat1.fold3`."""

    name: str
    size: int | None = None  # of the subsampled training split
    repeat: int | None = None  # the seed of the fold assignment
    fold: int | None = None

    @classmethod
    def parse(cls, segment: str) -> Self:
        match = re.fullmatch(r"(.+?)(?:\.size([1-9]\d*))?(?:\.repeat(0|[1-9]\d*))?(?:\.fold([1-9]\d*))?", segment)
        assert match
        name, *numbers = match.groups()
        return cls(name, *(None if number is None else int(number) for number in numbers))

    def __str__(self) -> str:
        axes = (f".{axis}{value}" for axis, value in vars(self).items() if axis != "name" and value is not None)
        return self.name + "".join(axes)

    def get_path(self, file_type: str, /, **wildcards: object) -> Path:
        return get_path(file_type, dataset=self, **wildcards)


@dataclass(frozen=True)
class Cell:
    """One training run."""

    dataset: DatasetVariant
    model: str
    method: str
    amount: str
    seed: int

    @classmethod
    def from_wildcards(cls, dataset: str, model: str, method: str, amount: str, seed: str) -> Self:
        return cls(DatasetVariant.parse(dataset), model, method, amount, int(seed.removeprefix("seed")))

    def __str__(self) -> str:
        return _CELL.format_map(vars(self))

    def get_path(self, file_type: str, /, **wildcards: object) -> Path:
        return get_path(file_type, **(vars(self) | wildcards))
