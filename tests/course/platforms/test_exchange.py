"""nbgrader's exchange, with the collector that every course is configured to use."""

import os
import stat
import sys

import pytest
from nbgrader.exchange import ExchangeFactory
from nbgrader.utils import notebook_hash

from calaudit.reading.files import write

pwd = pytest.importorskip("pwd", reason="Windows has no exchange")
ME, SECRET = pwd.getpwuid(os.getuid()).pw_name, "ab" * 64


@pytest.fixture
def exchange(course, tmp_path):
    def run(step, **options):
        factory = ExchangeFactory(config=course.config)
        getattr(factory, step)(coursedir=course.folders(), root=str(tmp_path), **options).start()

    return run


@pytest.fixture
def submit(tmp_path):
    def hand_in(name, content):
        folder = tmp_path / "calaudit/inbound" / name
        write(folder / "submission_secret.txt", SECRET)
        write(folder / "2-audit.ipynb", content)
        return folder

    return hand_in


def test_work_is_its_owners_and_stands_until_usable_work_follows(course, exchange, submit, work):
    first = submit("other+week12+2001-01-01 00:00:00.000000 UTC+a", work("a"))
    write(first.with_name("stray+week12+"), "")
    exchange("Collect")
    assert course.students() == [ME]
    assert "2001" not in course.submitted(ME).with_name("timestamp.txt").read_text("utf-8")

    submit(f"{ME}+week12+b", "cut short")
    link = submit(f"{ME}+week12+c", "") / "2-audit.ipynb"
    link.unlink()
    link.symlink_to(course.source() / "2-audit.ipynb")
    exchange("Collect", update=True)
    assert course.submitted(ME).read_bytes() == work("a")

    submit(f"{ME}+week12+d", work("a", 2))
    exchange("Collect")
    assert course.submitted(ME).read_bytes() == work("a")
    exchange("Collect", update=True)
    assert course.submitted(ME).read_bytes() == work("a", 2)
    assert [path.read_bytes() for path in course.root.glob("replaced/*/*")] == [work("a")]


def test_feedback_is_readable_under_any_umask(course, exchange, submit, work, tmp_path):
    submit(f"{ME}+week12+a", work("a"))
    write(course.submitted("absent"), work("b"))
    usual = os.umask(0o077)
    try:
        exchange("Collect")
        write(course.feedback(ME), "the page")
        exchange("ReleaseFeedback")
    finally:
        os.umask(usual)
    (page,) = (tmp_path / "calaudit/feedback").iterdir()
    assert page.stem == notebook_hash(secret=SECRET, notebook_id="2-audit")
    assert [stat.S_IMODE(path.stat().st_mode) for path in (page, page.parent)] == [0o644, 0o711]


def test_it_loads_where_there_are_no_unix_accounts(monkeypatch):
    monkeypatch.setitem(sys.modules, "pwd", None)
    monkeypatch.delitem(sys.modules, "calaudit_course.platforms.exchange", raising=False)
    from calaudit_course.platforms.exchange import Collect

    assert Collect.__name__ == "Collect"
