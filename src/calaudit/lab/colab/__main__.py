"""Install the course's wheel beside the libraries that are already here, as on Colab.

A notebook's first cell runs this from inside the wheel, so it cannot import calaudit. No library
that is present is replaced, which is why no restart is needed.
"""

import importlib
import shutil
import subprocess
import sys
import tempfile
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

NOT_NEEDED = {"jupyterlab"}  # A notebook is already running.


def install(wheel: Path) -> None:
    course = next(iter(metadata.distributions(path=[str(wheel)])))
    libraries = reversed(list(metadata.distributions()))  # The first on the path is the one in use.
    present = {canonicalize_name(each.name): each.version for each in libraries if each.name}
    needs = [Requirement(line) for line in course.requires or []]
    missing = [str(n) for n in needs if canonicalize_name(n.name) not in {*present, *NOT_NEEDED}]

    print("Installing calaudit. This takes about a minute, and needs no restart.")
    with tempfile.TemporaryDirectory() as folder:
        pins = Path(folder, "pins.txt")
        pins.write_text("\n".join(f"{n}==={v}" for n, v in present.items()), encoding="utf-8")
        if missing:
            pip("--constraint", str(pins), *missing)
        # A browser may have added " (1)" to the file's name, which pip would refuse.
        copy = shutil.copy(wheel, Path(folder, f"calaudit-{course.version}-py3-none-any.whl"))
        pip("--no-deps", str(copy))
    importlib.invalidate_caches()
    print("Installed.")


def pip(*words: str) -> None:
    command = [sys.executable, "-m", "pip", "install", "--quiet", *words]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"pip could not install calaudit's libraries. It said:\n{done.stderr}")


if __name__ == "__main__":
    install(Path(__file__).parents[3])
