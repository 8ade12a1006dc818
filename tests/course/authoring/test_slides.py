"""The deck, in Chromium."""

import re

from support import ROOT

from calaudit_course.authoring.slides import save_deck
from calaudit_course.story import Story

FITS = "slides => slides.map(s => s.scrollHeight <= 720 && s.scrollWidth <= 1280)"


def printed_pages(page):
    return len(re.findall(rb"/Type\s*/Page\b", page.pdf(prefer_css_page_size=True)))


def test_the_deck_fits_and_prints(page, cli, tmp_path):
    cli("slides", "--story", "hospital", "--out", deck := tmp_path / "deck.html")
    page.goto(deck.as_uri() + "#/11")
    notes = page.locator("aside.notes").all_text_contents()
    minutes = [int(re.search(r"(\d+) min", text)[1]) for text in notes]
    assert (len(minutes), sum(minutes)) == (21, 50)
    assert "cardiac" not in page.content()  # That is the lab's model.
    counts = "elective 200 130 170 +40 emergency 200 130 90 −40 together 400 260 260 0"
    assert page.locator(".present tbody").inner_text().split() == counts.split()

    page.emulate_media(media="print")
    assert page.locator(".slide:visible").evaluate_all(FITS) == [True] * 21
    assert page.locator(".slide > [style*=zoom]").count() == 0
    assert printed_pages(page) == 21
    assert not page.outside


def test_long_words_are_shrunk_to_fit(page, tmp_path):
    story = Story.load(ROOT / "tests/inputs/story-claims.toml").model_copy(
        update={"lecture_event": "a very long event " * 20}
    )
    save_deck(deck := tmp_path / "deck.html", story)
    page.goto(deck.as_uri() + "?print-pdf")
    page.wait_for_selector(".pdf-page")
    page.emulate_media(media="print")
    assert page.locator(".slide:visible").evaluate_all(FITS) == [True] * 21
    assert printed_pages(page) == 21


def test_only_a_deck_is_replaced(cli, file, monkeypatch):
    monkeypatch.setattr("calaudit_course.authoring.slides.deck", lambda story: "A deck")
    assert "already exists" in cli("slides", "--out", file("mine", "mine.html"), status=2)
