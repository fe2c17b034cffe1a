from collections import Counter

from medaug.augment.standalone import augment_records
from medaug.core.records import Record


def test_rows_are_repeated_evenly():
    records = [Record(text, text, label="a") for text in ("rash", "fever", "cough")]
    rows, _ = augment_records(records, "oversample", seed=1, count=7)
    assert sorted(Counter(row.text for row in rows).values()) == [2, 2, 3]
