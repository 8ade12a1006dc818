"""Formgrader, in Chromium, with MathJax served from this machine and without it."""

from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from support import need, serving

MATHJAX = Path("/usr/share/javascript/mathjax")  # Debian's libjs-mathjax.
READY = "window.formgrader?.grades?.loaded && MathJax.loaded"  # It then moves the focus no more.


@pytest.fixture(scope="module")
def served(new_class, tmp_path_factory):
    klass = new_class()
    for student in ("ann", "bo"):
        klass.hand_in(student, q8=klass.awkward)
    words = ["course", "mark", klass.course.root]
    with (
        pytest.MonkeyPatch.context() as patch,
        serving(words, tmp_path_factory.mktemp("jupyter"), patch) as address,
    ):
        yield klass, address


def local_mathjax(route):
    address = route.request.url
    name = urlsplit(address).path.split("/", 5)[5]
    if name == "latest.js":  # On the CDN this loads the newest MathJax.js.
        script = f'<script src="{address.replace(name, "MathJax.js")}"></script>'
        route.fulfill(body=f"document.write({script!r})", content_type="text/javascript")
    else:
        route.fulfill(path=MATHJAX / name, headers={"Access-Control-Allow-Origin": "*"})


def test_no_slip_changes_a_mark_and_the_shortcuts_work(page, served):
    """The first page has MathJax, and the others have no internet."""
    klass, address = served
    need(MATHJAX.is_dir(), "MathJax is not installed: apt install libjs-mathjax")
    page.route("https://*/ajax/libs/mathjax/**", local_mathjax)
    for student in ("ann", "bo"):
        klass.override(student, 4)
    refusals = []
    page.on("dialog", lambda dialog: (refusals.append(dialog.message), dialog.accept()))
    score = page.locator("#q8-cancellation")

    def arrive(number):
        expect(page.get_by_text(f"Submission {number} / 2")).to_be_visible()
        page.wait_for_function(READY)

    def enter(text, key):
        score.select_text()
        page.keyboard.type(text)
        page.keyboard.press(key)

    def marks():
        return sorted(klass.entry(student)[0] for student in ("ann", "bo"))

    page.goto(f"{address}/?token=test")
    page.get_by_role("link", name="Submission #1").click()
    arrive(1)
    assert page.evaluate("Boolean(MathJax.InputJax?.TeX)")
    expect(page.locator(".typed", has_text="Dry:")).to_have_text(klass.awkward.partition("\n")[0])
    expect(page.locator(".typed img")).to_have_count(1)
    expect(page.locator(".calaudit-key").last).to_contain_text("too high")
    expect(page.locator(".calaudit-key li")).to_have_count(14)
    expect(page.locator(".calaudit-key input")).to_have_count(0)
    assert page.locator(".output_png img").count() >= 2 and page.evaluate("window.ran") is None

    typos = [(text, "Tab") for text in ("0/5", "x", "½", " ")]
    for number, slip in enumerate(
        [("35", "Control+."), ("-2", "Tab"), ("1e", "Escape"), *typos], 1
    ):
        enter(*slip)
        expect(score).to_have_value("4")
        assert len(refusals) == number
    score.click()
    page.keep("formgrader")
    score.hover()
    page.mouse.wheel(0, 120)
    page.mouse.wheel(0, 120)
    page.locator(".help").click()
    expect(page.get_by_text("Keyboard shortcuts")).to_be_visible()
    expect(score).to_have_value("4")
    page.get_by_role("button", name="Close").last.click()
    expect(page.locator("#help-dialog")).to_have_count(0)
    assert marks() == [4, 4]

    page.unroute("https://*/ajax/libs/mathjax/**")
    enter("2,5", "Control+.")
    arrive(2)
    assert not page.evaluate("Boolean(MathJax.InputJax?.TeX)")
    score.select_text()
    page.keyboard.press("Control+,")
    arrive(1)
    assert marks() == [2.5, 4] and len(refusals) == 7


def test_only_resolve_confirms_the_earlier_mark(page, served):
    klass, address = served
    klass.override("ann", 5, "Lovely.", extra=1)
    klass.hand_in("ann", q8="A changed answer.")
    with klass.course.gradebook() as book:
        number = book.find_submission_notebook("2-audit", "week12", "ann").id
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(f"{address}/?token=test")
    resolve = page.locator(".mark-graded:visible")

    def visit():
        page.goto(f"{address}/formgrader/submissions/{number}/")
        page.wait_for_function(READY)
        expect(resolve).to_have_count(1)

    page.route("**/api/comments?*", lambda route: None, times=1)  # A slow request stops no key.
    visit()
    page.locator("#q8-cancellation").focus()
    page.keyboard.press("Control+.")  # Passing by confirms nothing.
    page.wait_for_url(lambda url: number not in url)
    visit()
    page.locator("#q8-cancellation").select_text()
    page.keyboard.type("35")
    resolve.click()
    expect(page.locator("#q8-cancellation")).to_have_value("5")
    expect(page.locator(".calaudit-notice")).to_contain_text("5 + 1 extra by Formgrader with")
    page.keep("formgrader-resolve")

    for text, button, wanted in [("Changed.", ".mark-graded", 6), ("Again.", ".full-credit", 5)]:
        klass.hand_in("ann", q8=text)
        visit()
        with page.expect_response("**/api/grade/*"):
            page.locator(f".pull-right:has(#q8-cancellation) {button}").click()
        own = klass.standing("ann")
        assert own.marks["q8-cancellation"] == wanted
        assert own.comments["q8-cancellation"] == ("Lovely." if wanted == 6 else "")
