import pytest
from artifact_support import create_context

from medaug.artifacts.base import ARTIFACTS
from medaug.augment.registry import get_augmenter
from medaug.augment.requirements import list_required_artifacts

ENDPOINT = {"base_url": "http://127.0.0.1:1/v1"}
KEYWORD_FILES = {
    "generations/notes/keyword/neighbours.jsonl": "swap_keywords",
    "keywords/notes.tsv": "find_keywords",
    "neighbours/notes.tsv": "find_neighbours",
}


def collect_artifacts(augmenter, kind="pairs", **settings):
    """Return the required artifacts that have a file, and all their dependencies, by path."""
    context = create_context(augmenter, kind, **settings)
    stack, artifacts = list_required_artifacts(get_augmenter(augmenter), context), {}
    while stack:
        artifact = stack.pop()
        stack += artifact.list_dependencies(context)
        if path := artifact.get_path():
            artifacts[path] = artifact
    return artifacts


@pytest.mark.parametrize(
    ("augmenter", "kind", "settings", "expected"),
    [
        ("aeda", "sentences", {}, {}),
        ("mesh", "pairs", {}, {}),
        ("entity", "spans", {}, {}),
        ("entity", "sentences", {}, {"entities/notes.json": "find_names"}),
        (
            "chat",
            "sentences",
            {"llm": ENDPOINT},
            {f"generations/notes/chat/{stem}.jsonl": "ask_endpoint" for stem in ("contradict", "contradict_plainly")},
        ),
        (
            "nqa",
            "pairs",
            {"method": "variant"},
            {
                "filtered/notes/variant/question.jsonl": "filter_generations",
                "generations/notes/nqa/question.jsonl": "generate",
            },
        ),
        (
            "perturb",
            "pairs",
            {"method": "variant", "generation": {"generations": "mine.csv"}},
            {
                "filtered/notes/variant/brought.jsonl": "filter_generations",
                "generations/notes/variant/brought.jsonl": "bring_generations",
            },
        ),
        ("keyword", "spans", {"generation": {"filter": False}, "shared": {"vectors": "biowordvec"}}, KEYWORD_FILES),
        (
            "keyword",
            "pairs",
            {},
            KEYWORD_FILES
            | {
                "filtered/notes/keyword/neighbours.jsonl": "filter_generations",
                "vectors/notes.bin": "train_vectors",
                "vectors/notes.environment": "create_vector_environment",
            },
        ),
    ],
)
def test_a_method_requires_these_files_from_these_rules(augmenter, kind, settings, expected):
    artifacts = collect_artifacts(augmenter, kind, **settings)
    assert {path: artifact.name for path, artifact in artifacts.items()} == expected
    for artifact in artifacts.values():  # a job receives it as JSON
        assert ARTIFACTS.get(artifact.name).model_validate_json(artifact.model_dump_json()) == artifact


@pytest.mark.parametrize(
    ("augmenter", "settings", "expected_rules"),
    [
        ("perturb", {"shared": {"filter_model": "other"}}, {"filter_generations"}),
        ("perturb", {"generation": {"samples": 5}}, {"generate"}),
        ("perturb", {"llm": {"temperature": 0.1}}, {"generate"}),
        ("perturb", {"llm": {"max_cost": 5, "batch_size": 2, "timeout": 1}}, set()),
        ("perturb", {"classes": ["no"]}, set()),
        ("chat", {"classes": ["no"]}, {"generate"}),
        ("chat", {"shared": {"filter_model": "other", "ner_model": "other"}}, set()),
        ("entity", {"shared": {"ner_model": "other"}}, {"find_names"}),
        ("keyword", {"shared": {"vector_training": {"epochs": 9}}}, {"train_vectors"}),
        ("keyword", {"shared": {"data_dir": "moved"}, "llm": {"temperature": 0.1}}, set()),
    ],
)
def test_a_setting_changes_only_the_artifact_that_uses_it(augmenter, settings, expected_rules):
    before, after = collect_artifacts(augmenter), collect_artifacts(augmenter, **settings)
    changed = {after[path].name for path in before if before[path].dump_effective() != after[path].dump_effective()}
    assert changed == expected_rules


def test_inputs_outside_results_are_listed(tmp_path):
    artifacts = collect_artifacts("keyword", shared={"data_dir": str(tmp_path), "vectors": "biowordvec"})
    names = ["mesh/MeSH_dic.pkl.gz", "mesh/MeSH_graph.edgelist", "biowordvec/bio_embedding_intrinsic.bin"]
    assert artifacts["neighbours/notes.tsv"].list_external_files() == [tmp_path / name for name in names]
