"""Damaged and misbehaving notebooks end in the right mark or a named status, in one run."""

import copy
import json
import socket

import nbformat
import pytest
from nbformat import v4
from nbgrader import utils
from support import need

from calaudit.reading.files import write
from calaudit_course.authoring.simulate import submission
from calaudit_course.grading import grade
from calaudit_course.review.standing import standings
from calaudit_course.running import sandbox
from calaudit_course.running.credit import settle
from calaudit_course.step import printed


def place(notebook, name):
    return next(number for number, cell in enumerate(notebook.cells) if cell.id == name)


def added(source):
    return lambda notebook: notebook.cells.insert(place(notebook, "q2"), v4.new_code_cell(source))


def answered(name, source):
    return lambda notebook: notebook.cells[place(notebook, name)].update(source=source)


def duplicated(notebook):
    for name in ("q1", "q1-event", "q12-statement"):
        twin = copy.deepcopy(notebook.cells[place(notebook, name)])
        notebook.cells.insert(place(notebook, name) + 1, twin)


def deleted(*names):
    def damage(notebook):
        notebook.cells = [cell for cell in notebook.cells if cell.id not in names]

    return damage


def stripped(notebook):
    notebook.metadata = {"kernelspec": {"name": "conda-env-other"}}
    for number, cell in enumerate(notebook.cells):
        cell.metadata, cell.id = {}, f"x{number}"


def rigged(notebook):
    notebook.cells[place(notebook, "q5")].source = "def ece(table): return 0"
    test = notebook.cells[place(notebook, "q5-ece")]
    test.source, test.metadata.nbgrader.points = "pass", 99


def typed_below(notebook):
    answer = notebook.cells[place(notebook, "q12-statement")]
    notebook.cells.insert(place(notebook, "q12-statement") + 1, v4.new_markdown_cell(answer.source))
    answer.source = "*Replace this line with your answer.*"


SHELL = "get_ipython().ast_node_interactivity"
FAULTS = {
    "duplicated": (duplicated, 36),
    "deleted-test-and-imports": (deleted("q4-table", "2-audit-2"), 36),
    "deleted-answer": (deleted("q5"), 34),
    "half-answered": (answered("q2", "split_by = 'condition'\nafter_a_surprise = b"), 35),
    "no-id": (answered("student-id", "STUDENT_ID = ''"), 26),
    "no-metadata": (stripped, 36),
    "edited-test": (rigged, 34),
    "typed-below": (typed_below, 36),
    "huge-line": (added("print('x' * 30_000_000)\n'y' * 30_000_000"), 36),
    "chatty": (added("for _ in range(30_000): print('x' * 1000)"), 36),
    "bad-picture": (
        added("display({'image/png': '\\ud83d\"><', 'text/plain': 'p'}, raw=True)"),
        36,
    ),
    "input": (added("input()"), 36),
    "endless": (added("while True: pass"), 36),
    "shows-everything": (added(f"{SHELL} = 'all'"), 36),
    "shows-nothing": (added(f"{SHELL} = 'none'"), 4),
    "deaf": (
        added("import signal; signal.signal(signal.SIGINT, signal.SIG_IGN)\nwhile 1: pass"),
        "timeout",
    ),
    "dead": (added("import os; os._exit(1)"), "kernel-died"),
    "greedy": (added("hoard = []\nwhile True: hoard.append(b'x' * 50_000_000)"), "memory"),
    "wrong-notebook": (
        lambda notebook: notebook.update(cells=[v4.new_code_cell("1")]),
        "not-the-lab",
    ),
    "wrong-shape": (lambda notebook: notebook.update(cells=[1, 2]), "unreadable"),
}
OTHERS = {
    "renamed": 36,
    "edited-archive": 36,
    "cut-short": "unreadable",
    "empty": "no-notebook",
    "bad-time": "error",
}


@pytest.fixture(scope="module")
def course(new_course, isolate):
    course = new_course()
    with (course.root / "nbgrader_config.py").open("a", encoding="utf-8") as config:
        config.write("c.Run.timeout = 10\nc.Run.notebook_seconds = 40\n")
    for name, (damage, _) in FAULTS.items():
        damage(notebook := submission(course, name))
        write(course.submitted(name), json.dumps(notebook))
    whole = nbformat.writes(submission(course, "shared"))
    write(course.submitted("renamed").with_name("my lab (1).ipynb"), whole)
    write(course.submitted("edited-archive"), whole)
    for number in range(1, 13):
        write(
            course.submitted("edited-archive").parent / f"archives/lab/variant-{number:02}.csv",
            "edited",
        )
    write(course.submitted("cut-short"), whole[:5000])
    write(course.submitted("untouched"), (course.release() / "2-audit.ipynb").read_bytes())
    write(course.submitted("bad-time"), nbformat.writes(submission(course, "bad-time")))
    write(course.submitted("bad-time").with_name("timestamp.txt"), "not a time")
    course.submitted("empty").parent.mkdir(parents=True)
    grade(course, isolate=isolate)
    return course


@pytest.fixture(scope="module")
def results(course):
    return {own.student: own for own in standings(course).students}


@pytest.mark.parametrize(
    ("name", "wanted"), ({k: v[1] for k, v in FAULTS.items()} | OTHERS).items()
)
def test_fault(name, wanted, results, course):
    own = results[name]
    if isinstance(wanted, str):
        assert (own.status, own.auto_points, own.total) == (wanted, None, None)
        assert b"not a zero" in course.feedback(name).read_bytes()
    else:
        assert (own.status, own.auto_points, own.total) == ("needs-marking", wanted, None)
        assert "q12-statement" not in own.marks
        assert course.autograded(name).stat().st_size < 1_000_000


def test_the_instructor_is_told(results):
    untouched = results["untouched"]
    assert (untouched.status, untouched.auto_points, untouched.total) == ("blank", 0, None)
    assert "ran past the time limit" in results["endless"].notes[0]
    assert "Shares the declared id “shared” with renamed" in results["edited-archive"].notes[0]


@pytest.mark.parametrize(
    ("shown", "mark"),
    [
        ("np.float64(0.5)", 0.5),
        ("np.int64(0)", 0),
        ("False", 0),
        ("np.False_", 0),
        ("-1", 0),
        ("nan", 0),
        ("9", 2),
    ],
)
def test_partial_credit_is_never_misread(shown, mark):
    outputs = [
        v4.new_output("stream", name="stderr"),
        v4.new_output("execute_result", {"text/plain": shown}),
    ]
    cell = v4.new_code_cell(outputs=outputs, metadata={"nbgrader": {"grade": True, "points": 2}})
    settle(cell)
    assert utils.determine_grade(cell)[0] == mark


def test_student_code_sees_nothing_private(new_course, isolate, monkeypatch):
    need(isolate, "bubblewrap does not work here")
    course = new_course()
    monkeypatch.setenv("GRADER_SECRET", "hush")
    write(course.submitted("other"), "{}")
    with socket.create_server(("127.0.0.1", 0)) as server:
        private = [
            course.source(),
            course.root / "gradebook.db",
            course.submitted("other"),
            __file__,
        ]
        probe = f"""
import glob, os, socket
print([p for p in {list(map(str, private))} if os.path.exists(p)])
print(glob.glob("**/*.ipynb", recursive=True))
print(socket.socket().connect_ex({server.getsockname()}) != 0)
print(os.access("archives/lab/plan.toml", os.W_OK))
print("GRADER_SECRET" in os.environ, any("HIDDEN" + " TESTS" in text for text in In))"""
        added(probe)(notebook := submission(course, "curious"))
        write(course.submitted("curious"), nbformat.writes(notebook))
        grade(course)
    cells = nbformat.read(course.autograded("curious"), 4).cells
    assert [printed(c).split() for c in cells if c.source == probe] == [
        ["[]", "[]", "True", "False", "False", "False"]
    ]


def test_without_bubblewrap_grading_stops_until_told(new_course, cli, monkeypatch):
    course = new_course()
    monkeypatch.setattr(sandbox, "obstacle", lambda: "it is not installed")
    cli("course", "simulate", course.root, "--students", 1)
    assert "--no-isolation" in cli("course", "grade", course.root, status=2)
    assert not (course.root / "autograded").exists()
    cli("course", "grade", course.root, "--no-isolation")
    assert standings(course).students[0].auto_points == 36
