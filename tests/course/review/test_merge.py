"""`course merge`: what is applied, what is listed, and what is refused."""

import json

import pytest

FOUR, THREE = [1, 1, 1, 0.5, 0.5], [1, 1, 1, 0, 0]


@pytest.fixture
def merge(cli, klass):
    klass.hand_in("ann")
    return lambda *words, **options: cli("course", "merge", klass.course.root, *words, **options)


def test_merging_again_changes_nothing_and_a_revision_wins_in_any_order(klass, merge):
    first = klass.saved("first", {"ann": FOUR}, "299*0.49")
    second = klass.saved("second", {"ann": THREE}, replaces=["first"])
    assert "Merged 1 mark." in merge(first) and klass.entry("ann") == (4, "299*0.49")
    assert "Merged 0 marks. The gradebook already had 1." in merge(first, first)
    for files in ([second, first], [first], [first, second]):
        assert "Disagreements" not in merge(*files)
        assert klass.entry("ann") == (3, None)


def test_a_disagreement_is_listed_and_only_replace_settles_it(klass, merge):
    klass.hand_in("bo")
    one = klass.saved("one", {"ann": FOUR, "bo": THREE})
    two = klass.saved("two", {"ann": THREE, "bo": THREE}, "Good.")
    said = merge(one, two, "--replace")
    assert f"ann, q8-cancellation: 4 in {one} (ticks 1 1 1 0.5 0.5); 3 in {two}" in said
    assert (klass.entry("ann"), klass.entry("bo")) == ((None, None), (3, "Good."))
    merge(one)
    assert "4 in the gradebook" in merge(two) and klass.entry("ann") == (4, None)
    merge(two, "--replace")
    assert klass.entry("ann") == (3, "Good.")
    assert "Disagreements" in merge(klass.saved("other ticks", {"ann": THREE[::-1]}))


def test_work_done_in_formgrader_is_kept(klass, merge):
    klass.override("ann", comment="See me.")
    first = klass.saved("first", {"ann": FOUR}, "Good.")
    merge(first)
    assert klass.entry("ann") == (4, "See me.\nGood.")
    klass.override("ann", 2)
    assert "Formgrader's 2 came later, and stays" in merge(first)
    assert "Disagreements" in merge(klass.saved("second", {"ann": THREE}, replaces=["first"]))
    assert klass.entry("ann") == (2, "See me.\nGood.")


@pytest.mark.parametrize("change", [{"q8": "Another answer."}, {"typed_id": "another id"}])
def test_a_mark_is_never_applied_to_a_changed_answer_or_archive(klass, merge, change):
    saved = klass.saved("saved", {"ann": FOUR})
    klass.hand_in("ann", **change)
    assert "ann, q8-cancellation: the answer has changed" in merge(saved, "--replace")
    assert klass.entry("ann") == (None, None)


def test_a_mark_waits_while_a_newer_upload_is_not_graded(klass, merge):
    saved = klass.saved("saved", {"ann": FOUR})
    klass.course.submitted("ann").write_bytes(b"{}")
    assert "the submission is now not-graded" in merge(saved)
    assert klass.entry("ann") == (None, None)


def test_one_bad_file_stops_the_whole_merge(klass, merge, file):
    good = klass.saved("good", {"ann": FOUR})
    text = good.read_text(encoding="utf-8")
    for bad, reason in [
        (text[:-20], "Invalid JSON"),
        ("<!DOCTYPE html>", "Save marks writes"),
        (text.replace("0.5", "50"), "0, 0.5 or 1"),
        (text.replace("0.5, ", ""), "each box needs one tick"),
        (json.dumps(json.loads(text) | {"format": 2}), "format"),
        (json.dumps(json.loads(text) | {"course": "x"}), "another course"),
    ]:
        assert reason in merge(good, file(bad, "bad.json"), status=2)
    assert klass.entry("ann") == (None, None)
