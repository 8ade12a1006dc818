"""A pack, in Chromium and in Firefox."""

import json

import pytest
from firefox import firefox
from playwright.sync_api import expect

from calaudit_course.review.pack import write_packs
from calaudit_course.review.standing import standings


@pytest.fixture
def open_pack(page, klass, tmp_path):
    def start():
        (path,) = write_packs(klass.course, standings(klass.course), 1, tmp_path / "packs").answers
        page.set_viewport_size({"width": 1280, "height": 620})
        page.goto(path.as_uri())

    errors = []
    page.on("pageerror", errors.append)
    yield start
    assert not errors and not page.outside


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def save(page, path):
    with page.expect_download() as download:
        page.keyboard.press("s")
    download.value.save_as(path)
    return json.loads(path.read_bytes())["marks"]


def test_marks_are_keyed_kept_saved_and_revised(page, klass, open_pack, cli, tmp_path):
    for student in ("ann", "bo"):
        klass.hand_in(student, q8=klass.awkward, q12="A simulated word or two. " * 40)
    open_pack()
    expect(page.locator("#answer")).to_have_text(klass.awkward.partition("\n")[0])
    expect(page.locator("#answer img")).to_have_js_property("naturalWidth", 1)
    expect(page.get_by_text("# <b>Roughly</b>.")).to_be_hidden()
    press(page, "n")
    expect(page.get_by_text("# <b>Roughly</b>.")).to_be_visible()
    press(page, "Enter")
    expect(page.locator("#said")).to_contain_text("Nothing is ticked")
    press(page, "1 w 3 3 Shift+Digit4 5 9 c")
    page.keyboard.type("Is 299*0.49 right?")
    page.reload()
    expect(page.locator("#score")).to_have_text("3 of 5")
    expect(page.locator("#comment")).to_have_value("Is 299*0.49 right?")
    press(page, "Enter")
    expect(page.locator("#twins")).to_contain_text("you gave 3 of 5")
    press(page, "0 c ArrowDown Enter a")
    for frame in ("html", "#scroll", "#boxes", "#reference"):
        assert page.locator(frame).evaluate("e => e.scrollHeight <= e.clientHeight"), frame
    expect(page.locator("#saved")).to_have_text("2 marks not saved to a file")
    first = save(page, tmp_path / "first.json")
    assert [mark["ticks"] for mark in first] == [[1, 0.5, 0, 0.5, 1], [0] * 5]
    assert {mark["comment"] for mark in first} == {"Is 299*0.49 right?"}
    expect(page.locator("#saved")).to_contain_text("All marks saved")
    expect(page.locator("#said")).to_contain_text("Left out: 1 answer")

    # Another browser takes up the file, and revises one mark with the mouse.
    page.evaluate("localStorage.clear()")
    page.reload()
    page.locator("#open").set_input_files(tmp_path / "first.json")
    expect(page.locator("#said")).to_contain_text("Took in 2")
    press(page, "ArrowLeft")
    page.locator("#boxes li span").first.click()
    press(page, "Enter")
    expect(page.locator("#saved")).to_have_text("1 mark not saved to a file")
    save(page, tmp_path / "second.json")
    cli("course", "merge", klass.course.root, tmp_path / "second.json", tmp_path / "first.json")
    assert sorted(klass.entry(student)[0] for student in ("ann", "bo")) == [1, 3]
    assert page.evaluate("window.ran") is None


def test_a_resubmission_is_beside_its_earlier_text_and_mark(page, klass, open_pack, cli, tmp_path):
    klass.hand_in("ann", q8="Dry is too high.")
    klass.override("ann", 9, question="q12-statement")
    cli("course", "merge", klass.course.root, klass.saved("old", {"ann": [1, 1, 0, 0, 0.5]}, "No."))
    klass.override("ann", 2.5, extra=1)
    klass.hand_in("ann", q8="Dry is too low.")
    open_pack()
    expect(page.locator("#earlier h3")).to_have_text("Earlier answer: 2.5 of 5 + 1 extra")
    expect(page.locator("#earlier p")).to_have_text("No.")
    expect(page.locator("#texts mark")).to_have_text(["low", "high"])
    press(page, "b Enter")
    expect(page.locator("#finished")).to_be_visible()
    save(page, tmp_path / "new.json")
    assert "1 complete" in cli("course", "merge", klass.course.root, tmp_path / "new.json")
    assert klass.entry("ann") == (2.5, "No.") and klass.standing("ann").total == 35 + 3.5 + 9


def test_no_slip_of_the_hand_changes_a_mark(page, klass, open_pack, tmp_path):
    klass.hand_in("ann")
    open_pack()
    press(page, "a")
    page.locator("#next").dblclick()
    expect(page.locator("#score")).to_have_text("– of 9")
    press(page, "ArrowLeft")
    page.keyboard.type("good work")
    expect(page.locator("#changed")).to_contain_text("Your mark is still 5 of 5")
    page.keep("pack-changed")
    assert [mark["ticks"] for mark in save(page, tmp_path / "marks.json")] == [[1] * 5]
    press(page, "Escape")
    expect(page.locator("#score")).to_have_text("5 of 5")


def test_a_pack_is_marked_kept_and_saved_in_firefox(klass, cli, tmp_path):
    klass.hand_in("ann", q8=klass.awkward, q12="A simulated word or two. " * 40)
    (path,) = write_packs(klass.course, standings(klass.course), 1, tmp_path / "packs").answers
    with firefox(tmp_path) as tab:
        tab.open(path)
        assert tab.text("#answer").strip() == klass.awkward.partition("\n")[0]
        tab.press("1 w 3 c O K")
        tab.open(path)
        assert tab.text("#score") == "2.5 of 5"
        tab.press("Enter a c ArrowDown Enter ArrowLeft g o o d w o r k s")
        assert "still 2.5 of 5" in tab.text("#changed")
        assert tab.evaluate("document.documentElement.scrollHeight <= innerHeight")
        assert "1 complete" in cli("course", "merge", klass.course.root, tab.download())
        assert tab.evaluate("window.ran") is None and not tab.errors()
    assert (klass.entry("ann"), klass.standing("ann").total) == ((2.5, "OK"), 35 + 2.5 + 9)
