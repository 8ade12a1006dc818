"""From a platform's zip to the exported files, through the commands."""

import csv

import nbformat

from calaudit.reading.files import write
from calaudit_course.authoring.wheel import unzipped

SHEET = """\
Student,ID,Section,Lab (8)
Points Possible,,,100.00
Simulated A,101,A,
Simulated B,102,A,
Simulated C,103,A,
"""


def rows(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


def test_a_total_reaches_the_sheet_and_outlives_a_wrong_file(
    course, cli, download, work, file, tmp_path, isolate
):
    def command(name, *words, **options):
        return cli("course", name, course.root, *words, **options)

    files = {"=simá_LATE_101_5001_a.ipynb": work("a"), "simb_102_5002_a.pdf": "%PDF"}
    command("collect", download(files))
    command("grade", *([] if isolate else ["--no-isolation"]))
    with course.gradebook() as book:
        for name, score in {"q8-cancellation": 4, "q12-statement": 7}.items():
            grade = book.find_grade(name, "2-audit", "week12", "101")
            grade.manual_score, grade.needs_manual_grade = score, False
        book.db.commit()
    command("collect", download({"=simá_LATE_101_5009_b.ipynb": '{"cells": []}'}))

    out, feedback, sheet = tmp_path / "marks.csv", tmp_path / "back.zip", file(SHEET)
    command("export", "--out", out)
    assert [[row[key] for key in ("name", "status", "total", "late")] for row in rows(out)] == [
        ["'=simá", "complete", "47", "yes"],
        ["simb", "no-notebook", "", ""],
    ]
    assert "5009_b.ipynb" in rows(out)[0]["notes"]

    said = command("export", "--sheet", sheet, "--out", out, "--feedback-zip", feedback)
    assert all(part in said for part in ("50 to 100", "102: no-notebook", "C): no submission"))
    assert [row["Lab (8)"] for row in rows(out)] == ["100.00", "94.00"]
    ((name, notebook),) = unzipped(feedback.read_bytes()).items()
    assert name == "=simá_LATE_101_5009_b.ipynb"
    nbformat.validate(nbformat.reads(notebook.decode(), 4))
    assert b"47" in notebook
    write(tmp_path / "unzipped" / name, notebook)
    for returned in (feedback, tmp_path / "unzipped"):
        assert "own feedback" in command("collect", returned, status=2)

    fresh = tmp_path / "fresh.csv"
    assert "exists" in command("export", "--out", fresh, "--feedback-zip", sheet, status=2)
    assert sheet.read_text(encoding="utf-8") == SHEET and not fresh.exists()
