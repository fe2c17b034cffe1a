"""Word vectors by BioWordVec's recipe: skip-gram fastText on a corpus and on random walks over the MeSH graph."""

import pickle
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import Any, Self

from medaug.artifacts.base import ARTIFACTS, Artifact, ArtifactContext, Workspace
from medaug.artifacts.environments import ensure_interpreter, run_script
from medaug.artifacts.mesh import Mesh, MeshGraph
from medaug.artifacts.settings import VectorTraining
from medaug.core.directories import WORKFLOW_DIRECTORY
from medaug.core.errors import InputError
from medaug.core.files import write_bytes, write_file_atomically, write_text
from medaug.core.records import Record

ENVIRONMENT_FILE = WORKFLOW_DIRECTORY / "envs" / "vectors.yaml"
TRAINING_SCRIPT = WORKFLOW_DIRECTORY / "scripts" / "train_vectors.py"
RETURN_PARAMETER = 2  # node2vec's p. Its q is 1, so all other steps are equally likely


def generate_walks(mesh: Mesh, walks_per_heading: int, length: int) -> Iterator[list[str]]:
    rng, adjacent = Random(0), mesh.adjacent
    for _ in range(walks_per_heading):
        for start in adjacent:
            walk = [start, rng.choice(adjacent[start])]
            while len(walk) < length:
                heading = rng.choice(adjacent[walk[-1]])
                if heading != walk[-2] or rng.random() < 1 / RETURN_PARAMETER:
                    walk.append(heading)
            yield walk


def _tokenize_lines(records: Sequence[Record], min_count: int) -> list[list[str]]:
    """Return the words of each distinct line, without those that occur fewer than `min_count` times."""
    texts = {text.lower() for record in records for text in (record.text, record.context or "")}
    lines = [re.findall(r"\w[\w-]*", line) for line in sorted({line for text in texts for line in text.splitlines()})]
    counts = Counter(word for line in lines for word in line)
    return [words for line in lines if (words := [word for word in line if counts[word] >= min_count])]


def train_vectors(records: Sequence[Record], mesh: Mesh | None, settings: VectorTraining, path: Path) -> None:
    if not any(re.search(r"[^\W\d_]{3}", record.text) for record in records):
        write_bytes(path, f"0 {settings.dimensions}\n".encode())  # no row has a keyword, so each is a counted skip
        return
    sentences = _tokenize_lines(records, settings.min_count) * settings.text_repeats
    if mesh:
        sentences += generate_walks(mesh, settings.walks, settings.walk_length)
    if not sentences:
        raise InputError(f"no word occurs {settings.min_count} times, which is too little to train vectors on")
    Random(0).shuffle(sentences)
    options = [f"--dimensions={settings.dimensions}", f"--window={settings.window}", f"--epochs={settings.epochs}"]
    # Pickle stores a repeated line once. The protocol is fixed, as the two interpreters may differ in version.
    standard_input = pickle.dumps(sentences, protocol=5)
    with write_file_atomically(path) as partial_path:
        run_script(ENVIRONMENT_FILE, TRAINING_SCRIPT, [*options, str(partial_path.absolute())], standard_input)


@ARTIFACTS.register
class VectorEnvironment(Artifact[None]):
    """Creates gensim's environment on the submitting host.

    The environment is in the user's cache, which may be deleted at any time. So the output is only a temporary
    marker, one for each data set: it is made before each training job, and causes no other job to rerun.
    """

    name = "create_vector_environment"
    path_pattern = "vectors/{dataset}.environment"
    splits = ()
    local = True
    temporary = True

    dataset: str

    def write_file(self, workspace: Workspace) -> None:
        ensure_interpreter(ENVIRONMENT_FILE)
        write_text(self.resolve_path(workspace), "")


@ARTIFACTS.register
class TrainedVectors(Artifact[Path]):
    """Its value is the file's path, since `read_vectors` streams it."""

    name = "train_vectors"
    path_pattern = "vectors/{dataset}.bin"
    memory_mb = 2000
    minutes = 60

    dataset: str
    training: VectorTraining
    mesh: MeshGraph | None

    @classmethod
    def from_context(cls, context: ArtifactContext, **other_wildcards: str) -> Self:
        mesh = MeshGraph.find_optional(context)
        return cls(dataset=context.dataset, training=context.shared.vector_training, mesh=mesh)

    def list_dependencies(self, context: ArtifactContext) -> list[Artifact[Any]]:
        return [VectorEnvironment.from_context(context)]

    def list_external_files(self) -> list[Path]:
        return [ENVIRONMENT_FILE, TRAINING_SCRIPT, *(self.mesh.list_external_files() if self.mesh else ())]

    def write_file(self, workspace: Workspace) -> None:
        mesh = self.mesh.read_file(workspace) if self.mesh else None
        train_vectors(workspace.read_split("train"), mesh, self.training, self.resolve_path(workspace))

    def read_file(self, workspace: Workspace) -> Path:
        return self.resolve_path(workspace)
