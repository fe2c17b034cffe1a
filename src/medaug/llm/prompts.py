"""Prompts are YAML files of messages, in which $text, $context and $evidence are replaced by fields of the row."""

from collections.abc import Mapping
from pathlib import Path
from string import Template

import msgspec

from medaug.core.errors import InputError
from medaug.core.files import read_text
from medaug.core.records import Makes
from medaug.core.settings import format_unknown_name
from medaug.llm.exchange import Message

PROMPT_DIRECTORY = Path(__file__).parents[1] / "prompts"
_SUFFIXES = (".yaml", ".yml")


class Prompt(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    messages: tuple[Message, ...]
    makes: Makes = "rewrite"

    @property
    def variables(self) -> set[str]:
        return {name for message in self.messages for name in Template(message.content).get_identifiers()}

    def fill_messages(self, values: Mapping[str, str]) -> tuple[Message, ...]:
        return tuple(
            Message(message.role, Template(message.content).safe_substitute(values)) for message in self.messages
        )


def get_prompt_path(name: str) -> Path:
    """Resolve the name of a bundled prompt, or the path of a YAML file."""
    if name.endswith(_SUFFIXES):
        return Path(name).expanduser()
    names = sorted(path.stem for path in PROMPT_DIRECTORY.glob("*.yaml"))
    if name not in names:
        raise InputError(f"{format_unknown_name('prompt', name, names)} A custom prompt is a path that ends in .yaml.")
    return PROMPT_DIRECTORY / f"{name}.yaml"


def read_prompt(name: str) -> Prompt:
    path = get_prompt_path(name)
    try:
        document = msgspec.yaml.decode(read_text(path), type=Prompt | tuple[Message, ...])
    except msgspec.DecodeError as error:
        raise InputError(f"{path}: {error}") from None
    except RecursionError:
        raise InputError(f"{path}: nested too deeply") from None
    prompt = document if isinstance(document, Prompt) else Prompt(document)
    if "text" not in prompt.variables:
        raise InputError(f"{path}: no message holds $text, so every row would get the same request")
    return prompt
