import json
import re
import time
from collections import defaultdict
from itertools import combinations
from random import Random

import pytest

from medaug.datasets.duplicates import cluster_texts

TEMPLATES = ["{} raises the level of {} but not of {}.", "Avoid {} with {}, and use {} instead."]
ENTITIES = ["valproic acid", "midazolam", "5-fluorouracil"]


def create_twins(template, entities, first_pattern, second_pattern):
    """Return the sentence once for each pair of entities, with that pair marked or masked."""
    twins = []
    for first, second in combinations(range(len(entities)), 2):
        names = list(entities)
        names[first], names[second] = (
            first_pattern.replace("%", names[first]),
            second_pattern.replace("%", names[second]),
        )
        twins.append(template.format(*names))
    return twins


def get_partition(texts):
    members = defaultdict(set)
    for text, cluster in cluster_texts(texts).items():
        members[cluster].add(text)
    return {frozenset(cluster) for cluster in members.values()}


@pytest.mark.parametrize(
    "patterns",
    [
        ("<< % >>", "[[ % ]]"),
        ("<<%>>", "[[%]]"),
        ("[E1] % [/E1]", "[E2] % [/E2]"),
        ("<e1>%</e1>", '<drug id="2">%</drug>'),
        ("[E1_START] % [E1_END]", "[unused2] % [unused3]"),
        ("@DRUG$ % @/DRUG$", "# ^ drug ^ % #"),
        ("@ * drug * % @", "**%**"),
        ("@DRUG$", "@DRUG$"),
        ("@CHEMICAL$", "@GENE$"),
        ("[MASK]", "<mask>"),
        ("[DRUG1]", "[DRUG2]"),
        ("DRUG1", "DRUG2"),
        ("DRUGA", "DRUG_B"),
        ("SUBJ-DRUG", "OBJ-DRUG"),
        ("drug1", "@entity2"),
        ("$DRUG$", "{DRUG}"),
    ],
)
def test_twins_of_one_sentence_are_one_cluster(patterns):
    sentences = [frozenset(create_twins(template, ENTITIES, *patterns)) for template in TEMPLATES]
    assert get_partition(text for twins in sentences for text in twins) == set(sentences)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("The patient's cough is worse.", "the patient’s  cough is worse", True),
        ("Follow-up in 2–3 weeks!", "Follow up in 2 - 3 weeks", True),
        ("Sjögren's & lupus", "Sjogren 's &amp; lu\u200bpus", True),
        ("Give 2.5 mg.", "Give 25 mg.", False),
        ("A rash on day 3.", "A rash on day 4.", False),
        ("???", "!!!", False),
        ("@DRUG$ inhibits @GENE$.", "@DRUG$ activates @GENE$.", False),
        ("@DRUG$ inhibits @GENE$.", "In rats, @DRUG$ inhibits @GENE$.", False),
        ("@DRUG$ was given.", "After a week of high fever and cough, oxygen was @DRUG$.", False),
    ],
)
def test_only_near_copies_are_one_cluster(first, second, expected):
    clusters = cluster_texts([first, second])
    assert (clusters[first] == clusters[second]) == expected


@pytest.mark.slow
@pytest.mark.parametrize("is_masked", [False, True])
def test_chemprot_twins_are_found(real_data, is_masked):
    marker = re.compile(r"<< (.*?) >>|\[\[ (.*?) \]\]")
    sentences = defaultdict(set)
    for line in (real_data / "chemprot/train.jsonl").read_text().splitlines():
        text = json.loads(line)["text"]
        sentences[re.sub(r"<< | >>|\[\[ | \]\]", "", text)].add(marker.sub("@ENTITY$", text) if is_masked else text)
    clusters = cluster_texts(text for twins in sentences.values() for text in twins)
    divided = [twins for twins in sentences.values() if len({clusters[text] for text in twins}) > 1]
    assert len(divided) <= (0.01 * len(sentences) if is_masked else 0)
    assert len(set(clusters.values())) > 0.99 * len(sentences)


@pytest.mark.slow
def test_200_000_masked_rows_are_clustered_in_near_linear_time():
    rng, words, sentences = Random(0), [f"w{index}x" for index in range(2000)], set()
    while len(sentences) < 200_000 // 3:
        template = " {} ".join(" ".join(rng.choices(words, k=4)) for _ in range(4))
        sentences.add(frozenset(create_twins(template, rng.choices(words, k=3), "@DRUG$", "@DRUG$")))
    start = time.process_time()
    partition = get_partition(text for twins in sentences for text in twins)
    assert time.process_time() - start < 60
    assert len(partition & sentences) > 0.99 * len(sentences)
