"""Time what people wait for, and see how time and memory grow with a file. Needs Chromium.

uv run python benchmarks/waits.py
"""

import os
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nbformat
import numpy as np
import psutil
from jupyter_client.manager import start_new_kernel
from playwright.sync_api import sync_playwright

from calaudit.lab.kit import copy_kit
from calaudit.synthetic import forecaster

# From a key press on the slider until the chart in the page describes new data.
REDRAW = """key => new Promise(done => {
  const drawn = () => document.querySelector(".widget-html img")?.alt;
  const before = drawn(), start = performance.now();
  const press = new KeyboardEvent("keydown", {key, bubbles: true});
  document.querySelector("[role=slider]").dispatchEvent(press);
  const look = () => drawn() && drawn() != before
    ? done(performance.now() - start) : setTimeout(look, 1);
  look();
})"""


def command(*words):
    """The seconds and the peak megabytes of one whole process."""
    start = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    run = subprocess.Popen([sys.executable, "-m", "calaudit", *words], **quiet)
    _, status, usage = os.wait4(run.pid, 0)
    assert status == 0
    return time.perf_counter() - start, usage.ru_maxrss / 1000


def write_csv(path, rows):
    made = forecaster(rows)[["probability", "outcome"]]
    made.assign(condition=np.resize(["dry", "wet"], rows)).to_csv(path, index=False)


def first_cell(kit):
    source = next(
        c.source for c in nbformat.read(kit / "2-audit.ipynb", 4).cells if c.cell_type == "code"
    )
    manager, client = start_new_kernel(cwd=kit, stderr=subprocess.DEVNULL)
    start = time.perf_counter()
    assert client.execute_interactive(source)["content"]["status"] == "ok"
    seconds = time.perf_counter() - start
    manager.shutdown_kernel(now=True)
    return seconds


def slider(kit):
    cell = nbformat.v4.new_code_cell("from calaudit import lab\nlab.mixture_slider(lab.lecture())")
    about = nbformat.read(kit / "2-audit.ipynb", 4).metadata
    nbformat.write(nbformat.v4.new_notebook(cells=[cell], metadata=about), kit / "slider.ipynb")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = {"JUPYTER_PORT": str(port), "JUPYTER_TOKEN": "benchmark", "BROWSER": "true"}
    words = [sys.executable, "-m", "calaudit", "lab", kit]
    server = psutil.Popen(
        words, env=os.environ | settings, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    try:
        time.sleep(8)
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.goto(f"http://127.0.0.1:{port}/lab/tree/slider.ipynb?token=benchmark&reset")
            page.get_by_text("| Idle").wait_for()
            page.locator(".jp-CodeCell .cm-content").first.press("Shift+Enter")
            page.locator(".widget-html img").wait_for()
            page.wait_for_timeout(1000)
            return statistics.median(
                page.evaluate(REDRAW, "PageUp" if n % 2 else "PageDown") for n in range(15)
            )
    finally:
        for process in [*server.children(recursive=True), server]:
            process.kill()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        path, out = folder / "forecasts.csv", folder / "report"
        print(f"calaudit --help | {min(command('--help')[0] for _ in range(5)):.2f} s")
        copy_kit(folder / "kit")
        print(f"first cell | {min(first_cell(folder / 'kit') for _ in range(3)):.2f} s")
        print(f"slider | {slider(folder / 'kit'):.0f} ms", flush=True)
        for rows in (200, 10**6, 10**7):
            # A child's peak memory starts from its parent's, so the file is made elsewhere.
            code = f"from waits import write_csv; write_csv({str(path)!r}, {rows})"
            subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parent, check=True)
            for output in (["--json"], ["--out", out]):
                seconds, memory = min(
                    command("audit", path, "--by", "condition", *output) for _ in range(3)
                )
                print(
                    f"{rows:,} rows, {output[0]} | {seconds:.1f} s | {memory:,.0f} MB", flush=True
                )
