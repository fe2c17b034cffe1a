import sys

import pytest
from artifact_support import create_context

from medaug.artifacts.base import ARTIFACTS
from medaug.augment import methods
from medaug.augment.registry import AUGMENTERS, Corpus, get_augmenter, list_augmenter_names, load_plugin
from medaug.augment.requirements import list_required_artifacts
from medaug.augment.standalone import augment_records
from medaug.core.errors import InputError
from medaug.core.records import Record
from medaug.tasks.task import InferenceLabels

METHOD_WITH_ARTIFACT = """
from medaug.artifacts.base import ARTIFACTS, Artifact
from medaug.artifacts.keywords.tfidf import Keywords
from medaug.augment.registry import augmenter
from medaug.core.records import Edit


@ARTIFACTS.register
class Glossary(Artifact[list[str]]):
    name = "list_glossary"
    path_pattern = "glossaries/{dataset}.txt"

    dataset: str

    def list_dependencies(self, context):
        return [Keywords.from_context(context)]

    def write_file(self, workspace):
        keywords = Keywords(dataset=self.dataset).read_file(workspace)
        self.resolve_path(workspace).write_text(" ".join(sorted(keywords.values())))

    def read_file(self, workspace):
        return self.resolve_path(workspace).read_text().split()


@augmenter("prefix", requires=(Glossary,))
def build_prefix_augmenter(corpus):
    (words,) = corpus.get_artifacts(Glossary)
    return lambda record: lambda rng: [Edit(0, 0, f"{rng.choice(words)}: ")]
"""
PLAIN_METHOD = """
from medaug.augment.registry import augmenter
from medaug.core.records import Edit


@augmenter(kinds=("sentences", "spans"))
def {name}(corpus):
    return lambda record: lambda rng: [Edit(0, 0, "{prefix}")]
"""
RECORDS = [Record("1", "A rash", label="a"), Record("2", "A cough", label="b")]


@pytest.fixture(autouse=True)
def restore_registries(monkeypatch):
    for registry in (ARTIFACTS, AUGMENTERS):
        registry.list_names()
        monkeypatch.setattr(registry, "_entries", dict(registry._entries))
    yield
    sys.modules.pop(f"{methods.__name__}.prefix", None)


@pytest.mark.parametrize("is_plugin", [False, True])
def test_a_method_with_a_new_artifact_is_one_file(tmp_path, monkeypatch, is_plugin):
    (path := tmp_path / "prefix.py").write_text(METHOD_WITH_ARTIFACT)
    if is_plugin:
        load_plugin(str(path))
    else:
        monkeypatch.setattr(methods, "__path__", [*methods.__path__, str(tmp_path)])
    rows, _ = augment_records(RECORDS, "prefix", per_example=2, classes=["a"])
    assert {row.text for row in rows} == {"cough: A rash", "rash: A rash"}
    method = get_augmenter("prefix")
    (artifact,) = list_required_artifacts(method, create_context("prefix"))
    assert artifact.get_path() == "glossaries/notes.txt" and type(artifact) in ARTIFACTS.list_values()
    assert method.plugin == (str(path) if is_plugin else None)


def test_a_plugin_is_named_after_its_function_and_can_be_reloaded(tmp_path):
    for prefix in ("Old ", "New "):
        (tmp_path / "mine.py").write_text(PLAIN_METHOD.format(name="shout", prefix=prefix))
        load_plugin(str(tmp_path / "mine.py"))
        assert augment_records(RECORDS[:1], "shout", count=1)[0][0].text == f"{prefix}A rash"
    assert "shout" in list_augmenter_names() and [path.name for path in tmp_path.iterdir()] == ["mine.py"]
    with pytest.raises(InputError, match="'shout' serves sentences and spans, and this data holds pairs"):
        get_augmenter("shout").check_kind("pairs")


def test_a_plugin_cannot_replace_a_built_in_augmenter(tmp_path):
    (tmp_path / "mine.py").write_text(PLAIN_METHOD.format(name="aeda", prefix=""))
    with pytest.raises(InputError, match="'aeda' is a built-in augmenter"):
        load_plugin(str(tmp_path / "mine.py"))


def test_a_missing_plugin_and_an_unknown_name_are_messages():
    with pytest.raises(InputError, match="the plugin absent.py does not exist"):
        load_plugin("absent.py")
    with pytest.raises(InputError, match="unknown augmenter 'aedda'; did you mean 'aeda'"):
        get_augmenter("aedda")


def test_each_built_in_augmenter_is_in_a_module_of_its_name():
    assert all(
        method.module == f"{methods.__name__}.{method.name}" for method in AUGMENTERS.list_values() if not method.plugin
    )


@pytest.mark.parametrize("inference", [None, InferenceLabels("supports", None)])
def test_a_missing_contradiction_label_names_the_option_and_the_config_key(inference):
    with pytest.raises(InputError, match="negate needs .*--contradiction.*`contradiction`"):
        Corpus([], inference).get_opposite_labels("negate")
