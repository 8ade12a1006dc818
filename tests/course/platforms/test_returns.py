"""The names and kinds of the files in a feedback zip."""

from calaudit.reading.files import write
from calaudit_course.authoring.wheel import unzipped
from calaudit_course.platforms.collect import collect
from calaudit_course.platforms.returns import feedback_zip
from calaudit_course.platforms.uploads import load_uploads
from calaudit_course.review.standing import Standing, Standings


def returned(course, unmarked=()):
    standings = []
    for student in course.students():
        write(course.feedback(student), f"page of {student}")
        total = None if student in unmarked else 40
        standings.append(Standing(student, "", False, [], status="needs-marking", total=total))
    notebooks = {student: f"notebook of {student}".encode() for student in course.students()}
    done = feedback_zip(course, Standings(standings, {}, []), load_uploads(course), notebooks)
    return unzipped(done.content), [line.partition(":")[0] for line in done.left]


def test_canvas_gets_a_notebook_under_the_latest_uploads_ids(course, download, work):
    files = {
        "sima_101_5001_2-audit.ipynb": work("a"),
        "team_1_LATE_102_5002_a.ipynb": work("b"),
        "simc_103_5003_my_link.ipynb": work("c"),
        "simd_104_5004_week12.zip": download({"a.ipynb": work("d")}).read_bytes(),
        "anon_aB3xZ_5005_a.ipynb": work("e"),
        "simf_106_5006_a.pdf": "%PDF",
        "simg_107_5007_a.ipynb": work("g"),
    }
    collect(course, download(files))
    collect(course, download({"sima_101_6001_again.ipynb": work("a")}))
    collect(course, download({"emailed.ipynb": work("h")}))
    found, left = returned(course, unmarked=["107"])
    assert unzipped(found.pop("simd_104_5004_week12.zip")) == {"feedback.html": b"page of 104"}
    assert found == {
        "sima_101_6001_again.ipynb": b"notebook of 101",
        "groupteam1_LATE_102_5002_a.ipynb": b"notebook of 102",
        "simc_103_5003_my_feedback-link.ipynb": b"notebook of 103",
        "anon_aB3xZ_5005_a.ipynb": b"notebook of anon-aB3xZ",
    }
    assert left == ["106", "107", "emailed"]


def test_moodle_gets_a_page_in_each_participants_folder(course, download, work):
    names = ["Sim_É_7_assignsubmission_file_a.ipynb", "Team 1_8_assignsubmission_file/a.ipynb"]
    names.append("Default group_assignsubmission_file/a.ipynb")
    collect(course, download(dict.fromkeys(names, work("a"))))
    assert returned(course)[1] == ["Default group"]
    assert returned(course)[0] == {
        "Sim É_7_assignsubmission_file_/feedback.html": b"page of 7",
        "Team 1_8_assignsubmission_file_/feedback.html": b"page of 8",
    }


def test_a_class_from_a_folder_gets_a_page_each(course, download, work):
    collect(course, download({"s1.ipynb": work("a")}))
    assert returned(course) == ({"s1.html": b"page of s1"}, [])
