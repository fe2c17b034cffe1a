import sys

import pytest

from medaug.core.errors import InputError
from medaug.core.registry import Registry


def test_a_module_of_the_package_is_found_by_the_name_that_it_registers(tmp_path, monkeypatch):
    (tmp_path / "shapes").mkdir()
    (tmp_path / "shapes/__init__.py").touch()
    for module, name in (("circle", "circle"), ("polygons", "square")):
        source = f"import shapes\n\n@shapes.SHAPES.register\nclass Shape:\n    name = {name!r}\n"
        (tmp_path / f"shapes/{module}.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    registry = __import__("shapes").SHAPES = Registry("shape", "shapes")
    assert registry.get("circle").name == "circle" and "shapes.polygons" not in sys.modules
    assert registry.get_module("square") == "shapes.polygons"
    with pytest.raises(InputError, match="unknown shape 'sqare'; did you mean 'square'"):
        registry.get("sqare")
