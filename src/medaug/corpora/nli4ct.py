"""NLI4CT (SemEval-2024 Task 2) as released: statements in JSON, trial reports in a zip archive."""

import re
import zipfile
from collections.abc import Mapping, Sequence
from importlib.resources.abc import Traversable
from pathlib import Path

import msgspec

from medaug.core.downloads import DOWNLOADS, Download
from medaug.core.errors import InputError
from medaug.core.files import parse_json, read_json, write_json
from medaug.core.limits import check_file_size, check_size, check_text_length
from medaug.core.records import Record
from medaug.corpora.benchmark import BenchmarkCorpus, add_dev_split
from medaug.datasets.corpus import CORPORA, CorpusSplits
from medaug.datasets.settings import DatasetSource
from medaug.formats.base import FORMATS, Format, InputFile, RecordTable, create_record_table
from medaug.formats.columns import Columns
from medaug.tasks.predictions import Prediction

ENTAILMENT, CONTRADICTION = "Entailment", "Contradiction"

_LABELLED_TEST_FILE = "gold_test.json"
_BASE_URL = "https://raw.githubusercontent.com/ai-systems/Task-2-SemEval-2024/7f32fa6c7db43e577f22e9fc6c28eef1cc6d223e"
_CHECKSUMS = {
    "training_data.zip": "ed3d9819cfebd2d1d5d70fd786323c904b341470f8dc173af39946f70a0e5b9f",
    "gold_practice_test.json": "557583292755b76caed8229f2cfbe15c316cca3805aff7bbff72902de4859785",
    "test.json": "0010171d1489998361a7bea7ce633aef74f92010419c5a4e92ee17f6c36e8ba8",
    _LABELLED_TEST_FILE: "fd2360a8a2077e9fc56e6c5e8128d698d05e0be9492682578b0768f0a222ed93",
}
for _name, _sha256 in _CHECKSUMS.items():
    DOWNLOADS.register(Download(f"nli4ct/{_name}", _BASE_URL, _name, _sha256), __name__)

_FIRST_ITEM = r'\s*\{\s*"[^"]*"\s*:\s*\{(?:[^"{}]|"(?:[^"\\]|\\.)*+")*?'  # up to any key of that object


class _Item(msgspec.Struct):
    statement: str = msgspec.field(name="Statement")
    section: str = msgspec.field(name="Section_id")
    primary: str = msgspec.field(name="Primary_id")
    secondary: str | None = msgspec.field(name="Secondary_id", default=None)
    label: str | None = msgspec.field(name="Label", default=None)
    intervention: str | None = msgspec.field(name="Intervention", default=None)
    causal_type: tuple[str, str] | None = msgspec.field(name="Causal_type", default=None)


class _SubmittedItem(msgspec.Struct, rename="pascal"):
    prediction: str


class _TrainingData:
    """The released zip archive, or the directory that it unpacks to."""

    def __init__(self, path: Path) -> None:
        if not path.exists():
            raise InputError(f"{path} holds the trial reports, and is missing")
        if not path.is_dir() and not zipfile.is_zipfile(path):
            raise InputError(f"{path} is not a zip file. Delete it, and the workflow downloads it again.")
        self._path, self._trials = path, dict[str, dict[str, str | list[str]]]()
        self.root: Traversable = path if path.is_dir() else zipfile.Path(path)

    def read_member[T](self, name: str, value_type: type[T]) -> T:
        member = self.root / name
        if not member.is_file():
            raise InputError(f"{self._path} holds no '{name}'")
        if isinstance(self.root, zipfile.Path):
            check_size(member, self.root.root.getinfo(name).file_size)
        return parse_json(member.read_text("utf-8-sig"), value_type, member)

    def build_premise(self, item: _Item, location: str) -> str:
        parts = []
        for role, trial_id in (("Primary", item.primary), ("Secondary", item.secondary)):
            if not trial_id:
                continue
            if trial_id not in self._trials:
                self._trials[trial_id] = self.read_member(f"CT json/{trial_id}.json", dict[str, str | list[str]])
            lines = self._trials[trial_id].get(item.section)
            if not isinstance(lines, list):
                raise InputError(f"{location}: trial {trial_id} has no section '{item.section}'")
            parts += [f"{role} trial:", *(line.strip() for line in lines)]
        return "\n".join(parts)


def _create_record(item_id: str, item: _Item, location: str, premise: str | None) -> Record:
    label = item.label and item.label.strip().capitalize()
    if label not in (None, ENTAILMENT, CONTRADICTION):
        raise InputError(f"{location}: the label '{item.label}' is neither {ENTAILMENT} nor {CONTRADICTION}")
    check_text_length(location, max(item.statement, premise or "", key=len))
    meta = {}
    if item.causal_type:
        effect, original = item.causal_type
        meta = {"effect": effect.lower(), "original": original, "intervention": item.intervention or ""}
        if meta["effect"] not in ("altering", "preserving"):
            raise InputError(f"{location}: the Causal_type '{effect}' is neither Altering nor Preserving")
    group = "/".join(filter(None, (item.primary, item.secondary, item.section)))
    return Record(item_id, item.statement, context=premise, label=label, group=group, meta=meta)


def _create_records(items: Mapping[str, _Item], origin: object, training_data: _TrainingData | None) -> list[Record]:
    records = []
    for item_id, item in items.items():
        location = f"{origin}, item {item_id}"
        premise = training_data.build_premise(item, location) if training_data else None
        records.append(_create_record(item_id, item, location, premise))
    return records


def read_pairs(training_path: Path, statements_path: Path | None = None) -> list[Record]:
    """Return the statements of `statements_path`, or else the training statements, each with its premise."""
    training_data = _TrainingData(training_path)
    if statements_path:
        return _create_records(read_json(statements_path, dict[str, _Item]), statements_path, training_data)
    items = training_data.read_member("train.json", dict[str, _Item])
    return _create_records(items, training_data.root / "train.json", training_data)


def _find_training_data(directory: Path) -> Path:
    unpacked = directory / "training_data"
    return unpacked if unpacked.is_dir() else directory / "training_data.zip"


def _has_item_key(file: InputFile, key: str) -> bool:
    """Return whether `file` is a JSON object of items by id, the first of which has `key`."""
    return file.suffix == ".json" and bool(re.match(rf'{_FIRST_ITEM}"{key}"\s*:', file.text))


@FORMATS.register
class Nli4ctFormat(Format):
    """The training archive, a statement file beside it, or a submission."""

    name = "nli4ct"
    suffixes = (".json", ".zip")
    priority = 10

    def matches_file(self, file: InputFile, columns: Columns) -> bool:
        if file.suffix == ".zip":
            return zipfile.is_zipfile(file.path) and zipfile.Path(file.path, "CT json/").exists()
        return _has_item_key(file, "Statement")

    def _create_table(self, file: InputFile, *, has_premises: bool) -> RecordTable:
        if file.suffix == ".zip":
            records = read_pairs(file.path)
        else:
            training_data = _TrainingData(_find_training_data(file.path.parent)) if has_premises else None
            records = _create_records(parse_json(file.text, dict[str, _Item], file.path), file.path, training_data)
        return create_record_table(file, ((f"{file.path}, item {row.id}", row) for row in records), scorer="nli4ct")

    def read_records(self, file: InputFile, columns: Columns) -> RecordTable:
        return self._create_table(file, has_premises=True)

    def read_gold(self, file: InputFile, columns: Columns) -> RecordTable:
        return self._create_table(file, has_premises=False)

    def matches_predictions(self, file: InputFile) -> bool:
        return _has_item_key(file, "Prediction")

    def read_predictions(self, file: InputFile) -> dict[str, Prediction]:
        items = parse_json(file.text, dict[str, _SubmittedItem], file.path)
        return {item_id: Prediction(item_id, item.prediction.strip().capitalize()) for item_id, item in items.items()}


@CORPORA.register
class Nli4ctCorpus(BenchmarkCorpus):
    name = directory_name = "nli4ct"
    task_kind = "pairs"
    scorer = "nli4ct"
    submission_suffixes = (".json", ".jsonl")
    unsupported_keys = (*BenchmarkCorpus.unsupported_keys, "folds")  # folds would replace the released validation set

    def list_files(self, source: DatasetSource, data_dir: Path) -> dict[str, Path]:
        directory = self.get_directory(source, data_dir)
        labelled_test = directory / _LABELLED_TEST_FILE  # downloaded only on request
        return {
            "train": _find_training_data(directory),
            "validation": directory / "gold_practice_test.json",
            "test": labelled_test if labelled_test.exists() else directory / "test.json",
        }

    def read_splits(self, source: DatasetSource, files: Mapping[str, Path]) -> CorpusSplits:
        for path in files.values():
            check_file_size(path)
        validation, test = (read_pairs(files["train"], files[split]) for split in ("validation", "test"))
        return CorpusSplits(add_dev_split(source, read_pairs(files["train"]), validation, test))

    def list_reported_splits(self, source: DatasetSource, data_dir: Path) -> list[str]:
        is_test_labelled = self.list_files(source, data_dir)["test"].name == _LABELLED_TEST_FILE
        return ["validation", "test"] if is_test_labelled else ["validation"]

    def write_submission(self, records: Sequence[Record], predictions: Mapping[str, Prediction], path: Path) -> None:
        if path.suffix == ".json":
            write_json(path, {row.id: {"Prediction": predictions[row.id].label} for row in records}, indent=0)
        else:
            super().write_submission(records, predictions, path)
