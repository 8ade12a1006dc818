"""Story files: their words, their Python names, and the refusal of faulty ones."""

import keyword

import pytest
from support import ROOT

from calaudit.errors import InputError
from calaudit_course.story import Story

RACING = (ROOT / "grading/stories/racing.toml").read_text(encoding="utf-8")


@pytest.fixture
def changed(file):
    """Load the racing story with some of its text replaced."""

    def load(*pairs):
        text = RACING
        for old, new in pairs:
            assert old in text
            text = text.replace(old, new)
        return Story.load(file(text, "mine.toml"))

    return load


def test_racing_keeps_its_answer_names():
    names = [text for name, text in Story.load().words().items() if name.endswith("_var")]
    assert names == ["races", "dry", "wet", "wet_share", "edited_race", "wet_season", "in_snow"]


def test_articles_and_capitals_follow_the_story(changed):
    story = changed(('"a race"', '"an MRI scan"'), ('"races"', '"mRNA tests"'))
    assert story.fill("{{A_case}}, {{Case}}, {{Cases}}, {{Second}}") == (
        "An MRI scan, MRI scan, mRNA tests, Wet"
    )
    assert (
        story.fill("{{id_column}} {{first_id}} {{lecture_file}}") == "mri_scan M0001 mrna_tests.csv"
    )


@pytest.mark.parametrize(
    "cases, first, second",
    [
        ("claims", "global", "return"),
        ("cases", "follow-up", "type 2"),
        ("sets", "lab", "café"),
        ("areas", "areas", "per m½"),
    ],
)
def test_variables_are_valid_and_hide_nothing(changed, cases, first, second):
    story = changed(
        ('"races"', f'"{cases}"'), ("dry =", f'"{first}" ='), ("wet =", f'"{second}" =')
    )
    names = [text for name, text in story.words().items() if name.endswith("_var")]
    assert all(name.isidentifier() and not keyword.iskeyword(name) for name in names)
    assert len(set(names)) == len(names) and not {"claims", "cases", "lab"} & set(names)


@pytest.mark.parametrize(
    "old, new, said",
    [
        ('cases = "races"', "", "cases: this key is missing"),
        ("reader =", "raeder =", "raeder: a story has no such key"),
        ('"a race"', '"race"', 'case: it must start with "a" or "an"'),
        ('"a race"', '"a condition"', "case: the archive already has a column"),
        ('"a season"', '""', "period: it is empty"),
        ("car 27", "car <27>", "lab_event: it holds '<'"),
        ("car 27", "car 14", "lab_event: it must differ"),
        ("threshold = 3", 'threshold = "3"', "result.threshold: it should be a whole number"),
        ("threshold = 3", "threshold = 1", "result.threshold: it should be greater than or equal"),
        ("worst = 20", "worst = 4", "result.worst: it must be at least 2 more"),
        ('"P#"', '"P3"', "result.label: it needs one #"),
        ('"position"', '"Finish place"', "result.column: use small letters"),
        ('"pit_stops"', '"position"', "hindsight.column: the archive already has"),
        ("DNF =", "NA =", "result.failures.NA: pandas would not read 'NA' as text"),
        ("DNF =", "P1 =", "result.failures.P1: a code must hold no digit"),
        ("DNF =", "99 =", "result.failures.99: '99' must start with a letter"),
        ('dry = "a dry race", ', "", "condition.seen: it needs exactly 2"),
        ("snow =", "Wet =", "condition: the three conditions need three different names"),
        ("format = 1", "format = 2", "format: it should be 1"),
        ('"a season"', "a season", "not valid TOML. Invalid value (at line 12"),
    ],
)
def test_a_faulty_story_is_refused_with_the_key_and_the_reason(changed, old, new, said):
    with pytest.raises(InputError) as refusal:
        changed((old, new))
    assert said in str(refusal.value)


def test_a_story_saved_by_notepad_is_read(file):
    assert Story.load(file(RACING.replace("\n", "\r\n").encode("utf-8-sig"))) == Story.load()


def test_an_unknown_story_lists_the_shipped_ones_and_makes_nothing(cli, tmp_path):
    said = cli("course", "init", tmp_path / "course", "--story", "hospitals", status=2)
    assert "hospital, invoices, racing" in said and not (tmp_path / "course").exists()


def test_the_guide_shows_the_whole_racing_story():
    assert RACING in (ROOT / "grading/guide.md").read_text(encoding="utf-8")
