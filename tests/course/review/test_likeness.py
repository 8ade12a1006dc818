"""The flags. All the answers here are simulated."""

import pytest
from bs4 import BeautifulSoup

from calaudit_course.review.likeness import changed, from_draft, phrases, twins
from calaudit_course.review.typed import as_typed

OWN = (
    "In the 40-60% bin there are 245 dry races and 291 wet. The model expected 122 successes in "
    "the dry and 145 in the wet. Dry had 178 and wet had 85. Together that is 263 against 267, so "
    "the aggregate point is right. With more wet races the point would drop below the line."
)
OTHER = (
    "Take the 40-60% bin, with 245 dry races and 291 wet ones. We expected 122 and 145 successes "
    "but got 178 and 85. The two misses add up to nearly nothing, so the aggregate is right, "
    "although only for this share of wet races."
)


def test_a_copy_with_other_numbers_is_a_twin_and_an_own_answer_on_the_same_bin_is_not():
    copy = OWN.replace("245", "275").replace("178", "206").replace("right", "correct").upper()
    assert twins([OWN, OTHER, copy, OWN, "", ""]) == [[3, 2], [], [0, 3], [0, 2], [], []]
    assert twins([]) == [] and twins([""]) == [[]]


def test_a_draft_is_found_when_reworded_or_buried_but_not_from_a_few_shared_phrases():
    draft = set(phrases(OWN))
    assert from_draft(OWN.replace("races", "events").replace("point", "dot"), draft)[0] > 0.8
    assert min(from_draft("filler " * 300 + OWN * 2, draft)[1]) == len("filler ") * 300
    assert from_draft(OTHER, draft) == from_draft("the aggregate point", draft) == (0, set())


@pytest.mark.parametrize(
    ("before", "after", "gone", "came"),
    [
        ("dry is too high here", "dry is far too low here", ["high"], ["far", "low"]),
        ("a miss of +40.", "a miss of −40.", ["+40"], ["−40"]),
        ("170 > 130", "170 < 130", [">"], ["<"]),
        (
            "| dry | 170 |\n| wet | 40 |",
            "| dry | 171 |\n| wet | -40 |",
            ["170", "40"],
            ["171", "-40"],
        ),
        ("![a](attachment:a) one", "![b c](attachment:a) two", ["one"], ["two"]),
    ],
)
def test_what_a_resubmission_changed_is_highlighted(before, after, gone, came):
    pages = [
        as_typed(text, None, places)
        for text, places in zip((before, after), changed(before, after), strict=True)
    ]
    assert [[m.text for m in BeautifulSoup(page, "html.parser")("mark")] for page in pages] == [
        gone,
        came,
    ]
