"""Isolation with bubblewrap: a kernel sees Python and the lab's data, and nothing else."""

import os
import shutil
import site
import subprocess
import sys
from functools import cache
from pathlib import Path

from calaudit.errors import InputError

PACKAGE = Path(__file__).parents[1]
WORK = "/tmp/week12"
SCRATCH_BYTES = 200_000_000
SYSTEM = [
    "/bin", "/lib", "/lib64", "/usr/bin", "/usr/lib", "/usr/lib64", "/usr/local/lib",
    "/usr/share/fonts", "/usr/share/zoneinfo", "/etc/alternatives", "/etc/fonts",
    "/etc/ld.so.cache",
]  # fmt: skip
WAYS_OUT = """\
  Linux: install bubblewrap, as with `sudo apt install bubblewrap`.
  Ubuntu 24.04: also allow it in AppArmor. Run `sudo apt install apparmor-profiles`, and then
    sudo cp /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/
    sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict
  Windows: grade in WSL 2 (`wsl --install`), with bubblewrap installed there.
  macOS: grade in a Linux virtual machine, such as Lima or UTM.
To grade anyway, give `calaudit course grade` --no-isolation, or put `c.Run.isolate = False` in the
course's nbgrader_config.py. Each notebook can then read and change all that you can, including the
solutions, the gradebook and your own files, and can use the network."""


def environment() -> dict[str, str]:
    """Give the kernel's variables. The instructor's may hold secrets, so few are passed on."""
    kept = ("PATH", "LD_LIBRARY_PATH", "SYSTEMROOT", "OPENBLAS_")
    return {name: value for name, value in os.environ.items() if name.startswith(kept)} | {
        "OPENBLAS_NUM_THREADS": "1",
        "OMP_NUM_THREADS": "1",
        "NBGRADER_EXECUTION": "autograde",
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",  # As in a notebook.
        "PYTHONHASHSEED": "0",  # A set then has the same order in every run.
        "PYTHONUTF8": "1",
        "PYTHONUSERBASE": site.getuserbase(),
    }


def command(data: list[Path], library: Path | None = None) -> list[str]:
    """Give the start of a command that runs with `data` read-only in its working folder."""
    words = ["bwrap", "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
    words += ["--proc", "/proc", "--dev", "/dev"]
    for scratch in ("/tmp", "/dev/shm"):
        words += ["--size", str(SCRATCH_BYTES), "--tmpfs", scratch]
    visible = [*SYSTEM, *_python()]
    for path in visible:
        words += ["--ro-bind-try", path, path]
    for place in _ways_to_the_solutions(visible):
        words += ["--tmpfs", place, "--remount-ro", place]
    words += ["--dir", WORK, "--chdir", WORK, "--setenv", "HOME", "/tmp"]
    for entry in data:
        words += ["--ro-bind", str(entry), f"{WORK}/{entry.name}"]
    if library:
        words += ["--ro-bind", str(library), str(library)]
    return [*words, "--remount-ro", "/dev", "--remount-ro", "/"]


def require() -> None:
    """Refuse to go on where student code cannot be isolated, and name the ways out."""
    if reason := obstacle():
        raise InputError(f"Student code cannot be isolated here: {reason}.\n{WAYS_OUT}")


@cache
def obstacle() -> str | None:
    """Say why isolation does not work here, or return None if it does."""
    if not shutil.which("bwrap"):
        return "bubblewrap (bwrap) is not installed"
    probe = [*command([]), sys.executable, "-c", "import IPython"]
    done = subprocess.run(probe, capture_output=True, text=True, env=environment(), check=False)
    if done.returncode:
        return f"bubblewrap could not start Python: {done.stderr.strip()[-300:]}"
    return None


def _python() -> list[str]:
    """List the interpreter and its libraries, but no folder around them, such as a checkout."""
    executable = Path(sys.executable)
    target = executable.parent / executable.readlink() if executable.is_symlink() else executable
    prefixes = [
        Path(sys.prefix),
        Path(sys.base_prefix),
        target.parents[1],
        executable.resolve().parents[1],
    ]
    parts = [prefix / part for prefix in prefixes for part in ("bin", "lib", "lib64", "pyvenv.cfg")]
    if site.ENABLE_USER_SITE:
        parts.append(Path(site.getusersitepackages()))
    return list(dict.fromkeys(map(os.path.normpath, parts)))


def _ways_to_the_solutions(visible: list[str]) -> set[str]:
    """Find where this package, which holds the solutions, lies among the visible libraries."""
    package = PACKAGE.resolve()
    return {
        str(Path(path) / package.relative_to(real))
        for path in visible
        if package.is_relative_to(real := Path(path).resolve())
    }
