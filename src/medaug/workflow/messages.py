"""The texts of `medaug run`: the forecast, what a dry run would do and why, and the answer."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from medaug.study.cell import get_path
from medaug.workflow.console import format_count, format_duration
from medaug.workflow.forecast import Forecast, JobEstimate
from medaug.workflow.snakemake_compat import RerunReason

_MAX_PATH_COUNT = 10
_MAX_REASON_COUNT = 3
_MAX_VALUE_LENGTH = 20
_TRIGGER_DESCRIPTIONS = {
    "forced": "forced",
    "params": "settings changed",
    "rule": "the rule changed",
    "incomplete": "was interrupted",
    "missing": "not made yet",
    "input_set": "has other inputs",
    "input": "an input changed",
    "upstream": "an input will change",
}


def describe_forecast(forecast: Forecast, verb: str = "Running") -> str:
    jobs = format_count(len(forecast.estimates), "job")
    if forecast.later_run_count:
        jobs += f", then {format_count(forecast.later_run_count, 'more training run')},"
    extras = "".join(f", plus {extra}" for extra in forecast.extras)
    if forecast.core_count is None or forecast.wall_seconds is None:
        duration = format_duration(forecast.work_seconds)
        return f"{verb} {jobs} on the cluster: about {duration} of CPU time at this machine's speed{extras}."
    cores = format_count(forecast.core_count, "core")
    return f"{verb} {jobs} on {cores}: about {format_duration(forecast.wall_seconds)}{extras}."


def _iterate_changes(old: Any, new: Any, key: str = "") -> Iterator[str]:
    """Describe each difference between two fingerprints."""
    if old == new:
        return
    if isinstance(old, dict) and isinstance(new, dict):
        for name in sorted(old.keys() | new.keys()):
            yield from _iterate_changes(old.get(name), new.get(name), f"{key}.{name}" if key else name)
    elif key == "code":
        yield "code changed"
    elif key == "external_files":
        yield "a data file changed"
    else:
        values = [json.dumps(value) for value in (old, new)]
        is_short = max(map(len, values)) <= _MAX_VALUE_LENGTH
        yield f"{key} changed" + (f" from {values[0]} to {values[1]}" if is_short else "")


def list_causes(reason: RerunReason) -> list[str]:
    if reason.trigger == "params" and len(reason.old_params) == len(reason.new_params) == 1:
        with suppress(ValueError):  # a study's own rule may have a param that is no fingerprint
            return list(_iterate_changes(json.loads(reason.old_params[0]), json.loads(reason.new_params[0])))
    if reason.trigger == "input":
        return [f"{path} changed" for path in reason.paths]
    return [_TRIGGER_DESCRIPTIONS[reason.trigger]]


def _describe_causes(estimates: Sequence[JobEstimate]) -> str:
    counts = Counter(
        cause for estimate in estimates if estimate.job.reason for cause in list_causes(estimate.job.reason)
    )
    causes = [
        cause if count == len(estimates) else f"{cause} ({count})"
        for cause, count in counts.most_common(_MAX_REASON_COUNT)
    ]
    return "; ".join([*causes, f"and {len(counts) - len(causes)} more"] if len(counts) > len(causes) else causes)


def describe_pending_jobs(forecast: Forecast) -> str:
    by_rule: dict[str, list[JobEstimate]] = {}
    for estimate in forecast.estimates.values():
        by_rule.setdefault(estimate.job.rule, []).append(estimate)
    rows = [("rule", "jobs", "CPU time", "why")]
    for rule, estimates in by_rule.items():
        is_known = all(estimate.is_known for estimate in estimates)
        duration = format_duration(sum(estimate.seconds for estimate in estimates)) if is_known else "?"
        rows.append((rule, str(len(estimates)), duration, _describe_causes(estimates)))
    if forecast.later_run_count:
        duration = format_duration(forecast.later_seconds)
        rows.append(("later runs", str(forecast.later_run_count), duration, "the first scores decide which"))
    width = max(len(row[0]) for row in rows)
    lines = [f"  {rule:{width}}  {count:>5}  {duration:>8}  {why}" for rule, count, duration, why in rows]
    return "\n".join([describe_forecast(forecast, "This would run"), *lines])


def _find_report_table(path: Path) -> str | None:
    table = path.name.partition(".")[0]
    return table if path in (get_path("report", table=table), get_path("answer", table=table)) else None


def _read_summary(table: str) -> list[str]:
    with suppress(OSError, ValueError, KeyError):
        return list(json.loads(get_path("answer", table=table).read_bytes())["summary"])
    return []


def describe_results(requested_paths: Sequence[Path]) -> str:
    """Return the answer of each requested report, or else the only requested Markdown table; then the paths."""
    tables = list(dict.fromkeys(filter(None, map(_find_report_table, requested_paths))))
    paragraphs, descriptions = [], {}
    for table in tables:
        paragraphs.append("\n".join([*([f"{table}:"] if len(tables) > 1 else []), *_read_summary(table)]))
        for file_type, description in {
            "report": "the report",
            "answer": "the answer, for programs",
            "label_errors": "rows that may be labelled wrongly",
            "best": "the model, for `medaug predict`",
        }.items():
            if (path := get_path(file_type, table=table)).exists():
                descriptions[path] = description
    markdown_paths = [path for path in requested_paths if path.suffix == ".md" and path.exists()]
    if not tables and len(markdown_paths) == 1:
        paragraphs.append(markdown_paths[0].read_text(encoding="utf-8").strip())
    paths = list(dict.fromkeys([*descriptions, *requested_paths]))
    width = max((len(str(path)) for path in descriptions), default=0)
    lines = [f"  {path!s:{width}}  {descriptions.get(path, '')}".rstrip() for path in paths[:_MAX_PATH_COUNT]]
    if len(paths) > _MAX_PATH_COUNT:
        lines.append(f"  and {len(paths) - _MAX_PATH_COUNT} more")
    return "\n\n".join(filter(None, [*paragraphs, "\n".join(["Files:", *lines] if lines else [])]))
