"""Make the manual's pictures: uv run python docs/picture.py

It needs Chromium on the PATH. All the data in the pictures are synthetic.
"""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from playwright.sync_api import Page, sync_playwright

import calaudit
from calaudit.lab.kit import copy_kit
from calaudit.reading.files import write

DOCS = Path(__file__).parent
GUESSES = ['"on"', "0.65"]  # For the walkthrough's first two predictions.
NOT_FOR_STUDENTS = ["@jupyter/nbgrader", "@jupyterlab/apputils-extension:announcements"]


def photograph_report(page: Page, kit: Path) -> None:
    """Take the first screen of the example log's report."""
    result = calaudit.audit(kit / "forecast-log-synthetic-example.csv", by="category")
    page.set_viewport_size({"width": 1100, "height": 600})
    page.goto(result.save(kit.parent / "report").as_uri())
    page.screenshot(path=DOCS / "report.png")


def run_walkthrough(path: Path) -> None:
    """Fill in the walkthrough's first predictions, and run it as far as the last of them."""
    notebook, guesses, started = nbformat.read(path, as_version=4), list(GUESSES), []
    for cell in notebook.cells:
        if guesses:
            started.append(cell)
            if "my_guess = ..." in cell.source and cell.cell_type == "code":
                cell.source = cell.source.replace("...", guesses.pop(0), 1)
    NotebookClient(nbformat.v4.new_notebook(cells=started)).execute(cwd=path.parent)
    nbformat.write(notebook, path)


def photograph_lab(page: Page, kit: Path) -> None:
    """Take the walkthrough in JupyterLab, where it has just shown that two errors cancel."""
    run_walkthrough(kit / "1-walkthrough.ipynb")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", f"--port={port}"]
    settings = kit.parent / "settings"
    hidden = json.dumps({"disabledExtensions": dict.fromkeys(NOT_FOR_STUDENTS, True)})
    write(settings / "labconfig" / "page_config.json", hidden)
    own = {"JUPYTER_TOKEN": "picture", "JUPYTER_CONFIG_DIR": str(settings)}
    with subprocess.Popen(command, cwd=kit, env=os.environ | own) as server:
        try:
            while server.poll() is None and not is_listening(port):
                time.sleep(0.2)
            page.set_viewport_size({"width": 1100, "height": 880})
            page.goto(f"http://127.0.0.1:{port}/lab/tree/1-walkthrough.ipynb?token=picture")
            page.get_by_text("| Idle").wait_for(timeout=120_000)
            heading = page.locator(".jp-Notebook h2", has_text="3. The next")
            page.mouse.move(700, 500)
            while not heading.is_visible():  # JupyterLab draws only the cells near the screen.
                page.mouse.wheel(0, 400)
                page.wait_for_timeout(300)
            heading.evaluate("heading => heading.scrollIntoView()")
            page.wait_for_timeout(2000)
            page.screenshot(path=DOCS / "lab.png")
        finally:
            server.terminate()


def is_listening(port: int) -> bool:
    with socket.socket() as line:
        return line.connect_ex(("127.0.0.1", port)) == 0


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        kit = Path(folder) / "calibration-lab"
        copy_kit(kit)
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        photograph_report(page, kit)
        photograph_lab(page, kit)
