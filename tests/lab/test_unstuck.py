"""What a student is told after a restart, after a change of id, and before handing in."""

import re

import altair as alt
import nbformat
import pytest
from IPython.core.interactiveshell import InteractiveShell
from support import ROOT

from calaudit import lab
from calaudit.lab import check, history, look, reminders
from calaudit.lab.marks import Mistake
from calaudit_course.authoring.notebooks import read_source

SOURCE = ROOT / "grading/notebooks/2-audit.md"


@pytest.fixture
def shell(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    shell = InteractiveShell()
    shell.set_custom_exc((Exception,), reminders.remind)
    monkeypatch.setattr(look, "get_ipython", lambda: shell)
    return shell


@pytest.fixture
def run(shell, capsys, monkeypatch):
    """Run a cell in a new IPython, and give what it printed."""
    monkeypatch.setattr(lab, "start", lambda archives=None: None)
    monkeypatch.setattr(lab, "mixture_slider", lambda result: None)

    def run(source):
        capsys.readouterr()
        shell.run_cell(source.partition("### BEGIN HIDDEN")[0], store_history=True)
        return capsys.readouterr().out

    return run


def released(name="2-audit"):
    cells = nbformat.read(ROOT / f"labs/{name}.ipynb", 4).cells
    return {cell.id: cell.source for cell in cells if cell.cell_type == "code"}


@pytest.mark.parametrize("name", ["1-walkthrough", "2-audit", "4-one-number", "5-repairs"])
def test_after_a_restart_no_cell_gives_a_bare_name_error(name, run):
    for source in reversed(released(name).values()):
        assert "NameError" not in run(source), source


def test_the_cells_to_run_are_named_in_order(run):
    said = run(released()["q4"])
    assert re.findall(r"  - (.*)", said) == [
        "the first code cell",
        "under “Your archive”, the cell that sets STUDENT_ID",
        "under “Part 3. The aggregate”, the cell that sets cases, EDGES",
    ]
    assert "“Q5. The error in one number”, the cell that sets ece" in run(released()["q5-ece"])
    assert "NameError" in run("a_name_of_my_own")
    assert 'needs quotes: "wet"' in run("too_high_in = wet  # a slip")
    assert "needs quotes" in run("dict(y=observed, x='n')")


def test_a_traceback_stops_at_the_students_own_line(run):
    said = run("import pandas as pd\ndef mine(table): return table['typo']\nmine(pd.DataFrame())")
    assert "KeyError" in said and "mine" in said and "site-packages" not in said


def test_a_misspelt_column_in_a_chart_gets_one_line(run, shell):
    shell.display_formatter.mimebundle_formatter.for_type(alt.TopLevelMixin, look.show)
    run("import altair as alt, pandas as pd\nbase = alt.Chart(pd.DataFrame({'n': [1]}))")
    said = run("base.mark_point().encode(x='m')")
    assert 'Not yet: your chart asks for the column "m"' in said and len(said) < 250


def test_no_result_by_condition_shows_before_the_prediction(run, shell, monkeypatch):
    cells = [c for c in read_source(SOURCE).cells if c.cell_type == "code"]
    for cell in cells:
        run(cell.source.replace("my_guess = 0", ""))
    part_4 = [cell.id for cell in cells].index("prediction")
    later = [cell.source for cell in cells[part_4:] if "HIDDEN" not in cell.source]
    showing = [s for s in later if re.search(r"\(by_condition|judged|\(result\)|\.diagram", s)]
    assert len(showing) == 4
    for source in showing:
        assert "Make the prediction" in shell.run_cell(source).result.data
    assert lab.once_guessed(0, "result") == "result"
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")  # A marker sees the charts regardless.
    assert lab.once_guessed(..., "result") == "result"


def test_an_unfilled_scaffold_says_so_without_a_traceback(run):
    for name, source in released().items():
        said = run(source.replace('STUDENT_ID = ""', 'STUDENT_ID = "a"'))
        assert "Traceback" not in said, name
        if name in ("q4", "q6", "q7"):
            assert "replace each ..." in said


def test_answers_for_an_earlier_archive_are_pointed_out(capsys):
    assert lab.variant("a") != lab.variant("b")
    answers = {"mix": lambda d, w, s: d + s * (w - d), "wet_season": 0.3, "breaking_share": 0.7}
    lab.sealed("a"), lab.audit("a")
    assert "Recorded" in check.mixture.run(answers | {"STUDENT_ID": "a"})
    assert "⚠" not in capsys.readouterr().out

    lab.sealed("b")
    assert "Any answers to Q3, Q8, Q10, Q11 and Q12" in capsys.readouterr().out
    answers["STUDENT_ID"] = "b"
    with pytest.raises(Mistake, match="`result` was made from"):
        check.mixture.run(answers)
    lab.audit("b")
    assert f"earlier archive, {lab.archive('a').name}" in check.mixture.run(answers)
    assert "Recorded" in check.mixture.run(answers | {"wet_season": 0.6})


def test_a_passing_change_of_id_does_not_disown_a_written_answer():
    lab.sealed("a"), lab.sealed("b")
    assert not history.note("b", "Q8", "Written for a.", seen_late=True)
    lab.sealed("a")
    assert not history.note("a", "Q8", "Written for a.", seen_late=True)
    assert not history.note("a", "Q8", "Rewritten for a.", seen_late=True)
    assert "earlier archive" in history.note("b", "Q8", "Rewritten for a.", seen_late=True)


def test_a_variable_that_hides_a_builtin_is_named():
    notebook = {"min": 0.3}
    exec("def judge(stated, low, high): return min(low, high)", notebook)
    with pytest.raises(Mistake, match="run `del min`"):
        check.verdicts.run(notebook)


def test_readiness_reads_the_answers_and_says_what_it_cannot_see(run, home, monkeypatch):
    notebook = read_source(SOURCE)
    *_, said = [run(cell.source) for cell in notebook.cells if cell.cell_type == "code"]
    assert "Id   solution, which picks variant-" in said
    assert said.count("Cannot see it") == 2 and "READY" not in said

    def saved_with(q8, q12):
        for cell in notebook.cells:
            cell.source = {"q8-cancellation": q8, "q12-statement": q12}.get(cell.id, cell.source)
        nbformat.write(notebook, home / "mine.ipynb")
        return run("lab.ready()")

    monkeypatch.setenv("JPY_SESSION_NAME", "somewhere/mine.ipynb")
    said = saved_with("*Replace this line with your answer.*", "Too - short.")
    assert re.search(r"Q8 .* 0 words.*Q12 .* 2 words.*NOT READY: see Q8 and Q12", said, re.DOTALL)
    assert "\nREADY to hand in" in saved_with("word " * 70, "word " * 130)
    said = run("in_snow = ...\nlab.ready()")
    assert "replace the ... for in_snow with your answer.\n" in said
    assert "NOT READY: see Q11." in said
