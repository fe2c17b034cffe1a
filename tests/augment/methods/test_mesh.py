import gzip
import os
import pickle

import pytest

from medaug.artifacts.mesh import Mesh, MeshGraph, read_mesh
from medaug.augment.engine import draw_rows
from medaug.augment.registry import Corpus
from medaug.core.errors import InputError
from medaug.core.records import Record
from medaug.tasks.task import InferenceLabels

MESH = Mesh(
    [
        ("febrile-neutropenia", "blood-diseases"),
        ("blood-diseases", "diseases"),
        ("aspirin", "analgesics"),
        ("aspirin", "headache"),
        ("headache", "aspirin"),
    ]
)


def test_labels_follow_the_graph_and_see_also_is_no_relation():
    rows = [Record("1", "It helps.", "Aspirin daily", "yes"), Record("2", "It hurts.", "Febrile neutropenia 1/9", "no")]
    new_rows, _ = draw_rows(
        Corpus(rows, InferenceLabels("yes", "no"), {MeshGraph: [MESH]}), "mesh", seed=1, per_example=12
    )
    assert {row.label for row in new_rows} == {"yes", "no"} and not any("headache" in row.text for row in new_rows)
    assert all((row.label == "yes") == (("aspirin" in row.context) == ("analgesics" in row.text)) for row in new_rows)


def test_the_names_file_cannot_run_code(tmp_path):
    class Call:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    (tmp_path / "mesh").mkdir()
    (tmp_path / "mesh/MeSH_dic.pkl.gz").write_bytes(gzip.compress(pickle.dumps(Call())))
    with pytest.raises(InputError, match="not a table of MeSH names"):
        read_mesh(tmp_path)
    assert not (tmp_path / "ran").exists()


def test_the_real_graph(real_data):
    mesh = read_mesh(real_data)
    assert len(mesh.adjacent) > 28_000 and "agranulocytosis" in mesh.find_ancestors("febrile-neutropenia")
