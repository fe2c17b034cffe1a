import pytest
from fake_endpoint import create_completion, create_failure

from medaug.artifacts.prompt_shards import select_shard
from medaug.artifacts.prompting import generate_texts
from medaug.artifacts.screening import screen_generation
from medaug.augment.registry import get_augmenter
from medaug.augment.standalone import augment_records
from medaug.core.errors import InputError
from medaug.core.records import Generation, Record
from medaug.llm.prompts import read_prompt
from medaug.llm.settings import LlmSettings

SOURCE = "Salt doesn't cause gout."


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("  ", "empty"),
        ('"salt doesn’t cause gout"', "a copy of the input"),
        ("Salt doesn't cause gout. It is tasty.", "a copy of the input"),
        ("I'm sorry, but I can't help with that.", "refused"),
        ("This sentence is about salt.", "about the task"),
        ("1. Salt hurts.\n2. Salt stings.", "more than was asked for"),
    ],
)
def test_unusable_replies_are_rejected(reply, reason):
    assert screen_generation(Generation("1", reply), SOURCE).rejected == reason


def test_a_preamble_and_quotes_are_stripped():
    assert screen_generation(Generation("1", 'Sure! Here it is:\n"Salt ignites gout."'), SOURCE) == Generation(
        "1", "Salt ignites gout."
    )


def test_each_prompt_gets_half_of_the_rows_in_any_order():
    rows = [Record(str(number), "") for number in range(10)]
    first, second = select_shard(rows, 0, 2), select_shard(rows[::-1], 1, 2)
    assert len(first) == len(second) == 5 and {row.id for row in first + second} == {row.id for row in rows}


def test_failed_and_cut_off_rows_are_listed_and_the_others_kept(endpoint, tmp_path):
    replies = {
        "a": create_completion("Salt ignites gout."),
        "b": create_completion("Salt ign", "length"),
        "c": create_failure(400),
    }
    endpoint.respond = lambda text, _: replies[text[-2]]
    rows = [Record(key, f"$5 {{x}} {key}") for key in replies]
    generations = generate_texts(rows, read_prompt("contradict"), 1, LlmSettings(base_url=endpoint.url), tmp_path)
    assert [(row.source_id, row.rejected) for row in generations] == [("a", None), ("b", "cut off"), ("c", "failed")]
    assert endpoint.list_prompts()[0] == 'Contradict this sentence with colorful words "$5 {x} a"'


def test_generations_made_elsewhere_are_screened_and_keep_the_class(tmp_path):
    path, records = tmp_path / "mine.csv", [Record("007", SOURCE, label="claim")]
    path.write_text(f"source_id,text\n007,Salt ignites gout.\n007,{SOURCE.upper()}\n")
    rows, counts = augment_records(records, "chat", seed=1, per_example=2, generations=path)
    assert [(row.text, row.label) for row in rows] == [("Salt ignites gout.", "claim")] and counts.asked == 2
    path.write_text("source_id,text\n8,Salt ignites gout.\n")
    with pytest.raises(InputError, match="'8', which is no training row"):
        augment_records(records, "chat", seed=1, count=1, generations=path)


def test_chat_declares_that_it_changes_meaning():
    assert get_augmenter("chat").changes_meaning


def test_a_prompt_that_ignores_the_row_is_refused(tmp_path):
    (tmp_path / "mine.yaml").write_text("- {role: user, content: Hello}")
    with pytest.raises(InputError, match="mine.yaml: no message holds"):
        read_prompt(str(tmp_path / "mine.yaml"))
