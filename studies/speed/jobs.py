"""The jobs of the tables `speed` and `speed_augment`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from medaug.augment.registry import get_augmenter
from medaug.core.errors import InputError
from medaug.core.files import read_json, write_json
from medaug.core.records import read_record_file
from medaug.core.settings import format_unknown_name
from medaug.jobs.base import Job, Resources
from medaug.jobs.tables import get_table_paths
from medaug.models.kinds.transformer import TransformerModel
from medaug.report.render import write_table
from medaug.study.cell import RESULTS_DIRECTORY, DatasetVariant
from medaug.study.plan import Plan
from medaug.tasks.task import Task, read_examples

from .settings import GENSIM_ENVIRONMENT_FILE, Benchmark, StudyBenchmark, StudySettings
from .table import Measurement, create_sections

TIMED_METHODS = ("aeda", "verb_random", "verb_antonym", "entity", "keyword")
THROUGHPUT_PATTERN = f"{RESULTS_DIRECTORY}/speed/throughput/{{name}}.json"
STUDY_PATTERN = f"{RESULTS_DIRECTORY}/speed/studies/{{name}}.json"


@contextmanager
def _locate_errors(config_key: str) -> Iterator[None]:
    """References are checked here and not in the config, where a user's study may redefine a bundled model."""
    try:
        yield
    except InputError as error:
        raise InputError(f"in the config, {config_key}: {error}") from None


def _get_benchmark[T](benchmarks: dict[str, T], name: str) -> T:
    if name not in benchmarks:
        raise InputError(format_unknown_name("job", name, benchmarks))
    return benchmarks[name]


def _get_transformer(plan: Plan, name: str) -> TransformerModel:
    if not isinstance(model := plan.get_model(name), TransformerModel):
        raise InputError(f"the model '{name}' has kind '{model.kind}'; expected 'transformer'")
    return model


class BenchmarkJob[T: (Benchmark, StudyBenchmark)](Job):
    resources = Resources(memory_mb=16000, minutes=60)

    name: str
    job: T
    model: TransformerModel

    def write_measurement(self, pattern: str, rows: list[dict[str, Any]]) -> None:
        settings = {"name": self.name, "job": self.job.dump_effective(), "model": self.model.dump_effective()}
        write_json(Path(pattern.format(name=self.name)), Measurement(rows, settings))


class ThroughputJob(BenchmarkJob[Benchmark]):
    @classmethod
    def from_plan(cls, plan: Plan, name: str) -> Self:
        with _locate_errors(f"speed.{name}"):
            benchmark = _get_benchmark(plan.study.narrow_to(StudySettings).speed, name)
            plan.get_dataset(variant := DatasetVariant.parse(benchmark.dataset))
            model = _get_transformer(plan, benchmark.model)
            if not benchmark.predict and benchmark.rows < model.batch_size:
                raise InputError(f"expected rows >= the model's batch_size, {model.batch_size}; got {benchmark.rows}")
        return cls(
            name=name,
            job=benchmark,
            model=model,
            checkpoints=plan.register_checkpoints([model.checkpoint]),
            code_modules=(get_augmenter("aeda").module, *plan.list_task_modules(variant)),
        )

    def list_inputs(self) -> list[Path]:
        variant, split = DatasetVariant.parse(self.job.dataset), "validation" if self.job.predict else "train"
        return [variant.get_path("task"), variant.get_path("split", split=split)]

    def write_outputs(self) -> None:
        from .conditions import list_precision_variants
        from .speed import compare_with_peers
        from .workloads import create_workload

        task_path, split_path = self.list_inputs()
        workload = create_workload(self.job, self.model, read_json(task_path, Task), read_record_file(split_path))
        workloads = (replace(workload, settings=model) for model in list_precision_variants(self.model))
        rows = [row for variant in workloads for row in compare_with_peers(self.name, self.job, variant)]
        self.write_measurement(THROUGHPUT_PATTERN, rows)


class StudySpeedJob(BenchmarkJob[StudyBenchmark]):
    @classmethod
    def from_plan(cls, plan: Plan, name: str) -> Self:
        with _locate_errors(f"speed_studies.{name}"):
            benchmark = _get_benchmark(plan.study.narrow_to(StudySettings).speed_studies, name)
            model = _get_transformer(plan, benchmark.model)
            augmenters = [get_augmenter(method) for method in benchmark.methods]
            if two_heads := [augmenter.name for augmenter in augmenters if augmenter.questions]:
                raise InputError(f"the method '{two_heads[0]}' trains a second head, which the peers lack")
            data_file = plan.get_external_file(plan.data_dir / benchmark.file)
        return cls(
            name=name,
            job=benchmark,
            model=model,
            external_files=(data_file,),
            checkpoints=plan.register_checkpoints([model.checkpoint]),
            code_modules=(*model.get_requirements().code_modules, *(augmenter.module for augmenter in augmenters)),
        )

    def write_outputs(self) -> None:
        from .conditions import list_precision_variants
        from .whole_study import compare_study_with_peers

        path, models = self.external_files[0].path, list_precision_variants(self.model)
        rows = [row for model in models for row in compare_study_with_peers(self.name, self.job, model, path)]
        self.write_measurement(STUDY_PATTERN, rows)


class SpeedTableJob(Job):
    study_names: tuple[str, ...]
    throughput_names: tuple[str, ...]

    @classmethod
    def from_plan(cls, plan: Plan) -> Self:
        settings = plan.study.narrow_to(StudySettings)
        if not (settings.speed or settings.speed_studies):
            raise InputError("in the config, speed: expected at least one job")
        return cls(study_names=tuple(settings.speed_studies), throughput_names=tuple(settings.speed))

    def list_inputs(self) -> list[Path]:
        return [
            *(Path(STUDY_PATTERN.format(name=name)) for name in self.study_names),
            *(Path(THROUGHPUT_PATTERN.format(name=name)) for name in self.throughput_names),
        ]

    def write_outputs(self) -> None:
        measurements = [read_json(path, Measurement) for path in self.list_inputs()]
        rows = [row for measurement in measurements for row in measurement.rows]
        settings = {"jobs": [measurement.settings for measurement in measurements]}
        write_table(get_table_paths("speed"), create_sections(rows), rows, settings)


class AugmentSpeedJob(Job):
    resources = Resources(memory_mb=8000, minutes=30)

    sizes: tuple[int, ...]
    word_count: int

    @classmethod
    def from_plan(cls, plan: Plan) -> Self:
        settings = plan.study.narrow_to(StudySettings)
        return cls(
            sizes=tuple(settings.speed_augment_sizes),
            word_count=settings.speed_augment_words,
            external_files=(plan.get_external_file(GENSIM_ENVIRONMENT_FILE),),
            code_modules=tuple(get_augmenter(method).module for method in TIMED_METHODS),
        )

    def list_inputs(self) -> list[Path]:
        sentences, pairs = DatasetVariant("claims"), DatasetVariant("nli4ct")
        return [
            sentences.get_path("task"),
            *(variant.get_path("split", split="train") for variant in (sentences, pairs)),
        ]

    def write_outputs(self) -> None:
        from .augmenters import compare_augmenters, create_section

        task_path, sentences_path, pairs_path = self.list_inputs()
        sentences, statements = read_examples(task_path, sentences_path), read_record_file(pairs_path)
        rows = compare_augmenters(sentences, statements, self.sizes, self.word_count)
        settings = {"sizes": self.sizes, "words": self.word_count}
        write_table(get_table_paths("speed_augment"), [create_section(rows)], rows, settings)
