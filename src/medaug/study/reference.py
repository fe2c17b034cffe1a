"""Generate the settings reference from the settings: python -m medaug.study.reference"""

import inspect
import json
from collections.abc import Iterator
from typing import Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from medaug.core.settings import Settings
from medaug.models.base import MODEL_KINDS, ModelKind
from medaug.study.settings import create_study_type

_KEY_SUFFIXES: dict[object, str] = {dict: ".NAME", list: "[N]"}


def _format_row(name: str, field: FieldInfo) -> str:
    default = "required" if field.is_required() else f"`{json.dumps(field.default, default=lambda _: {})}`"
    choices = get_args(field.annotation) if get_origin(field.annotation) is Literal else ()
    description = " ".join((field.description or "").split())
    if choices:
        description += f" One of {', '.join(f'`{choice}`' for choice in choices)}."
    return f"| `{name}` | {default} | {description} |"


def _iterate_sections(settings: type[Settings], key: str = "") -> Iterator[tuple[str, type[Settings]]]:
    """Yield `settings`, and then the settings that are nested in it, each with its title."""
    if settings is ModelKind:
        yield f"`{key}`, of any kind", ModelKind
        yield from ((f"`{key}` with `kind: {kind.name}`", kind) for kind in MODEL_KINDS.list_values())
        return
    yield f"`{key}`" if key else "Top level", settings
    for name, field in settings.model_fields.items():
        value_type = (get_args(field.annotation) or [field.annotation])[-1]
        value_type = getattr(value_type, "__origin__", value_type)  # without its Annotated metadata
        if isinstance(value_type, type) and issubclass(value_type, Settings):
            suffix = _KEY_SUFFIXES.get(get_origin(field.annotation), "")
            yield from _iterate_sections(value_type, f"{key}.{name}{suffix}".lstrip("."))


def format_reference() -> str:
    lines = ["# Settings", "", "Generated from the code by `python -m medaug.study.reference > docs/settings.md`."]
    for title, settings in _iterate_sections(create_study_type()):
        inherited = ModelKind.model_fields if ModelKind in settings.__bases__ else {}
        lines += [
            "",
            f"## {title}",
            "",
            inspect.getdoc(settings) or "",
            "",
            "| Key | Default | Meaning |",
            "|---|---|---|",
        ]
        lines += [_format_row(name, field) for name, field in settings.model_fields.items() if name not in inherited]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    print(format_reference(), end="")
