"""The lab in Chromium, with no internet."""

import re

import nbformat
from playwright.sync_api import expect
from support import ROOT

from calaudit_course.authoring.notebooks import read_source


def reopened(page, kit, name):
    """Save, and open a changed copy: it is not trusted, as when it comes from another computer."""
    with page.expect_response(
        lambda got: got.request.method == "PUT" and f"contents/{name}" in got.url
    ):
        page.keyboard.press("ControlOrMeta+s")
    saved = (kit / name).read_bytes()
    (kit / "reopened.ipynb").write_bytes(saved.replace(b"may this model", b"may that model"))
    page.goto(page.url.split("/lab")[0] + "/lab/tree/reopened.ipynb?reset")


def test_a_slider_moves_and_leaves_a_picture_when_reopened(page, kit, run_all):
    nbformat.write(read_source(ROOT / "grading/notebooks/1-walkthrough.md"), kit / "solved.ipynb")
    run_all("solved.ipynb")
    expect(page.get_by_alt_text(re.compile("Verdict map"))).to_be_visible()
    expect(page.locator(".vega-embed")).to_have_count(2)
    box = page.locator(".widget-vbox", has_text="% wet")
    box.locator(".widget-readout").fill("90")
    box.locator(".widget-readout").press("Enter")
    expect(box).to_contain_text(
        "At 90% wet: 6 bins outside the margin, and the largest gap is 16.0"
    )
    expect(box.get_by_alt_text(re.compile("stated 65%, observed 49%"))).to_be_visible()
    page.keep("mixture")
    explorer = page.locator(".widget-vbox", has_text="Sample")
    explorer.get_by_role("slider").first.press("ArrowRight")
    expect(explorer).to_contain_text("With 100 cases")
    stills = page.locator("[class^=still-]:visible", has_text="run the cells above")
    expect(stills).to_have_count(0)

    reopened(page, kit, "solved.ipynb")
    expect(stills.locator("img")).to_have_count(2)
    expect(page.locator(".jp-RenderedImage img:visible")).to_have_count(2)
    assert not page.outside


def test_run_all_goes_past_an_unfinished_question_to_the_readiness_check(page, kit, run_all):
    notebook = read_source(ROOT / "grading/notebooks/2-audit.md", short=True)
    for cell in notebook.cells:
        cell.source = cell.source.partition("### BEGIN HIDDEN")[0]
        if cell.id == "q1":
            cell.source = cell.source.partition("### BEGIN SOLUTION")[0]
    nbformat.write(notebook, kit / "mine.ipynb")
    run_all("mine.ipynb")
    last = page.locator(".jp-OutputArea", has_text="NOT READY: see Q1, Q8 and Q12.")
    expect(last).to_contain_text("Running mine.ipynb")
    expect(last).to_be_in_viewport()
    expect(page.locator(".vega-embed")).to_have_count(3)
    assert not page.outside
