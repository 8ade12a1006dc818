"""The notebooks that students get."""

import json
import re
import tomllib

from support import ROOT

from calaudit.reading.files import files_under
from calaudit_course.authoring.notebooks import student_kit

LABS = {
    name: p.read_bytes().replace(b"\r\n", b"\n") for name, p in files_under(ROOT / "labs").items()
}


def test_labs_is_what_nbgrader_releases_from_grading():
    assert student_kit() == LABS, "run: uv run python -m calaudit_course.authoring.notebooks"
    assert not any(re.search(rb"SOLUTION|HIDDEN|_marks", content) for content in LABS.values())


def test_no_notebook_shows_a_result_before_its_guess():
    exercises = tomllib.loads(
        (ROOT / "src/calaudit/lab/exercises.toml").read_text(encoding="utf-8")
    )
    asked = set()
    for name in (name for name in LABS if name.endswith(".ipynb")):
        text = "\n".join("".join(cell["source"]) for cell in json.loads(LABS[name])["cells"])
        in_sight = re.sub(r"<details>.*?</details>", "", text, flags=re.DOTALL)
        assert not re.search(r"\bcancel(s|ling|lation)?\b|on the diagonal", in_sight), name
        assert text.count("**Predict") == text.count("my_guess = ...")
        asked |= set(re.findall(r'lab\.(?:reveal|self_check)\("(.*?)"', text))
    assert asked == set(exercises)
