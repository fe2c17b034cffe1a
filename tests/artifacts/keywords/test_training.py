import ast
import sys
from itertools import pairwise

import pytest

from medaug.artifacts.keywords.training import TRAINING_SCRIPT, generate_walks, train_vectors
from medaug.artifacts.keywords.vectors import read_vectors
from medaug.artifacts.mesh import Mesh
from medaug.artifacts.settings import VectorTraining
from medaug.core.errors import InputError
from medaug.core.records import Record

MESH = Mesh([("aspirin", "analgesics"), ("codeine", "analgesics")])


def test_walks_follow_the_edges():
    walks = list(generate_walks(MESH, 2, 9))
    assert [len(walk) for walk in walks] == [9] * 6
    assert all(after in MESH.adjacent[before] for walk in walks for before, after in pairwise(walk))


def test_too_little_text_is_refused(tmp_path):
    with pytest.raises(InputError, match="no word occurs 5 times"):
        train_vectors([Record("1", "A mild rash")], None, VectorTraining(), tmp_path / "v.bin")


def test_the_script_imports_only_gensim_and_the_standard_library():
    nodes = list(ast.walk(ast.parse(TRAINING_SCRIPT.read_text())))
    modules = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    modules += [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    assert {module.partition(".")[0] for module in modules} - sys.stdlib_module_names == {"gensim"}


@pytest.mark.slow
def test_vectors_cover_the_texts_and_mesh_and_repeat_exactly_whatever_the_pythonpath(tmp_path, monkeypatch):
    records = [Record("1", "A rash and fever", "Mild fever\nA rassh or rash")]
    settings = VectorTraining(dimensions=8, min_count=2)
    train_vectors(records, MESH, settings, tmp_path / "first.bin")
    (tmp_path / "numpy.py").write_text("raise ImportError('from the host')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    train_vectors(records, MESH, settings, tmp_path / "second.bin")
    assert (tmp_path / "first.bin").read_bytes() == (tmp_path / "second.bin").read_bytes()
    words, _ = read_vectors(tmp_path / "first.bin", {"rash", "fever", "codeine", "rassh"})
    assert sorted(words) == ["codeine", "fever", "rash"]
