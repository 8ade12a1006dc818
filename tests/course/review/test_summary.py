"""The class summary."""

from bs4 import BeautifulSoup

from calaudit_course.review.rubric import questions
from calaudit_course.review.standing import standings
from calaudit_course.review.summary import write_summary
from calaudit_course.running.saved_marks import Codes


def summary(course):
    page = BeautifulSoup(write_summary(course, standings(course)).read_bytes(), "html.parser")
    rows = [[cell.text for cell in row("td") if cell.text] for row in page("tr")]
    return page.text, {row[0]: row[1:] for row in rows if row}


def test_it_names_who_waits_and_then_gives_the_rates_and_means(klass, cli):
    course = klass.course
    for student in ("ann", "bo", "cy"):
        klass.hand_in(student, q12="Own words." if student == "bo" else "The very same words.")
    one = klass.saved("one", {"ann": [1, 1, 1, 1, 0]})
    cli("course", "merge", course.root, one)
    text, rows = summary(course)
    assert rows["q8-cancellation"] == ["2 not marked yet"] and rows["q5-ece"][0] == "1.0 of 2"
    assert "q8-cancellation: bo; cy" in text and "q12-statement: ann; cy\n" in text
    assert rows[Codes.load(course).of("bo")] == ["bo"]

    cli("course", "merge", course.root, klass.saved("two", {"bo": [1, 0.5, 0, 0, 0]}))
    klass.override("cy", 5)
    _, rows = summary(course)
    assert rows["q8-cancellation"] == ["3.5 of 5", "1 of 3"]
    rates = [rows[box][0] for box in questions(course)["q8-cancellation"].boxes]
    assert rates == ["100%", "75%", "50%", "50%", "0%"]
    means = [rows[marker][0] for marker in ("one", "two", "Formgrader")]
    assert means == ["4.0 of 5", "1.5 of 5", "5.0 of 5"]
