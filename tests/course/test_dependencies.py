"""The instructor's package declares exactly the libraries that it imports."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions

from support import ROOT


def imported(folder):
    for path in folder.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


def test_what_is_imported_is_declared():
    project = tomllib.loads((ROOT / "grading/pyproject.toml").read_text(encoding="utf-8"))
    declared = {re.match(r"[\w-]+", line)[0] for line in project["project"]["dependencies"]}
    modules = set(imported(ROOT / "grading/src")) - sys.stdlib_module_names - {"calaudit_course"}
    homes = packages_distributions() | {"calaudit": ["calaudit"]}  # Both packages add to that one.
    used = {homes.get(name, [name])[0].lower().replace("_", "-") for name in modules}
    assert used | {"sphinx-revealjs"} == declared  # That one only lends its copy of reveal.js.
