"""Each student's feedback page, rewritten whenever their marks or comments change."""

import hashlib
import logging
import re

import nbformat
from nbconvert import HTMLExporter
from nbgrader.api import Gradebook
from nbgrader.converters import GenerateFeedback

from calaudit.reading.files import write

from ..course import ASSIGNMENT, NOTEBOOK, Course
from ..running import records
from ..running.repair import Template
from .pages import render

MATHJAX = re.compile(r'<script src="https://[^"]*mathjax[^"]*">\s*</script>')  # No formulas here.
UNNAMED = re.compile(r'<a href="#([\w-]+)">(?:Test cell|Written response)</a>')
RECEIPTS = ("timestamp.txt", "submission_secret.txt")  # The exchange addresses feedback by these.


class Feedback:
    """nbgrader's own page, from one exporter, so that its template is compiled only once."""

    def __init__(self, course: Course) -> None:
        self.course = course
        stock = GenerateFeedback(coursedir=course.folders(), config=course.config.copy())
        self.exporter = HTMLExporter(
            config=stock.config, log=logging.Logger("feedback", logging.ERROR)
        )
        for preprocessor in stock.preprocessors:
            self.exporter.register_preprocessor(preprocessor)

    def refresh(self, book: Gradebook, student: str) -> None:
        record, path = records.load(self.course, student), self.course.feedback(student)
        marks = record["failure"] or _marks(book, student)
        state = hashlib.sha256(repr([record["stamp"], marks]).encode()).hexdigest()
        if record["feedback"] == state and path.is_file():
            return
        if record["failure"]:
            page = str(render("no_mark.html", reason=record["reason"]))
        else:
            notebook = nbformat.read(self.course.autograded(student), 4)
            page, _ = self.exporter.from_notebook_node(notebook, self.course.resources(student))
        write(path, _tidied(page))
        for name in RECEIPTS:
            if (receipt := self.course.submitted(student).with_name(name)).is_file():
                write(path.with_name(name), receipt.read_bytes())
                write(self.course.autograded(student).with_name(name), receipt.read_bytes())
        records.store(self.course, student, record | {"feedback": state})


def refresh_graded(course: Course) -> None:
    """Put the latest manual marks and comments into the feedback."""
    feedback = Feedback(course)
    with course.gradebook() as book:
        for student, stamp in records.stamps(course, Template(course)).items():
            if records.is_current(course, student, stamp):
                feedback.refresh(book, student)


def _tidied(page: str) -> str:
    """nbgrader's template numbers its contents by line, and calls every question "Test cell"."""
    page = page.replace("<ol>", '<ol style="list-style: none">', 1)
    return UNNAMED.sub(r'<a href="#\1">\1</a>', MATHJAX.sub("", page))


def _marks(book: Gradebook, student: str) -> list:
    book.db.expire_all()
    found = book.find_submission_notebook(NOTEBOOK, ASSIGNMENT, student)
    grades = [
        (g.id, g.auto_score, g.manual_score, g.extra_credit, g.needs_manual_grade)
        for g in found.grades
    ]
    comments = [(comment.id, comment.comment) for comment in found.comments]
    return [sorted(grades), sorted(comments), found.late_submission_penalty]
