"""The files that table jobs read and write."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from medaug.report.choice import Choice
from medaug.report.grid import Configuration, Grid, RunFiles, TableLayout
from medaug.study.cell import TABLE_SUFFIXES, Cell, DatasetVariant, get_path


def get_table_paths(table: str) -> dict[str, Path]:
    """Return the files of a table by suffix, as `write_table` takes them."""
    return {suffix: get_path("table", table=table, suffix=suffix) for suffix in TABLE_SUFFIXES}


def get_cell(grid: Grid, configuration: Configuration, seed: int) -> Cell:
    variant = DatasetVariant(grid.dataset, size=configuration.size)
    return Cell(variant, configuration.model, configuration.method, configuration.amount, seed)


def get_chosen_cell(grid: Grid, choice: Choice) -> Cell:
    return get_cell(grid, grid.get_configuration(choice.configuration), choice.seed)


def list_scored_cells(grid: Grid, configuration: Configuration, seed: int) -> list[Cell]:
    """Return the cells whose scores make up one seed's: under `repeated`, the folds of that repeat."""
    cell = get_cell(grid, configuration, seed)
    if not grid.repeated:
        return [cell]
    folds = (replace(cell.dataset, repeat=seed, fold=fold) for fold in range(1, grid.fold_count + 1))
    return [replace(cell, dataset=fold) for fold in folds]


def get_training_variant(grid: Grid, seed: int | None = None) -> DatasetVariant:
    """Return the variant whose training rows a table describes. The first fold represents all folds."""
    seed = grid.default_configuration.seeds[0] if seed is None else seed
    return DatasetVariant(grid.dataset, repeat=seed if grid.repeated else None, fold=1 if grid.fold_count else None)


def list_training_paths(variant: DatasetVariant) -> list[Path]:
    """Return the arguments of `read_examples` for the training split."""
    return [variant.get_path("task"), variant.get_path("split", split="train")]


def list_run_files(
    grid: Grid, splits: Iterable[str], extra_rows: Iterable[Configuration] = (), *, with_counts: bool = True
) -> list[RunFiles]:
    return [
        RunFiles(
            split,
            configuration,
            seed,
            [cell.get_path("metrics", split=split) for cell in list_scored_cells(grid, configuration, seed)],
            [
                get_training_variant(grid, seed).get_path("augmentation_counts", seed=seed, **part._asdict())
                for part in (configuration.parts if with_counts else ())
            ],
        )
        for split in splits
        for configuration in (*grid.configurations, *extra_rows)
        for seed in configuration.seeds
    ]


def list_table_runs(layout: TableLayout) -> list[RunFiles]:
    return list_run_files(layout, layout.splits, layout.curve)


def list_run_paths(runs: Iterable[RunFiles]) -> list[Path]:
    return list(dict.fromkeys(path for run in runs for path in (*run.metrics, *run.augmentation_counts)))


def list_summary_paths(grid: Grid) -> list[Path]:
    """Return the summary of the data set, and that of its training variant."""
    return [variant.get_path("summary") for variant in (DatasetVariant(grid.dataset), get_training_variant(grid))]


def list_table_inputs(layout: TableLayout) -> list[Path]:
    return [*list_summary_paths(layout), *list_run_paths(list_table_runs(layout))]
