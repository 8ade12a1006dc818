"""What a student is told after a restart, a slip, or a change of id."""

import re

import altair as alt
import nbformat
import pytest
from IPython.core.interactiveshell import InteractiveShell
from support import ROOT

from calaudit import lab
from calaudit.lab import reminders, student, theme
from calaudit_course.authoring.notebooks import read_source

SOLVED = {
    cell.id: cell
    for cell in read_source(ROOT / "grading/notebooks/2-audit.md").cells
    if cell.cell_type == "code" and cell.id != "ready"
}


@pytest.fixture
def shell(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    shell = InteractiveShell()
    shell.set_custom_exc((Exception,), reminders.remind)
    monkeypatch.setattr(theme, "get_ipython", lambda: shell)
    return shell


@pytest.fixture
def run(shell, capsys, monkeypatch):
    """Run a cell in a new IPython, and give what it printed, with its lines joined."""
    monkeypatch.setattr(lab, "start", lambda archives=None: None)
    monkeypatch.setattr(lab, "bin_slider", lambda student_id, lower, upper: None)
    monkeypatch.setattr(shell.display_formatter, "active_types", ["text/plain"])

    def run(source):
        capsys.readouterr()
        shell.run_cell(source.partition("### BEGIN HIDDEN")[0], store_history=True)
        return " ".join(capsys.readouterr().out.split())

    return run


def released(name="2-audit"):
    cells = nbformat.read(ROOT / f"labs/{name}.ipynb", 4).cells
    return {cell.id: cell.source for cell in cells if cell.cell_type == "code"}


def test_after_a_restart_no_cell_gives_a_traceback(run):
    for source in reversed(released().values()):
        assert "Traceback" not in run(source), source


def test_a_name_that_is_not_defined_gets_one_true_message(run):
    run("def outcomes(table): return 1")
    said = run(released()["q1-event"])
    assert "`outcome` is not defined, but `outcomes` is" in said
    said = run("too_high_in = wet")
    assert "is not defined. Run the cells above" in said and "in quotes" in said
    run(released()["q1"])
    assert "keep its name exactly" in run(released()["q1-event"])
    run("def outcome(table): return table['Position']")
    assert re.search(
        "KeyError: 'Position'. The columns are.* position", run(released()["q1-event"])
    )
    run("def outcome(table): return tabel")
    assert "`tabel` is not defined" in run(released()["q1-event"])


def test_a_traceback_stops_at_the_students_own_line(run):
    said = run("import pandas as pd\ndef mine(table): return table['typo']\nmine(pd.DataFrame())")
    assert "KeyError" in said and "mine" in said and "site-packages" not in said


def test_a_misspelt_column_in_a_chart_gets_one_line(run, shell):
    shell.display_formatter.active_types = shell.display_formatter.format_types
    shell.display_formatter.mimebundle_formatter.for_type(alt.TopLevelMixin, theme.show)
    run("import altair as alt, pandas as pd\nbase = alt.Chart(pd.DataFrame({'n': [1]}))")
    said = run("base.mark_point().encode(x='m')")
    assert 'Not yet: your chart asks for the column "m"' in said and len(said) < 250


def test_no_variable_of_the_students_breaks_a_given_cell(run, shell):
    """Before each given cell, every name is reused but the id, the guess and the libraries."""
    kept = {"STUDENT_ID", "my_guess", "lab", "calaudit", "pd", *shell.user_ns}
    for cell in SOLVED.values():
        if cell.metadata.nbgrader.grade:
            continue
        if cell.metadata.nbgrader.solution:
            run(cell.source)
            continue
        shell.user_ns.update(dict.fromkeys(shell.user_ns.keys() - kept, 0.5))
        assert shell.run_cell(cell.source).success, cell.source
        run("import altair as alt, numpy as np, pandas as pd\nmy_guess = 0.7")


def test_no_result_by_condition_shows_before_the_prediction(run, shell, monkeypatch):
    held_back = 0
    for cell in SOLVED.values():
        if not cell.metadata.nbgrader.grade:
            shown = shell.run_cell(cell.source.replace("my_guess = 0", "")).result
            held_back += "Make the prediction" in str(getattr(shown, "data", ""))
    assert held_back == 6
    assert lab.once_guessed(0, "result") == "result"
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")  # A marker sees the charts regardless.
    assert lab.once_guessed(..., "result") == "result"


def test_an_unfilled_scaffold_says_so_without_a_traceback(run):
    for name, source in released().items():
        said = run(source.replace('STUDENT_ID = ""', 'STUDENT_ID = "a"'))
        assert "Traceback" not in said, name
        if re.fullmatch(r"q\d+-\w+", name):
            assert re.search(r"[Rr]eplace (each|the) \.\.\.", said), name


def test_an_answer_for_another_archive_is_named_with_the_questions_to_redo(run):
    broken, quiet = student.tampered(lab.archive("a"))
    run(f"faulty_columns, edited_race, caught_by = ['race'], {broken.race[quiet]!r}, 'lock'")
    assert "✓" in run("STUDENT_ID = 'a'\n" + released()["q3-validate"])
    said = run("STUDENT_ID = 'b'\n" + released()["q3-validate"])
    assert f"answer for {lab.archive('a').name}, but your id picks {lab.archive('b').name}" in said
    assert "redo Q3, Q8, Q10, Q11 and Q12." in said


def test_a_variable_that_hides_a_builtin_is_named(run):
    run("min = 0.3\ndef judge(stated, low, high): return min(low, high)")
    assert "run `del min`" in run(released()["q9-verdicts"])
