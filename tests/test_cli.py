import json
from pathlib import Path

from support import SAMPLE, run_medaug

from medaug.core.files import write_json, write_json_lines
from medaug.core.records import read_record_file
from medaug.corpora.redhot import read_posts

POSTS = SAMPLE / "redhot/st2_train_inc_text.csv"


def test_augment_writes_only_new_rows_and_the_same_bytes_under_any_hash_seed(tmp_path):
    for name in "12":
        options = ["--method", "verb_random", "--count", 30, "--seed", 3, "--output", tmp_path / name]
        assert "wrote 30 of 30" in run_medaug("augment", POSTS, *options, env={"PYTHONHASHSEED": name}).stderr
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()
    assert {row.method for row in read_record_file(tmp_path / "1")} == {"verb_random"}


def test_augment_never_overwrites_its_input(tmp_path):
    path = tmp_path / "rows.jsonl"
    path.write_text(content := '{"id": "1", "text": "a rash"}\n')
    result = run_medaug("augment", path, "--method", "aeda", "--count", 1, "--output", path)
    assert (result.returncode, path.read_text()) == (1, content)
    assert result.stderr == f"error: {path} is an input of this command. Choose another output file.\n"


def test_predict_writes_the_format_that_its_output_names(tmp_path):
    (rows := tmp_path / "rows.txt").write_text("3 fever, again\n")
    model = Path(__file__).with_name("stored") / "v1/models/linear"
    run_medaug("predict", model, rows, "--output", tmp_path / "out.TSV")
    assert (tmp_path / "out.TSV").read_text().splitlines()[1].split("\t")[1:3] == ["3 fever, again", "fever"]
    refused = run_medaug("predict", model, rows, "--output", tmp_path / "out.xlsx")
    assert refused.returncode == 1 and "End the name in .jsonl, .json, .csv or .tsv" in refused.stderr


def test_score_reads_nli4cts_own_formats(tmp_path):
    gold = SAMPLE / "nli4ct/gold_practice_test.json"
    write_json(
        tmp_path / "p.json", {item_id: {"Prediction": "Entailment"} for item_id in json.loads(gold.read_bytes())}
    )
    scores = json.loads(run_medaug("score", "--gold", gold, "--predictions", tmp_path / "p.json").stdout)
    assert [scores[key] for key in ("precision", "recall", "faithfulness", "consistency", "self_consistency")] == [
        0.5,
        1,
        0,
        0.5,
        1,
    ]


def test_score_reads_redhots_csv(tmp_path):
    write_json_lines(tmp_path / "p.jsonl", [{"id": row.id, "spans": row.spans} for row in read_posts(POSTS)[0]])
    scores = json.loads(run_medaug("score", "--gold", POSTS, "--predictions", tmp_path / "p.jsonl").stdout)
    assert scores["f1"] == scores["f1_outcome"] == 1 and "f1_O" not in scores
