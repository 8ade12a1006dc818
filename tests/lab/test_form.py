"""The form of notebook 3, in Chromium."""

import re

from playwright.sync_api import expect
from support import ROOT


def test_a_learner_uploads_audits_and_saves(page, kit, run_all):
    run_all("3-your-own-forecasts.ipynb")
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Upload a file").click()
    chooser.value.set_files(ROOT / "tests/inputs/european.csv")
    expect(page.get_by_text("european.csv: 3 rows")).to_be_visible()
    page.get_by_label("Conditions").select_option("météo")
    page.get_by_role("button", name="Audit", exact=True).click()
    expect(page.get_by_alt_text(re.compile("Verdict map.*mouillé"))).to_be_visible()
    page.keep("transfer")
    page.get_by_label("My own limits").fill("Only my own town.")
    page.get_by_role("button", name="Save the report").click()
    expect(page.get_by_text("Find it in the file browser")).to_be_visible()
    assert "Only my own town." in (kit / "my-report/statement.md").read_text(encoding="utf-8")
