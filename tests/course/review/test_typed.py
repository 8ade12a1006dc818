"""Text stays as it was typed, and only pictures become anything else."""

import random

import pytest
from bs4 import BeautifulSoup

from calaudit_course.review.typed import as_typed

PICTURES = {"a (1).png": {"image/png": "AAAA"}, "b.png": {"image/jpeg": "BBBB"}}
PIECES = [
    *"*_$<>&\"'\\|| \n\n`#[]()!\u2028",
    "299*0.49",
    "<b>",
    "&amp;",
    "word",
    "![x](http://a/b)",
]


def parsed(*arguments):
    return BeautifulSoup(str(as_typed(*arguments)), "html.parser", preserve_whitespace_tags={"div"})


@pytest.mark.parametrize("seed", range(5))
def test_every_character_stays_and_none_becomes_markup(seed):
    rng = random.Random(seed)
    for _ in range(100):
        text = "".join(rng.choices(PIECES, k=40))
        page = parsed(text, None, set(rng.sample(range(60), 20)))
        assert page.get_text() == text
        assert {tag.name for tag in page.find_all()} <= {"div", "span", "mark"}


@pytest.mark.parametrize(
    "text",
    [
        "![](attachment:a (1).png)",
        "![my sums](attachment:a%20(1).png)",
        '![x](<attachment:a (1).png> "title")',
        '<img width=300 src="attachment:a (1).png" onerror="x()">',
    ],
)
def test_a_picture_shows_in_its_place_and_an_unplaced_one_at_the_end(text):
    page = parsed(f"before {text} after", PICTURES)
    sources = [picture["src"] for picture in page("img")]
    assert sources == ["data:image/png;base64,AAAA", "data:image/jpeg;base64,BBBB"]
    assert page.get_text() == "before  after" and "onerror" not in str(page)


@pytest.mark.parametrize(
    "address", ["attachment:page", "attachment:gone", "data:text/html;base64,AA"]
)
def test_what_is_not_a_picture_stays_text(address):
    page = parsed(f"![]({address})", {"page": {"text/html": "AAAA", "image/png": '"><b>'}})
    assert not page("img") and page.get_text() == f"![]({address})"
