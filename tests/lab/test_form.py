"""The form of notebook 3."""

import io
import re
from contextlib import suppress

import pandas as pd
import pytest
from playwright.sync_api import expect
from support import ROOT

from calaudit.lab import transfer
from calaudit.lab.transfer import OwnAudit
from calaudit.reading.loading import Upload

INPUTS = ROOT / "tests/inputs"
LOG = "question,probability,outcome,sky\na,0.9,yes,dry\nb,0.2,no,wet\nc,0.7,yes,dry\nd,0.6,no,wet\n"


@pytest.fixture
def form(monkeypatch):
    monkeypatch.setattr(transfer, "notebook_html", lambda result: "drawn")
    return OwnAudit()


def upload(form, text, name="log.csv"):
    form.load(Upload(name, text if isinstance(text, bytes) else text.encode()))


def choose(form, **values):
    for name, value in values.items():
        form.fields[name].value = value
    form.run.click()


def in_sight(form):
    return {name for name, box in form.fields.items() if box in form.main.children}


def test_a_mended_file_keeps_its_choices_and_another_inherits_none(form):
    upload(form, LOG.replace("0.7", "7"))
    choose(form, success="no", by=["sky"])
    assert "row 4" in form.shown.value and "“Scale”" in form.shown.value
    assert "--" not in form.shown.value and {"scale", "success"} <= in_sight(form)
    upload(form, LOG.replace("0.7", "0,7"))  # Worse: now it cannot be read at all.
    form.run.click()
    assert form.result is None and "row 4" in form.preview.value
    upload(form, LOG, "log (1).csv")
    form.run.click()
    assert list(form.result.cases.outcome) == [0, 1, 0, 1] and form.result.plan.by == ("sky",)
    upload(form, LOG.replace("0.", "0.1"), "other.csv")
    form.run.click()
    assert list(form.result.cases.outcome) == [1, 0, 1, 0] and form.result.plan.options() == {}


def test_a_bad_cell_does_not_become_the_header(form):
    rows = [f"{n},0.{n % 9 + 1},{n % 2}" for n in range(30)]
    rows[21] = "twenty-one,about half,outcome"
    upload(form, "My log\n\n#,p,y\n" + "\n".join(rows))
    assert "30 rows, below the header in row 3" in form.preview.value
    assert form.fields["outcome"].options == ("", "#", "p", "y")


def test_the_sheet_is_shown_and_can_be_changed(form):
    frame, data = pd.read_csv(io.StringIO(LOG)), io.BytesIO()
    with pd.ExcelWriter(data) as book:
        frame.to_excel(book, sheet_name="2025", index=False)
        frame[:2].to_excel(book, sheet_name="<2026>", index=False)
    upload(form, data.getvalue(), "log.xlsx")
    assert "Choose one with “Worksheet”" in form.preview.value and "sheet" in in_sight(form)
    choose(form, sheet="<2026>")
    assert "2 rows on the sheet “&lt;2026&gt;”" in form.preview.value
    assert form.result.rows["used"] == 2


@pytest.mark.parametrize(
    ("name", "offered"),
    [
        ("bets-american.csv", {"odds", "reference_odds", "success", "failure", "void", "time"}),
        ("two-forecasters.csv", {"id", "keep", "time", "cluster", "where"}),
        ("counts-long.csv", {"count"}),
        ("two-files-forecasts.csv", {"outcomes", "id"}),
        ("constructor.csv", set()),
    ],
)
def test_it_offers_what_the_file_calls_for(form, name, offered):
    form.load(INPUTS / name)
    assert in_sight(form) == offered | {"event", "probability", "outcome", "by"}


def test_prices_and_a_second_file_can_be_audited(form):
    form.load(INPUTS / "bets-american.csv")
    choose(form, odds="price", success="W")
    assert form.result.cases.probability[:2] == pytest.approx([0.6, 0.4])
    form.load(INPUTS / "two-files-forecasts.csv")
    choose(form, outcomes=str(INPUTS / "two-files-outcomes.csv"), id=["case"])
    assert list(form.result.cases.outcome) == [1, 0, 0, 1, 0, 1]


def test_no_reference_is_picked_and_saved_clears(form, tmp_path):
    form.load(ROOT / "labs/forecast-log-synthetic-example.csv")
    assert form.fields["by"].options == ("category",)
    assert "reference" in in_sight(form) and not form.fields["reference"].value
    form.saved.value = "Saved"
    form.fields["void"].value = "tie"
    assert not form.saved.value


def test_a_named_file_that_was_not_ready_is_read_when_audit_is_pressed(form, tmp_path):
    form.name.value = str(tmp_path / "log.csv")
    assert "no file" in form.preview.value
    (tmp_path / "log.csv").write_text(LOG.replace("probability", "mine"), encoding="utf-8")
    form.run.click()
    assert ">Choose the “Probability column”.<" in form.shown.value
    choose(form, probability="mine")
    assert form.result.rows["used"] == 4


def test_a_learner_uploads_audits_and_saves(page, kit, run_all, file):
    def pick(path):
        with page.expect_file_chooser() as chooser:
            page.get_by_role("button", name="Upload a file").click()
        chooser.value.set_files(path)

    run_all("3-your-own-forecasts.ipynb")
    expect(page.get_by_text("160 rows, below the header in row 1")).to_be_visible()
    pick(file("probability,outcome\n" + "0.5,1\n" * 2_000_000, "large.csv"))
    expect(page.get_by_text("large.csv is over 10 MB")).to_be_visible()
    for _ in range(30):  # That upload cut the connection. A press is lost until it is back.
        page.get_by_role("button", name="Audit", exact=True).click()
        with suppress(AssertionError):
            expect(page.get_by_text("No file is open")).to_be_visible(timeout=2000)
            break
    else:
        pytest.fail("The form never answered after the large upload.")
    page.keep("too-large")
    pick(INPUTS / "european.csv")
    expect(page.get_by_text("european.csv: 3 rows")).to_be_visible()
    page.get_by_label("Conditions").select_option("météo")
    page.keep("form")
    page.get_by_role("button", name="Audit", exact=True).click()
    expect(page.get_by_alt_text(re.compile("Verdict map.*mouillé"))).to_be_visible()
    page.get_by_label("My own limits").fill("Only my own town.")
    page.get_by_role("button", name="Save the report").click()
    expect(page.get_by_text("Find it in the file browser")).to_be_visible()
    page.keep("transfer")
    assert "Only my own town." in (kit / "my-report/statement.md").read_text(encoding="utf-8")
