from medaug.augment.standalone import augment_records
from medaug.core.records import Record


def test_a_sentence_goes_before_or_after_and_the_rest_is_kept(wordnet):
    rows, _ = augment_records([Record("1", "pain fell by 2.5%", "A trial", "yes")], "distract", per_example=12)
    assert {(row.context, row.label) for row in rows} == {("A trial", "yes")}
    after = [row for row in rows if row.text.startswith("pain fell by 2.5%. ")]
    before = [row for row in rows if row.text.endswith(". pain fell by 2.5%")]
    assert after and before and len(after) + len(before) == 12
    assert all(" is " in row.edits[0].text for row in rows)
