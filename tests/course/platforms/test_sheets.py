"""Marks filled into a Canvas gradebook and a Moodle worksheet."""

import csv
import io
import random

import pytest

from calaudit import InputError
from calaudit_course.platforms.fill import fill
from calaudit_course.platforms.sheets import read_sheet
from calaudit_course.platforms.uploads import Upload
from calaudit_course.review.standing import Standing, Standings

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Notes,Week 12 Quiz (7),Calibration lab (8),Final Score
,,,,,,,Manual Posting,
    Points Possible,,,,,,10.00,100.00,(read only)
"Simulated, Á",101,s1,sima,A,- call back,9,,90
=Simulated B,102,s2,simb,A,,8,EX,80
Simulated C,103,101,simc,A,,7,12.00,70
"""
MOODLE = """\
Identifier,Full name,Group,Online text,Grade,Maximum Grade,Grade can be changed,\
Last modified (grade),Feedback comments
Participant 7,Simulated Á,Team_1,{text},,10.00,Yes,-,- see me
Participant 8,Simulated B,R&D,,,10.00,Yes,-,
Participant 9,Simulated C,R&D,,,10.00,Yes,-,
Participant 10,Simulated D,Default group,,,10.00,No,-,
"""


@pytest.fixture
def filled(file):
    """Fill a sheet from (platform, id, name, total out of 50), and give its rows and the rest."""

    def run(text, *students, column=None, replace=False, separator=","):
        sheet = read_sheet(file(text), column)
        standings = [
            Standing(student=id_, name=name, late=False, notes=[], status="blank", total=total)
            for _, id_, name, total in students
        ]
        uploads = {id_: Upload(name, platform, id_) for platform, id_, name, _ in students}
        done = fill(sheet, Standings(standings, {"all": 50}, []), uploads, replace)
        text = sheet.content(done.rows).decode("utf-8-sig")
        grid = csv.reader(io.StringIO(text), delimiter=separator)
        return list(grid), "\n".join(done.left + done.limited)

    return run


def test_a_canvas_sheet_holds_only_who_and_this_assignment(filled):
    students = [("Canvas", str(number), "team_1", 45) for number in (101, 102, 103, 104)]
    grid, said = filled(CANVAS, *students, column="calibration")
    assert grid == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Calibration lab (8)"],
        ["", "", "", "", "", "Manual Posting"],
        ["    Points Possible", "", "", "", "", "100.00"],
        ["Simulated, Á", "101", "s1", "sima", "A", "90.00"],
    ]
    assert all(line in said for line in ("102: excused", "already has 12.00", "104: not in"))
    grid, _ = filled(CANVAS, *students, column="8", replace=True)
    assert [row[-1] for row in grid[3:]] == ["90.00", "90.00"]


def canvas_import(grid, grades, groups):
    """A model of Canvas's import. Each cell is an edit, a blank clears, and a group shares it."""
    for row in (row for row in grid[1:] if row[1]):
        if row[-1] != grades[row[1]]:
            for member, group in groups.items():
                if group == groups[row[1]]:
                    grades[member] = row[-1]


def test_canvas_takes_each_groups_mark_and_keeps_any_entered_since_the_download(filled):
    rng = random.Random(0)
    for _ in range(30):
        groups = {str(user): rng.randrange(6) for user in range(101, 113)}
        rows = "".join(f"=Simulated,{user},A,\n" for user in groups)
        uploaders = {group: user for user, group in rng.sample(sorted(groups.items()), 5)}
        totals = {group: rng.choice([None, 0, 20, 45]) for group in uploaders}
        students = [("Canvas", user, "team", totals[group]) for group, user in uploaders.items()]
        grid, _ = filled(f"Student,ID,Section,Lab (8)\nPoints Possible,,,50\n{rows}", *students)
        assert all(row[0] == "'=Simulated" for row in grid[2:])

        since = {group: rng.choice(["", "7.00"]) for group in range(6)}
        grades = {user: since[group] for user, group in groups.items()}
        canvas_import(grid, grades, groups)
        wanted = since | {group: f"{t:.2f}" for group, t in totals.items() if t is not None}
        assert grades == {user: wanted[group] for user, group in groups.items()}


@pytest.mark.parametrize("column", [None, "i", "essay"])
def test_no_column_is_guessed(column, filled):
    with pytest.raises(InputError, match=r"Week 12 Quiz \(7\); Calibration lab \(8\)"):
        filled(CANVAS, column=column)


def test_a_whole_name_picks_its_column_over_a_longer_one(filled):
    grid, _ = filled(CANVAS.replace("Week 12 Quiz", "Calibration lab 2"), column="Calibration lab")
    assert grid[0][-1] == "Calibration lab (8)"


def test_split_names_semicolons_and_decimal_commas(filled):
    text = (
        "\ufeffLastName;FirstName;ID;Section;Lab (8);Final Score (2027)\n"
        "Points Possible;;;;1.000,00;(read only)\nSimulated;Á;101;A;;\n"
    )
    grid, said = filled(text, ("Canvas", "101", "sima", 33.5), separator=";")
    assert (grid[2], said) == (["Simulated", "Á", "101", "A", "670,00"], "")


def test_a_mark_goes_only_to_a_row_that_is_certainly_its_own(filled):
    grid, said = filled(
        CANVAS,
        ("folder", "101", "101", 1),  # One student's Canvas id, and another's student number.
        ("folder", "SimA", "SimA", 2),
        ("Moodle", "103", "Someone Else", 3),
        ("Canvas", "anon-aB3xZ", "", 4),
        column="lab",
        replace=True,
    )
    assert [row[-1] for row in grid[3:]] == ["4.00"]
    assert all(part in said for part in ("more than one row", "Someone Else", "anonymous"))
    grid, said = filled(CANVAS, ("folder", "s1", "", 1), ("folder", "sima", "", 2), column="lab")
    assert len(grid) == 3 and said.count("matches the same row") == 2


def test_a_moodle_worksheet_keeps_what_its_import_needs_and_marks_in_range(filled):
    grid, said = filled(
        MOODLE.format(text="long " * 100_000),
        ("Moodle", "7", "A Simulated", 53),
        ("Moodle", "8", "Participant", -2),
        ("Moodle", "9", "Simulated C", None),
        ("Moodle", "10", "Simulated D", 25),
    )
    assert grid == [
        ["Identifier", "Full name", "Group", "Grade", "Maximum Grade", "Last modified (grade)"],
        ["Participant 7", "Simulated Á", "Team_1", "10.00", "10.00", "-"],
        ["Participant 8", "Simulated B", "R&D", "0.00", "10.00", "-"],
    ]
    assert all(part in said for part in ("10.6 was written as 10", "blank", "does not allow"))


def test_a_moodle_groups_mark_goes_to_its_members(filled):
    groups = [("Moodle", "7", "RD", 40), ("Moodle", "8", "Team 1", 30), ("Moodle", "9", "Gone", 5)]
    grid, said = filled(MOODLE, *groups)
    assert [row[3] for row in grid[1:]] == ["6.00", "8.00", "8.00"]
    assert "the upload is from Gone, but that row is for Simulated C" in said


@pytest.mark.parametrize("text", ["", "name,mark\na,1\n", "Student,ID,Lab (8)\nA,1,\n"])
def test_another_kind_of_sheet_is_refused(text, filled):
    with pytest.raises(InputError, match="Canvas"):
        filled(text)
