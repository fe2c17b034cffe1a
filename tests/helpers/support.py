"""Helpers that several test files share."""

import csv
import gzip
import os
import pickle
import re
import shutil
import string
import struct
import subprocess
import sys
from collections import Counter
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[2]
SAMPLE = ROOT / "src/medaug/sample"

ARCHITECTURES = {
    "bert": {},
    "roberta": {"type_vocab_size": 1, "max_position_embeddings": 514},
    "distilbert": {"hidden_dim": 48},
    "deberta-v2": {
        "relative_attention": True,
        "share_att_key": True,
        "pos_att_type": ["p2c", "c2p"],
        "position_biased_input": False,
        "position_buckets": 64,
        "norm_rel_ebd": "layer_norm",
        "type_vocab_size": 0,
        "pooler_hidden_size": 32,
    },
    "electra": {"embedding_size": 16},  # takes the library's own forward pass
}


def write_tiny_checkpoint(architecture, directory):
    """Three layers with random weights, and a tokenizer that spells words out."""
    import torch
    from transformers import AutoConfig, AutoModel, BertTokenizer

    characters = string.ascii_lowercase + string.digits
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters, *string.punctuation]
    vocabulary += [f"##{character}" for character in characters] + ["rash", "fever", "yes", "no"]
    inputs = {"model_input_names": ["input_ids", "attention_mask"]} if architecture in ("roberta", "distilbert") else {}
    tokenizer = BertTokenizer({token: index for index, token in enumerate(vocabulary)}, **inputs)
    sizes = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 2, "intermediate_size": 48}
    config = AutoConfig.for_model(
        architecture,
        vocab_size=len(vocabulary),
        pad_token_id=0,
        initializer_range=0.2,
        **sizes,
        **ARCHITECTURES[architecture],
    )
    torch.manual_seed(0)
    AutoModel.from_config(config).save_pretrained(directory)
    tokenizer.save_pretrained(directory)
    return directory


def run_medaug(*arguments, env=None, cwd=None):
    command = [Path(sys.executable).with_name("medaug"), *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env={**os.environ, **(env or {})}, cwd=cwd)


class Workflow:
    """A private copy of the workflow and its package, run through the snakemake command."""

    def __init__(self, directory):
        self.directory, self.config = directory, {}
        for name in ("rules", "scripts", "envs", "profiles", "studies", "src"):
            shutil.copytree(ROOT / name, directory / name, ignore=shutil.ignore_patterns("__pycache__"))
        for name in ("Snakefile", "config.yaml"):
            shutil.copy(ROOT / name, directory)

    def get_environment(self):
        return {**os.environ, "PYTHONPATH": str(self.directory / "src")}

    def start(self, *arguments):
        (self.directory / "test.yaml").write_text(yaml.safe_dump(self.config))
        command = [sys.executable, "-m", "snakemake", *arguments, "--configfile", "test.yaml", "--cores", "2"]
        with (self.directory / "last.log").open("w") as log:
            return subprocess.Popen(command, cwd=self.directory, env=self.get_environment(), stdout=log, stderr=log)

    def run(self, *arguments, succeeds=True):
        status, output = self.start(*arguments).wait(), (self.directory / "last.log").read_text()
        assert (status == 0) == succeeds, output
        return output

    def count_pending_jobs(self, *arguments):
        """Return the number of jobs that a dry run lists, by rule."""
        return Counter(
            re.findall(r"^(?:local)?(?:rule|checkpoint) (\w+):$", self.run(*arguments, "--dry-run"), re.MULTILINE)
        )

    def edit_file(self, name, old, new):
        path = self.directory / name
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    def copy_to(self, directory):
        other = object.__new__(Workflow)
        other.directory, other.config = (
            shutil.copytree(self.directory, directory),
            yaml.safe_load(yaml.safe_dump(self.config)),
        )
        return other


def write_vectors(path, vectors, line_end=b"\n"):
    """In word2vec's binary format."""
    rows = [word.encode() + b" " + struct.pack(f"<{len(row)}f", *row) + line_end for word, row in vectors.items()]
    path.write_bytes(f"{len(rows)} {len(next(iter(vectors.values())))}\n".encode() + b"".join(rows))
    return path


def write_mesh(data_dir, edges):
    (data_dir / "mesh").mkdir(parents=True)
    names = {name.upper(): name for edge in edges for name in edge}
    (data_dir / "mesh/MeSH_dic.pkl.gz").write_bytes(gzip.compress(pickle.dumps(names), mtime=0))
    (data_dir / "mesh/MeSH_graph.edgelist").write_text("".join(f"{a} {b}\n".upper() for a, b in edges))


def create_note_rows(count=60):
    """A header and rows of sentences in three classes, one of them rare."""
    signs = ["fever"] * 5 + ["cough"] * 4 + ["rash"]
    verbs = ["has", "reports", "shows"]
    rows = [[f"{n:03}", f"She {verbs[n % 3]} a {signs[n % 10]} on day {n}.", signs[n % 10]] for n in range(count)]
    return [["id", "text", "label"], *rows]


def write_csv(path, rows, **dialect):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, **dialect).writerows(rows)
    return path


def run_cli(*arguments):
    """Run the command in this process."""
    from typer.testing import CliRunner

    from medaug.cli import app

    return CliRunner().invoke(app, list(map(str, arguments)))
