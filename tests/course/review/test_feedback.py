"""What a student gets back, as a page and as a notebook."""

import nbformat
from nbconvert import HTMLExporter
from playwright.sync_api import expect

from calaudit.reading.files import write
from calaudit_course.grading import grade
from calaudit_course.review.feedback import feedback_notebooks, write_feedback
from calaudit_course.review.rubric import questions
from calaudit_course.review.standing import standings

SECRETS = ("HIDDEN", "_expect", "_marks", "[unweighted-ece]", "Key for", "Both conditions miss")


def both(course, student):
    write_feedback(course, found := standings(course))
    notebook = feedback_notebooks(course, found)[student].decode()
    nbformat.validate(nbformat.reads(notebook, 4))
    return course.feedback(student).read_text(encoding="utf-8"), notebook


def test_it_shows_the_points_and_the_comment_on_a_phone(page, klass, cli):
    course, comment = klass.course, "299*0.49 and 300*0.5, ``` <b>not</b> $5 or $6"
    klass.hand_in("ann", q8=klass.awkward, q12="x" * 300)
    klass.override("ann", 7, question="q12-statement")
    klass.override("ann", comment="Weigh by n.", question="q5-ece")
    cli("course", "merge", course.root, klass.saved("saved", {"ann": [1, 0.5, 0, 1, 1]}, comment))
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(course.feedback("ann").as_uri())
    expect(page.locator("header h1")).to_have_text("45.5 of 50")
    boxes = questions(course)["q8-cancellation"].boxes
    said = ["Met", "Partly met", "Missed", "Met", "Met"]
    points = [f"{word}: {box}" for word, box in zip(said, boxes, strict=True)]
    expect(page.locator(".points span")).to_have_text(points)
    expect(page.locator("blockquote .typed")).to_have_text(["Weigh by n.", comment])
    expect(page.locator("#q5-ece")).to_contain_text("Lost 1")
    expect(page.locator(".answer").first).to_contain_text(klass.awkward.partition("\n")[0])
    expect(page.locator(".answer img")).to_have_count(1)
    page.locator("summary").click()
    assert page.locator(".output_png img").count() >= 2
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.evaluate("window.ran") is None and not page.outside

    html, notebook = both(course, "ann")
    assert not [secret for secret in SECRETS if secret in html + notebook]
    assert "attachment" not in notebook  # Colab draws only a picture that is in the text.
    assert "45.5 of 50" in notebook and f"Missed:** {boxes[2]}" in notebook
    page.set_content(
        HTMLExporter(template_name="basic").from_notebook_node(nbformat.reads(notebook, 4))[0]
    )
    expect(page.get_by_text(comment)).to_have_count(1)
    expect(page.get_by_text(klass.awkward.partition("\n")[0])).to_have_count(2)
    expect(page.get_by_alt_text("A pasted picture")).to_have_count(2)
    assert page.evaluate("window.ran") is None


def test_ticks_and_comments_do_not_outlive_their_score_or_answer(klass, cli):
    klass.hand_in("ann")
    cli("course", "merge", klass.course.root, klass.saved("saved", {"ann": [1] * 5}, "Lovely."))
    assert all("40 of 41 so far" in text and "Met:" in text for text in both(klass.course, "ann"))
    klass.override("ann", 2)
    assert all("Lovely." in text and "Met:" not in text for text in both(klass.course, "ann"))
    klass.hand_in("ann", q8="Changed.")
    for text in both(klass.course, "ann"):
        assert "35 of 36 so far" in text and "provisional" in text and "Lovely." not in text
    write(klass.course.submitted("ann"), "A newer upload.")
    assert all("not been graded" in text for text in both(klass.course, "ann"))


def test_a_blank_or_unreadable_notebook_is_shown_no_score(klass, isolate):
    course = klass.course
    write(course.submitted("blank"), (course.release() / "2-audit.ipynb").read_bytes())
    write(course.submitted("broken"), "{")
    grade(course, isolate=isolate)
    for text in [*both(course, "blank"), *both(course, "broken")]:
        assert "No mark yet" in text and "not a zero" in text and "0 of " not in text
