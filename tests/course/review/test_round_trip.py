"""From a Canvas zip, through two packs marked by keyboard, to the sheet and the feedback zip."""

import csv

import nbformat

from calaudit_course.authoring.simulate import submission
from calaudit_course.authoring.wheel import unzipped, zipped

SHEET = """\
Student,ID,SIS User ID,SIS Login ID,Section,Calibration lab (77)
    Points Possible,,,,,100
"Simulated, A",101,,,S1,
"Simulated, B",102,,,S1,
"""
# What each simulated answer says, and the keys that mark it.
KEYS = {
    "Eight by A: 299*0.49.": "a Enter",
    "Twelve by A.": "1 2 3 r 9 Enter",
    "Eight by B.": "1 w Enter",
    "Twelve by B.": "0 c 2 * 3 Space o r Space 4 * 5 Enter",
}


def test_two_markers_take_a_canvas_class_to_its_feedback(
    page, cli, new_course, isolate, file, tmp_path
):
    course, texts, uploads = new_course(), iter(KEYS), {}
    for name in ("simulateda_101_5001_2-audit.ipynb", "simulatedb_102_5002_mine.ipynb"):
        cells = {"q8-cancellation": next(texts), "q12-statement": next(texts)}
        uploads[name] = nbformat.writes(submission(course, name, cells)).encode()
    cli("course", "collect", course.root, file(zipped(uploads), "submissions.zip"))
    cli("course", "grade", course.root, *([] if isolate else ["--no-isolation"]))
    cli("course", "pack", course.root, "--markers", 2, "--out", tmp_path / "packs")

    for number in (1, 2):
        page.goto((tmp_path / f"packs/marker-{number}.html").as_uri())
        for _ in range(2):
            for key in KEYS[page.locator("#answer").inner_text()].split():
                page.keyboard.press(key)
        with page.expect_download() as download:
            page.keyboard.press("s")
        download.value.save_as(tmp_path / download.value.suggested_filename)
    said = cli("course", "merge", course.root, *tmp_path.glob("week12-marks-marker-?.json"))
    assert "Merged 4 marks" in said and "2 complete" in said and not page.outside

    out, back = tmp_path / "marks.csv", tmp_path / "feedback.zip"
    cli(
        "course",
        "export",
        course.root,
        "--sheet",
        file(SHEET),
        "--out",
        out,
        "--feedback-zip",
        back,
    )
    rows = list(csv.reader(out.read_text(encoding="utf-8-sig").splitlines()))
    assert {row[1]: float(row[-1]) for row in rows[2:]} == {"101": 91, "102": 75}
    returned = {name: content.decode() for name, content in unzipped(back.read_bytes()).items()}
    first, second = (returned[name] for name in uploads)
    assert "45.5 of 50" in first and "299*0.49" in first and first.count(" Met:") == 9
    assert "37.5 of 50" in second and "2*3 or 4*5" in second and second.count(" Missed:") == 12
