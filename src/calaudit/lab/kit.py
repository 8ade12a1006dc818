"""Where the kit's own files are, and handing them to a student."""

import subprocess
import sys
from pathlib import Path

from ..reading.files import files_under, write

PACKAGE = Path(__file__).parents[1]
CHECKOUT = PACKAGE.parents[1]
# A wheel carries labs/ and archives/ inside the package. A checkout has them at its top.
KIT = PACKAGE / "data" if (PACKAGE / "data").is_dir() else CHECKOUT
FIRST_NOTEBOOK = "1-walkthrough.ipynb"


def lab_folder() -> Path:
    """Where the lab goes when no folder is named."""
    return Path("calaudit-lab")


def copy_kit(folder: Path) -> tuple[int, int]:
    """Add the kit's files that the folder lacks. Return how many were added, and how many kept."""
    archives = {f"archives/{name}": path for name, path in files_under(KIT / "archives").items()}
    kit = files_under(KIT / "labs") | archives
    missing = {name: path for name, path in kit.items() if not (folder / name).exists()}
    for name, path in missing.items():
        write(folder / name, path.read_bytes())
    return len(missing), len(kit) - len(missing)


def open_lab(folder: Path, page: str = f"/lab/tree/{FIRST_NOTEBOOK}") -> int:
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
    with subprocess.Popen([sys.executable, "-m", "jupyterlab", *options], cwd=folder) as server:
        while True:
            try:
                return server.wait()
            except KeyboardInterrupt:  # JupyterLab got it too, and asks whether to shut down.
                continue
