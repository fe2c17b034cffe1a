"""The base class of all settings."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    SerializationInfo,
    SerializerFunctionWrapHandler,
    model_serializer,
    model_validator,
)

from medaug.core.errors import InputError

OPERATIONAL = object()
"""Marks a field that a job needs but that cannot change its output, such as a path, a thread count or a budget."""


def format_unknown_name(description: str, name: str, known_names: Iterable[str]) -> str:
    """Return an error message that suggests the closest of `known_names`."""
    by_key = {known.casefold(): known for known in sorted(known_names)}
    completions = [key for key in by_key if key.startswith(name.casefold())]
    closest = get_close_matches(name.casefold(), completions or by_key, n=1, cutoff=0)
    return f"unknown {description} '{name}'" + (f"; did you mean '{by_key[closest[0]]}'?" if closest else "")


def get_entry[T](description: str, name: str, entries: Mapping[str, T]) -> T:
    if name not in entries:
        raise InputError(format_unknown_name(description, name, entries))
    return entries[name]


def check_name(name: str) -> str:
    if not (name.isascii() and name[:1].isalnum() and name.replace("_", "").replace("-", "").isalnum()):
        raise ValueError(f"'{name}' becomes a directory name: use letters, digits, _ and -, a letter or digit first")
    return name


Name = Annotated[str, AfterValidator(check_name)]


class Settings(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        use_attribute_docstrings=True,
        coerce_numbers_to_str=True,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _reject_unknown_keys(cls, values: Any) -> Any:
        for key in values if isinstance(values, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(format_unknown_name("key", str(key), cls.model_fields))
        return values

    @model_serializer(mode="wrap")
    def _drop_operational_fields(self, serialize: SerializerFunctionWrapHandler, info: SerializationInfo) -> Any:
        values, fields = serialize(self), type(self).model_fields
        if info.context is not OPERATIONAL:
            return values
        return {key: value for key, value in values.items() if OPERATIONAL not in fields[key].metadata}

    def dump_effective(self, **options: Any) -> dict[str, Any]:
        """Return the JSON values of all fields that are not OPERATIONAL, at any depth."""
        return self.model_dump(mode="json", context=OPERATIONAL, **options)

    def narrow_to[S: Settings](self, base: type[S]) -> S:
        """Return the fields that come from the base class `base`, as an instance of it."""
        return base(**{key: getattr(self, key) for key in base.model_fields.keys() & self.model_fields_set})
