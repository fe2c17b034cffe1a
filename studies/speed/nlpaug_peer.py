"""Time one nlpaug augmenter. The request is JSON on standard input, and the last line of standard output is the result.

This also runs in the environment of gensim.yaml, where neither medaug nor nlpaug is installed.
"""

import importlib
import importlib.util
import json
import sys
from time import perf_counter
from types import ModuleType
from typing import Any


def import_file(name: str, path: str) -> ModuleType:
    """Import one module or package. Adding its site-packages to `sys.path` would mix two environments."""
    specification = importlib.util.spec_from_file_location(name, path)
    assert specification and specification.loader, path
    sys.modules[name] = module = importlib.util.module_from_spec(specification)
    specification.loader.exec_module(module)
    return module


def measure_augmenter(
    augmenter: str, options: dict[str, Any], texts: list[str], nlpaug_file: str, memory_file: str
) -> dict[str, Any]:
    """Return the fields of a `Timing`. `augmenter` is a class under `nlpaug.augmenter`, such as `word.AntonymAug`."""
    importlib.import_module("numpy")  # medaug's side imports it before its timer starts too
    start = perf_counter()
    import_file("nlpaug", nlpaug_file)
    package, class_name = augmenter.split(".")
    outputs = getattr(importlib.import_module(f"nlpaug.augmenter.{package}"), class_name)(**options).augment(texts)
    seconds = perf_counter() - start
    # nlpaug tokenizes and joins every text, which changes the whitespace even where it makes no edit.
    changed = ["".join(text.split()) != "".join(output.split()) for text, output in zip(texts, outputs, strict=True)]
    memory_mb = import_file("medaug_memory", memory_file).get_peak_memory_mb()
    return {"rows_per_second": len(texts) / seconds, "memory_mb": memory_mb, "changed_count": sum(changed)}


if __name__ == "__main__":
    print(json.dumps(measure_augmenter(**json.load(sys.stdin))))
