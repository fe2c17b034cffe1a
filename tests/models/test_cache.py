from medaug.models.cache import train_once


def test_a_model_is_trained_again_only_for_another_fingerprint_or_input(tmp_path):
    input_path, calls = tmp_path / "train.jsonl", []

    def train(directory, _scratch_directory):
        calls.append(directory)
        directory.mkdir(parents=True)
        (directory / "medaug.json").write_text(str(len(calls)))

    outputs = []
    for fingerprint, content in (("a", "x"), ("a", "x"), ("b", "x"), ("b", "y")):
        input_path.write_text(content)
        train_once(fingerprint, [input_path], tmp_path / "cache", tmp_path / "model", train)
        outputs.append((tmp_path / "model/medaug.json").read_text())
    assert outputs == ["1", "1", "2", "3"]
    assert [path.exists() for path in calls] == [False, False, True]
