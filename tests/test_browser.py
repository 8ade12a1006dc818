"""The lab, Formgrader and the deck in Chromium, with no internet."""

import re
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import nbformat
import psutil
import pytest
from conftest import ROOT
from playwright.sync_api import expect

from calaudit.course.grade import grade
from calaudit.course.notebooks import read_source
from calaudit.course.simulate import submission
from calaudit.course.standing import standings
from calaudit.files import write
from calaudit.kit import copy_kit

expect.set_options(timeout=60_000)


@contextmanager
def serving(words, home, monkeypatch):
    """Start JupyterLab through a calaudit command, and give its address."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    write(
        home / "jupyter_server_config.py",
        "c.LabApp.open_browser = c.ServerApp.open_browser = False",
    )
    settings = home / "lab/user-settings/@jupyterlab/notebook-extension/tracker.jupyterlab-settings"
    write(settings, '{"windowingMode": "none"}')  # Draw every cell, so that each can be found.
    for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(name, str(home))
    monkeypatch.setenv("JUPYTER_PORT", str(port))
    monkeypatch.setenv("JUPYTER_TOKEN", "test")
    with psutil.Popen(
        [sys.executable, "-m", "calaudit", *words], stderr=subprocess.DEVNULL
    ) as server:
        try:
            for _ in range(600):
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            for process in [*server.children(recursive=True), server]:
                with suppress(psutil.Error):
                    process.kill()


@pytest.fixture
def kit(tmp_path):
    copy_kit(tmp_path / "kit")
    return tmp_path / "kit"


@pytest.fixture
def run_all(page, kit, tmp_path, monkeypatch):
    with serving(["lab", kit], tmp_path / "home", monkeypatch) as address:

        def run(name):
            page.goto(f"{address}/lab/tree/{name}?token=test")
            expect(page.get_by_text("| Idle")).to_be_visible()
            page.get_by_role("menuitem", name="Run", exact=True).click()
            page.get_by_text("Run All Cells", exact=True).click()

        yield run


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


def test_a_marker_sees_the_charts_and_the_key_and_saves_a_mark(
    page, new_course, isolate, tmp_path, monkeypatch
):
    course, script = (
        new_course(),
        "<img src=x onerror='window.ran = 1'><script>window.ran = 1</script>",
    )
    shown = f"+from IPython.display import *\ndisplay(HTML({script!r}), Javascript('window.ran=1'))"
    notebook = submission(
        course, "s1", {"q11": shown, "q12-statement": f"Believe if p<0.4. {script}"}
    )
    write(course.submitted("s1"), nbformat.writes(notebook))
    grade(course, isolate=isolate)
    with serving(["course", "mark", course.root], tmp_path, monkeypatch) as address:
        page.goto(f"{address}/?token=test")
        page.get_by_role("link", name="Submission #1").click()
        expect(page.locator(".output_png img")).to_have_count(3)
        expect(page.locator(".calaudit-key").last).to_contain_text("are too high when condition is")
        expect(page.locator(".calaudit-key input")).to_have_count(14)
        expect(page.get_by_text("Believe if p<0.4. <img")).to_be_visible()
        expect(page.locator("#q1-event")).to_have_attribute("placeholder", "4")
        for name, score in (("q8-cancellation", "4"), ("q12-statement", "7,5")):
            with page.expect_response(lambda response: response.request.method == "PUT"):
                page.locator(f"#{name}").press_sequentially(score)
                page.locator(f"#{name}").blur()
            page.wait_for_timeout(1500)  # Formgrader scrolls to the box.
            page.keep(name)
        page.once("dialog", lambda dialog: dialog.dismiss())
        page.locator("#q12-statement").fill("19")
        page.locator("#q12-statement").blur()
        page.wait_for_timeout(500)
        assert page.evaluate("window.ran") is None
    (own,) = standings(course).students
    assert (own.status, own.total) == ("complete", 47.5)
    page.outside.clear()  # Formgrader's own page asks for MathJax, and works without it.
    page.goto(course.feedback("s1").as_uri())
    expect(page.locator(".output_png img")).to_have_count(3)
    assert page.evaluate("window.ran") is None and not page.outside


def test_the_deck_fits_and_prints(page, cli, file, tmp_path):
    cli("slides", "--out", deck := tmp_path / "deck.html")
    assert "not a calaudit deck" in cli("slides", "--out", file("mine", "mine.html"), status=2)
    page.goto(deck.as_uri())
    minutes = [
        re.search(r"(\d+) min", text)[1] for text in page.locator("aside.notes").all_text_contents()
    ]
    assert (len(minutes), sum(map(int, minutes))) == (20, 50)
    assert "car 27" not in page.content()
    for number in range(20):
        page.evaluate(f"Reveal.slide({number})")
        slide = page.locator(".present > .slide")
        assert slide.evaluate("s => s.scrollHeight <= 720 && s.scrollWidth <= 1280"), number + 1
    page.evaluate("Reveal.slide(11)")
    assert page.locator(".present table").inner_text().split()[4:9] == [
        "dry",
        "200",
        "130",
        "170",
        "+40",
    ]
    page.goto(deck.as_uri() + "?print-pdf")
    expect(page.locator(".pdf-page")).to_have_count(20)
    assert not page.outside
