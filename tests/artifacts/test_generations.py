import re

import pytest
from artifact_support import create_context
from fake_endpoint import create_completion

from medaug.artifacts.base import Workspace
from medaug.artifacts.generations import EndpointGenerations, Generations
from medaug.core.errors import InputError
from medaug.core.records import Record
from medaug.llm.prompts import read_prompt
from medaug.tasks.task import infer_task

PROMPT = "- {role: user, content: 'Reword: $text'}\n"


def test_each_path_matches_exactly_one_of_the_two_rules():
    contexts = {
        "chat": create_context("chat"),
        "chat-api": create_context("chat", method="chat-api", llm={"base_url": "http://127.0.0.1:1/v1"}),
    }
    local, remote = (rule.get_wildcard_constraints(contexts) for rule in (Generations, EndpointGenerations))
    assert [name for name in contexts if re.fullmatch(local["method"], name)] == ["chat"]
    assert [name for name in contexts if re.fullmatch(remote["method"], name)] == ["chat-api"]
    stems = ["brought", "neighbours", "neighbours_2", "question"]
    assert [stem for stem in stems if re.fullmatch(rf"{local['prompt']}\.jsonl", f"{stem}.jsonl")] == stems[2:]


def test_a_prompt_counts_by_its_content(tmp_path):
    def dump_settings(directory, content):
        (tmp_path / directory).mkdir()
        (path := tmp_path / directory / "mine.yaml").write_text(content)
        (artifact,) = Generations.list_required(create_context("chat", generation={"prompts": [str(path)]}))
        return artifact.dump_effective()

    original = dump_settings("original", PROMPT)
    assert original == dump_settings("moved", f"# A comment\n{PROMPT}")
    assert original != dump_settings("edited", PROMPT.replace("Reword", "Rephrase"))


@pytest.mark.parametrize("stem", ["brought", "neighbours"])
def test_a_prompt_cannot_have_the_name_of_another_output(tmp_path, stem):
    (path := tmp_path / f"{stem}.yaml").write_text(PROMPT)
    with pytest.raises(InputError, match=f"'{stem}' is reserved"):
        Generations.list_required(create_context("chat", generation={"prompts": [str(path)]}))


def test_only_entailed_pairs_are_sent_to_the_endpoint(endpoint, tmp_path):
    endpoint.respond = lambda *_: create_completion("It went down.")
    records = [Record("1", "Pain fell.", "A trial", "entailment"), Record("2", "Pain rose.", "A trial", "no")]
    workspace = Workspace(tmp_path, tmp_path / "cache", infer_task(records), lambda _: records)
    context = create_context("perturb", generation={"samples": 2}, llm={"base_url": endpoint.url})
    artifact = EndpointGenerations.from_context(context, prompt="paraphrase")
    artifact.write_file(workspace)
    assert [(row.source_id, row.text) for row in artifact.read_file(workspace)] == [("1", "It went down.")] * 2
    expected = read_prompt("paraphrase").fill_messages({"text": "Pain fell."})[-1].content
    assert endpoint.list_prompts() == [expected] * 2
