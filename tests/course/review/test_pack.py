"""`course pack`: who gets what, and what the keys say."""

import json
import re

import pandas as pd
from bs4 import BeautifulSoup

from calaudit.lab.student import audit_file, variant
from calaudit_course.review.key import archive_keys, key_panel


def contents(path):
    page = path.read_text(encoding="utf-8")
    return json.loads(re.search('type="application/json">(.*?)</script>', page)[1])


def test_each_unmarked_answer_goes_to_one_marker_by_question_and_archive(cli, klass, tmp_path):
    archive = klass.course.source() / f"archives/lab/variant-{variant('student0'):02}.csv"
    klass.hand_in("student0", q8="The same words.", q12=audit_file(archive).statement)
    for number in range(1, 5):
        klass.hand_in(
            f"student{number}", q8="The same words." if number < 3 else f"No{'o' * number}"
        )
    klass.override("student1", 3)
    cli("course", "pack", klass.course.root, "--markers", 2, "--out", tmp_path / "packs")
    paths = sorted(tmp_path.glob("packs/*"))
    packs = [contents(path)["answers"] for path in paths]
    assert [len(answers) for answers in packs] == [5, 4]
    for path, answers in zip(paths, packs, strict=True):
        order = [(a["question"] != "q8-cancellation", a["archive"]) for a in answers]
        assert order == sorted(order) and not re.search(rb"student\d", path.read_bytes())
    answers = packs[0] + packs[1]
    assert len({(answer["code"], answer["question"]) for answer in answers}) == 9
    assert sorted(len(answer["twins"]) for answer in answers) == [0] * 7 + [2, 2]
    assert sorted(answer["draft"] for answer in answers) == [0] * 8 + [100]

    said = cli("course", "pack", klass.course.root, "--out", tmp_path / "packs")
    assert "marker-1.html, with 9 answers" in said and f"not to be sent:\n  {paths[1]}" in said
    paths[0].write_bytes(b"My own page")
    said = cli("course", "pack", klass.course.root, "--out", tmp_path / "packs", status=2)
    assert "already exists" in said and paths[0].read_bytes() == b"My own page"


def test_words_are_counted_as_the_student_was_told(cli, klass, tmp_path):
    klass.hand_in("ann", q8="- In 20–40%, dry/wet misses cancel: +82 − 77.")
    cli("course", "pack", klass.course.root, "--out", tmp_path / "packs")
    assert contents(tmp_path / "packs/marker-1.html")["answers"][0]["words"] == 7


def test_nothing_to_pack_or_no_checklist(cli, klass, tmp_path):
    words = "course", "pack", klass.course.root, "--out", tmp_path / "packs"
    assert "No submission has run" in cli(*words, status=2)
    klass.hand_in("ann")
    (klass.course.root / "rubric.md").write_bytes(b"## q8-cancellation\r\n- [ ] One.\r\n")
    assert "no checklist for q12-statement" in cli(*words, status=2)
    klass.override("ann", 1)
    klass.override("ann", 1, question="q12-statement")
    assert "No written answer needs marking" in cli(*words)
    assert not (tmp_path / "packs").exists()


def test_the_key_has_no_what_if_once_that_question_is_deleted(new_course):
    course = new_course()
    path = course.release() / "2-audit.ipynb"
    notebook = json.loads(path.read_bytes())
    notebook["cells"] = [cell for cell in notebook["cells"] if not cell["id"].startswith("q10")]
    path.write_text(json.dumps(notebook), encoding="utf-8")
    panel = key_panel(archive_keys(course)["variant-03.csv"], "q12-statement")
    assert "The misses cancel only if" in panel and "What if" not in panel


def test_the_keys_match_the_archive(blank_course):
    key = archive_keys(blank_course)["variant-03.csv"]

    def panel(question):
        return BeautifulSoup(key_panel(key, question), "html.parser")

    races = pd.read_csv(
        blank_course.source() / "archives/lab/variant-03.csv", dtype={"position": str}
    )
    races["won"] = races["position"].isin(["1", "2", "3"])
    middle = races.query("0.4 <= probability < 0.6")
    dry, wet = (middle[middle["condition"] == name] for name in ("dry", "wet"))
    expected = [[len(g), round(g["probability"].sum()), g["won"].sum()] for g in (dry, wet, middle)]
    rows = panel("q8-cancellation")("tbody")[2]("tr")
    assert [[int(figure.text) for figure in row("data")] for row in rows] == expected

    races["bin"], races["gap"] = (
        races["probability"] * 100 // 20,
        races["won"] - races["probability"],
    )
    gaps = races.groupby(["bin", "condition"])["gap"].mean().unstack()
    missed = races[races["bin"].isin(gaps.index[(gaps.abs() > 0.12).all(axis=1)])]
    assert len(panel("q8-cancellation")("tbody", "misses")) == missed["bin"].nunique() > 1

    said = panel("q12-statement").text
    for name, group in missed.groupby("condition"):
        span = f"{100 * group['probability'].min():.0f}–{group['probability'].max():.0%}"
        gap = group["gap"].mean()
        assert (
            f"{name}, {span}: too {'low' if gap > 0 else 'high'} by {100 * abs(gap):.0f} " in said
        )
    assert f"comes true {0.1 * dry['won'].mean() + 0.9 * wet['won'].mean():.0%}" in said
