"""Formgrader, in Chromium."""

import nbformat
from playwright.sync_api import expect
from support import serving

from calaudit.reading.files import write
from calaudit_course.authoring.simulate import submission
from calaudit_course.grading import grade
from calaudit_course.review.standing import standings


def test_a_marker_sees_the_charts_and_the_key_and_saves_a_mark(
    page, new_course, isolate, tmp_path, monkeypatch
):
    course, script = (
        new_course(),
        "<img src=x onerror='window.ran = 1'><script>window.ran = 1</script>",
    )
    shown = f"+from IPython.display import *\ndisplay(HTML({script!r}), Javascript('window.ran=1'))"
    notebook = submission(
        course, "s1", {"q11": shown, "q12-statement": f"Believe if p<0.4. {script}"}
    )
    write(course.submitted("s1"), nbformat.writes(notebook))
    grade(course, isolate=isolate)
    with serving(["course", "mark", course.root], tmp_path, monkeypatch) as address:
        page.goto(f"{address}/?token=test")
        page.get_by_role("link", name="Submission #1").click()
        expect(page.locator(".output_png img")).to_have_count(3)
        expect(page.locator(".calaudit-key").last).to_contain_text("are too high when condition is")
        expect(page.locator(".calaudit-key input")).to_have_count(14)
        expect(page.get_by_text("Believe if p<0.4. <img")).to_be_visible()
        expect(page.locator("#q1-event")).to_have_attribute("placeholder", "4")
        for name, score in (("q8-cancellation", "4"), ("q12-statement", "7,5")):
            with page.expect_response(lambda response: response.request.method == "PUT"):
                page.locator(f"#{name}").press_sequentially(score)
                page.locator(f"#{name}").blur()
            page.wait_for_timeout(1500)  # Formgrader scrolls to the box.
            page.keep(name)
        page.once("dialog", lambda dialog: dialog.dismiss())
        page.locator("#q12-statement").fill("19")
        page.locator("#q12-statement").blur()
        page.wait_for_timeout(500)
        assert page.evaluate("window.ran") is None
    (own,) = standings(course).students
    assert (own.status, own.total) == ("complete", 47.5)
    page.outside.clear()  # Formgrader's own page asks for MathJax, and works without it.
    page.goto(course.feedback("s1").as_uri())
    expect(page.locator(".output_png img")).to_have_count(3)
    assert page.evaluate("window.ran") is None and not page.outside
