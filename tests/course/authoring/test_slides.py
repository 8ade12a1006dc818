"""The deck, in Chromium."""

import re

from playwright.sync_api import expect


def test_the_deck_fits_and_prints(page, cli, file, tmp_path):
    cli("slides", "--out", deck := tmp_path / "deck.html")
    assert "already exists" in cli("slides", "--out", file("mine", "mine.html"), status=2)
    page.goto(deck.as_uri())
    minutes = [
        re.search(r"(\d+) min", text)[1] for text in page.locator("aside.notes").all_text_contents()
    ]
    assert (len(minutes), sum(map(int, minutes))) == (21, 50)
    assert "car 27" not in page.content()
    for number in range(21):
        page.evaluate(f"Reveal.slide({number})")
        slide = page.locator(".present > .slide")
        assert slide.evaluate("s => s.scrollHeight <= 720 && s.scrollWidth <= 1280"), number + 1
    page.evaluate("Reveal.slide(11)")
    assert page.locator(".present table").inner_text().split()[4:9] == [
        "dry",
        "200",
        "130",
        "170",
        "+40",
    ]
    page.goto(deck.as_uri() + "?print-pdf")
    expect(page.locator(".pdf-page")).to_have_count(21)
    assert not page.outside
