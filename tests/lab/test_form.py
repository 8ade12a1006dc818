"""The form of notebook 3."""

import io
import sys
from dataclasses import fields
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect
from support import ROOT

import calaudit
from calaudit.lab.form import AuditForm
from calaudit.show import report

INPUTS = ROOT / "tests/inputs"
LOG = (
    b"question,probability,outcome,sky\na,0.9,yes,dry\nb,0.2,no,wet\nc,0.7,yes,dry\nd,0.6,no,wet\n"
)


@pytest.fixture
def form(monkeypatch, home):
    monkeypatch.chdir(home)
    monkeypatch.setattr(report, "notebook_html", lambda result: f"{len(result.cases)} cases")
    return AuditForm()


def choose(form, **values):
    for name, value in values.items():
        form.fields[name].value = value
    form.run.click()


def test_every_option_has_a_field_and_a_blank_form_declares_nothing(form):
    assert list(form.fields) == [item.name for item in fields(calaudit.AuditPlan)]
    form.receive("log.csv", LOG)
    form.run.click()
    assert form.result.plan == calaudit.AuditPlan()


def test_what_is_shown_belongs_to_the_present_file_and_choices(form):
    form.receive("log.csv", LOG)
    for name, value in {
        "by": ("sky",),
        "tolerance": "0,05",
        "limits": "Mine.\n",
        "bins": "4",
    }.items():
        form.run.click()
        assert "4 cases" in form.shown.value
        form.fields[name].value = value
        assert form.result is None and not form.shown.value
    Path("log.csv").write_bytes(LOG + b"<e>,0.5,no,dry\n")
    form.run.click()
    assert "&lt;e&gt;" in form.preview.value and "5 cases" in form.shown.value
    assert form.result.plan == calaudit.AuditPlan(by="sky", tolerance=0.05, limits="Mine.", bins=4)
    assert form.more.get_title(0) == "More options (in use: bins)"
    choose(form, bins="many")
    assert form.result is None and "bins must be a whole number" in form.shown.value


def test_an_upload_is_kept_and_replaces_no_other_file(form):
    form.receive("log.csv", LOG.replace(b"0.7", b"7"))
    choose(form, success="no", by=("sky",))
    assert "row 4" in form.shown.value and "is the field “" in form.shown.value
    for _ in range(2):
        form.receive("log.csv", LOG)
        assert form.file.value == "log-2.csv" and "different log.csv" in form.preview.value
    assert b",7," in Path("log.csv").read_bytes() and Path("log-2.csv").read_bytes() == LOG
    form.run.click()  # The mended file keeps its choices.
    assert list(form.result.cases.outcome) == [0, 1, 0, 1] and form.result.plan.by == ("sky",)
    form.receive("other.csv", b"chance,won\n0.9,1\n0.2,0\n")
    assert form.options() == {"probability": "chance", "outcome": "won"}


def test_classes_take_a_column_each_in_their_order(form):
    form.file.value = str(INPUTS / "half-precision.csv")
    form.fields["classes"].value = "fox, cat, dog"
    for place, name in enumerate(["fox", "cat", "dog"]):
        form.fields["probability"].children[place].value = name
    choose(form, outcome=("label",))
    assert list(form.result.views) == ["top-label", "fox", "cat", "dog"]
    assert [box.value for box in form.fields["probability"].children] == ["fox", "cat", "dog"]


def test_a_sheet_prices_and_a_second_file_can_be_chosen(form):
    frame, data = pd.read_csv(io.BytesIO(LOG)), io.BytesIO()
    with pd.ExcelWriter(data) as book:
        frame.to_excel(book, sheet_name="2025", index=False)
        frame[:2].to_excel(book, sheet_name="2026", index=False)
    form.receive("log.xlsx", data.getvalue())
    assert "--sheet" in form.preview.value
    choose(form, sheet="2026")
    assert form.result.rows["used"] == 2
    form.file.value = str(INPUTS / "bets-american.csv")
    choose(form, odds=("price",), probability=(), success="W")
    assert form.result.cases.probability[:2] == pytest.approx([0.6, 0.4])
    form.file.value = str(INPUTS / "two-files-forecasts.csv")
    choose(form, outcomes=str(INPUTS / "two-files-outcomes.csv"), id=("case",))
    assert list(form.result.cases.outcome) == [1, 0, 0, 1, 0, 1]


def test_a_file_that_was_not_ready_is_read_when_audit_is_pressed(form):
    form.file.value = "log.csv"
    form.run.click()
    assert "no file" in form.preview.value and form.result is None
    Path("log.csv").write_bytes(LOG)
    form.run.click()
    assert form.result.rows["used"] == 4


def test_saving_again_says_where_the_earlier_report_went(form):
    for content in (LOG, LOG + b"e,0.5,no,dry\n"):
        Path("log.csv").write_bytes(content)
        form.file.value = "log.csv"
        form.save.click()
    assert "earlier-1" in form.saved.value
    assert calaudit.check("my-report/earlier-1", "log.csv").resolved == 1


def test_on_colab_it_points_to_files_in_place_of_the_upload(monkeypatch):
    monkeypatch.setitem(sys.modules, "google.colab", object())
    (advice,) = AuditForm().upload.children
    assert "<b>Files</b>" in advice.value


def test_a_learner_uploads_audits_and_saves(page, kit, run_all, file):
    def pick(path):
        with page.expect_file_chooser() as chooser:
            page.get_by_role("button", name="Upload a file").click()
        chooser.value.set_files(path)

    run_all("3-your-own-forecasts.ipynb")
    expect(page.get_by_text("example.csv begins like this")).to_be_visible()
    pick(INPUTS / "european.csv")
    expect(page.get_by_text("european.csv begins like this")).to_be_visible()
    page.locator(".calaudit-by select").select_option("météo")
    page.locator(".calaudit-limits textarea").fill("Only my own town.")
    page.keep("form")
    page.get_by_role("button", name="Save the report").click()
    expect(page.get_by_text("Open it from the file browser")).to_be_visible()
    page.keep("form-saved")
    statement = (kit / "my-report/statement.md").read_text(encoding="utf-8")
    assert "Only my own town." in statement and "mouillé" in statement
    assert (kit / "european.csv").read_bytes() == (INPUTS / "european.csv").read_bytes()
    pick(file("probability,outcome\n" + "0.5,1\n" * 2_000_000, "large.csv"))
    expect(page.get_by_text("large.csv is over 10 MB")).to_be_visible()
