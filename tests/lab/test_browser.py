"""The lab in Chromium, with no internet."""

import re

import nbformat
from playwright.sync_api import expect
from support import ROOT

from calaudit_course.authoring.notebooks import read_source
from calaudit_course.authoring.simulate import submission


def test_the_walkthrough_draws_and_its_sliders_move(page, kit, run_all):
    nbformat.write(read_source(ROOT / "grading/notebooks/1-walkthrough.md"), kit / "solved.ipynb")
    run_all("solved.ipynb")
    expect(page.get_by_alt_text(re.compile("Verdict map"))).to_be_visible()
    expect(page.locator(".vega-embed")).to_have_count(4)
    box = page.locator(".widget-vbox", has_text="% wet")
    expect(box).to_contain_text("0 bins outside")
    before = box.locator(".vega-embed").screenshot()
    box.locator(".widget-readout").fill("90")
    box.locator(".widget-readout").press("Enter")
    expect(box).to_contain_text(
        "At 90% wet: 6 bins outside the margin, and the largest miss is 16 points"
    )
    expect(box.locator("[aria-label*='stated 65%, observed 49%']")).to_be_visible()
    assert box.locator(".vega-embed").screenshot() != before
    page.keep("mixture")
    explorer = page.locator(".widget-vbox", has_text="Sample")
    explorer.get_by_role("slider").first.press("ArrowRight")
    expect(explorer).to_contain_text("With 200 cases")
    assert not page.outside


def test_the_assessed_lab_runs_and_keeps_its_charts_when_reopened(page, kit, run_all, blank_course):
    nbformat.write(submission(blank_course, "s1"), kit / "2-audit.ipynb")
    run_all("2-audit.ipynb")
    expect(page.locator(".jp-OutputArea-output", has_text=re.compile("[✓☐]"))).to_have_count(10)
    expect(page.locator(".vega-embed")).to_have_count(4)
    page.locator(".vega-embed").nth(1).scroll_into_view_if_needed()
    page.keep("assessed")
    page.keyboard.press("ControlOrMeta+s")
    for _ in range(300):
        if b"image/png" in (saved := (kit / "2-audit.ipynb").read_bytes()):
            break
        page.wait_for_timeout(100)
    # Changed on disk, the notebook is no longer trusted, as when it comes from another computer.
    (kit / "reopened.ipynb").write_bytes(saved.replace(b"SIMULATED SUBMISSION", b"SIMULATED COPY"))
    page.goto(page.url.split("/lab")[0] + "/lab/tree/reopened.ipynb?reset")
    expect(page.locator(".jp-RenderedImage img:visible")).to_have_count(3)
    assert not page.outside
