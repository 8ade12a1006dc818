import json
import os
import shutil
from pathlib import Path

import pytest
from support import need

from calaudit.cli import main


@pytest.fixture
def cli(capsys):
    """Run a command, check its exit status, and return what it printed."""

    def run(*words, status=0):
        capsys.readouterr()
        code = main([str(word) for word in words])
        out, err = capsys.readouterr()
        assert code == status, err
        return out if status == 0 else err

    return run


@pytest.fixture
def audit_json(cli):
    def refuse(constant):
        raise AssertionError(f"{constant} is not strict JSON")

    return lambda *words: json.loads(cli("audit", *words, "--json"), parse_constant=refuse)


@pytest.fixture
def file(tmp_path):
    def write(content, name="forecasts.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


@pytest.fixture(scope="session")
def reference():
    folder = os.environ.get("CALAUDIT_REFERENCE_DATA")
    if not folder:
        pytest.skip("CALAUDIT_REFERENCE_DATA does not name the folder of real forecasts")
    return Path(folder)


@pytest.fixture(scope="session")
def blank_course(tmp_path_factory):
    from calaudit_course.setup import init

    return init(tmp_path_factory.mktemp("blank") / "course")


@pytest.fixture(scope="session")
def new_course(blank_course, tmp_path_factory):
    def make():
        folder = tmp_path_factory.mktemp("course") / "my course"
        return type(blank_course).open(shutil.copytree(blank_course.root, folder))

    return make


@pytest.fixture(scope="session")
def isolate():
    """Whether to grade under bubblewrap: wherever it works."""
    from calaudit_course.running.sandbox import obstacle

    return not obstacle()


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=60_000)

    names = ("chromium", "chromium-browser", "google-chrome")
    program = os.environ.get("CALAUDIT_CHROMIUM") or next(
        filter(None, map(shutil.which, names)), ""
    )
    need(program, "no Chromium on PATH or in CALAUDIT_CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser, request):
    """A page with no internet. CALAUDIT_SCREENSHOTS names a folder in which to keep pictures."""
    context = browser.new_context(viewport={"width": 1400, "height": 1000})
    page = context.new_page()
    page.set_default_timeout(60_000)
    page.outside = []
    context.route(
        lambda url: (
            url.startswith("http") and "//127.0.0.1" not in url and "//localhost" not in url
        ),
        lambda route: (page.outside.append(route.request.url), route.abort()),
    )

    def keep(name, **options):
        if folder := os.environ.get("CALAUDIT_SCREENSHOTS"):
            page.screenshot(path=Path(folder) / f"{name}.png", **options)

    page.keep = keep
    yield page
    page.keep(f"end-{request.node.name}")
    context.close()
