"""Where the kit's own files are, and handing them to a student."""

import os
import subprocess
import sys
from pathlib import Path

from ..reading.files import files_under, write
from ..reading.lock import MANIFEST

PACKAGE = Path(__file__).parents[1]
# A wheel carries labs/ and archives/ inside the package. A checkout has them at its top.
KIT = PACKAGE / "data" if (PACKAGE / "data").is_dir() else PACKAGE.parents[1]


def lab_folder(named: Path | None = None) -> Path:
    """Choose the lab's folder. From inside a lab, choose that one, so that no second is made."""
    if named and (named.is_absolute() or named.exists()):
        return named
    for place in (Path.cwd(), *Path.cwd().parents):
        if _is_lab(place) and (named is None or place.match(str(named))):
            return place
    return named or Path("calaudit-lab")


def _is_lab(folder: Path) -> bool:
    """Say whether a folder is a lab. A stray notebook or two, as in Downloads, is not one."""
    return sum((folder / name).exists() for name in files_under(KIT / "labs")) >= 4


def copy_kit(folder: Path) -> tuple[int, int]:
    """Add the kit's files that the folder lacks. Return how many were added, and how many kept."""
    kit = files_under(KIT / "labs")
    for archives in sorted(path.parent for path in KIT.glob(f"archives/*/{MANIFEST}")):
        place = f"archives/{archives.name}"
        if _same_archives(folder / place, archives):
            kit |= {f"{place}/{name}": path for name, path in files_under(archives).items()}
    added = add_missing(folder, kit)
    return added, len(kit) - added


def add_missing(folder: Path, files: dict[str, Path]) -> int:
    missing = {name: path for name, path in files.items() if not (folder / name).exists()}
    for name, path in missing.items():
        write(folder / name, path.read_bytes())
    return len(missing)


def _same_archives(there: Path, ours: Path) -> bool:
    """Say whether a folder's archives are ours. Another course's lock would refuse our files."""
    lock = there / MANIFEST
    return not lock.exists() or lock.read_bytes().split() == (ours / MANIFEST).read_bytes().split()


def open_lab(folder: Path, page: str = "/lab/tree/1-walkthrough.ipynb") -> int:
    """Run JupyterLab in a folder until it is stopped. It asks the internet for nothing."""
    options = [
        f"--LabApp.default_url={page}",
        f"--LabApp.app_settings_dir={PACKAGE / 'lab' / 'jupyter'}",  # It asks for no news.
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
        "--ServerApp.allow_root=True",
        # Opened directly, Formgrader would set the login cookie for its first page only.
        "--IdentityProvider.cookie_options=path=/",
    ]
    command = [sys.executable, "-m", "jupyterlab", *options]
    variables = {"PYTHONSTARTUP": str(PACKAGE / "lab" / "jupyter" / "startup.py"), **os.environ}
    with subprocess.Popen(command, cwd=folder, env=variables) as server:
        while True:
            try:
                return server.wait()
            except KeyboardInterrupt:  # JupyterLab got it too, and asks whether to shut down.
                continue
