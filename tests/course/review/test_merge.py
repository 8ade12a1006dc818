"""`course merge`: what is applied, what is listed, and what is refused."""

import json

import pytest

FOUR, THREE = [1, 1, 1, 0.5, 0.5], [1, 1, 1, 0, 0]


@pytest.fixture
def merge(cli, klass):
    klass.hand_in("ann")
    return lambda *words, **options: cli("course", "merge", klass.course.root, *words, **options)


def test_one_markers_latest_mark_wins_and_the_overwritten_one_is_named(klass, merge):
    first, second, third = (
        klass.saved(name, {"ann": ticks}, comment, "marker-1")
        for name, ticks, comment in [("1", FOUR, "299*0.49"), ("2", THREE, ""), ("3", FOUR, "")]
    )
    assert "Merged 1 mark." in merge(first) and klass.entry("ann") == (4, "299*0.49")
    assert "Merged 0 marks. The gradebook already had 1." in merge(first, first)
    said = merge(third)
    assert (
        f"Overwritten:\n  ann, q8-cancellation: 4 (ticks 1 1 1 0.5 0.5) by marker-1 in {first}"
        in said
    )
    for words in ([second], [first, second, "--replace"]):
        assert "its marker has given a later mark" in merge(*words)
        assert klass.entry("ann") == (4, None)


def test_a_disagreement_stays_listed_until_it_is_settled(klass, merge, cli):
    klass.hand_in("bo")
    one = klass.saved("one", {"ann": FOUR, "bo": THREE})
    two = klass.saved("two", {"ann": THREE, "bo": THREE}, "Good.")
    said = merge(one, two, "--replace")
    assert f"ann, q8-cancellation: 4 (ticks 1 1 1 0.5 0.5) by one in {one}; 3 (ticks" in said
    assert (klass.entry("ann"), klass.entry("bo")) == ((None, None), (3, "Good."))
    assert "Disagreements" in merge(one) and "Markers disagree" in klass.standing("ann").notes[0]
    assert "with 2 answers" in cli("course", "pack", klass.course.root, "--out", klass.folder)
    assert "Disagreements" not in merge(two, "--replace") and klass.entry("ann") == (3, "Good.")
    assert "overruled" in merge(one) and klass.entry("ann") == (3, "Good.")
    assert "Overwritten" in merge(one, "--replace") and klass.entry("ann") == (4, None)

    assert "The 4 counts" in merge(klass.saved("other ticks", {"ann": FOUR[::-1]}))
    klass.override("ann", comment="A comment settles nothing.")
    assert "Disagreements" in merge(one)
    klass.override("ann", 4)  # Resolve.
    assert "Disagreements" not in merge(one)


def test_work_done_in_formgrader_is_kept(klass, merge):
    klass.override("ann", comment="See me.")
    first = klass.saved("first", {"ann": FOUR}, "Good.", "marker-1")
    merge(first)
    assert klass.entry("ann") == (4, "See me.\nGood.")
    klass.override("ann", 2)
    assert "Formgrader's 2 came later, and stays" in merge(first, "--replace")
    second = klass.saved("second", {"ann": THREE}, marker="marker-1")
    assert "Disagreements" in merge(second) and klass.entry("ann") == (2, "See me.\nGood.")
    assert "2 by Formgrader with" in merge(second, "--replace") and klass.entry("ann") == (3, None)
    klass.override("ann", None)
    assert "erased in Formgrader" in merge(second) and klass.entry("ann") == (None, None)
    assert "Merged 1 mark" in merge(second, "--replace")


def test_two_comments_are_a_disagreement_and_erasing_a_score_erases_its_comment(klass, merge):
    merge(klass.saved("one", {"ann": FOUR}, "Good."))
    assert "Disagreements" in merge(klass.saved("two", {"ann": FOUR}, "Copied."))
    klass.override("ann", None)
    merge(klass.saved("three", {"ann": THREE}))
    assert klass.entry("ann") == (3, None)


def test_a_file_of_format_1_lists_the_mark_for_the_newer_rubric_first(klass, merge, file):
    saved = json.loads(klass.saved("saved", {"ann": FOUR}).read_bytes())
    mark = {
        key: value for key, value in saved["marks"][0].items() if key not in ("browser", "time")
    }
    older = mark | {"id": "1", "boxes": ["Old wording."] * 5, "ticks": [1, 0, 0, 0, 0]}
    merge(file(json.dumps(saved | {"format": 1, "marks": [mark | {"id": "2"}, older]})))
    assert klass.entry("ann") == (4, None)


def test_a_file_with_a_byte_order_mark_is_read(klass, merge, file):
    merge(file(b"\xef\xbb\xbf" + klass.saved("saved", {"ann": FOUR}).read_bytes()))
    assert klass.entry("ann") == (4, None)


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
        (json.dumps(json.loads(text) | {"format": 3}), "format"),
        (json.dumps(json.loads(text) | {"course": "x"}), "another course"),
    ]:
        assert reason in merge(good, file(bad, "bad.json"), status=2)
    assert klass.entry("ann") == (None, None)
