"""Isolation with bubblewrap: a kernel sees Python and the lab's data, and nothing else."""

import os
import shutil
import site
import subprocess
import sys
from functools import cache
from pathlib import Path

from calaudit.lab.kit import PACKAGE

WORK = "/tmp/week12"
SCRATCH_BYTES = 200_000_000
SYSTEM = [
    "/bin", "/lib", "/lib64", "/usr/bin", "/usr/lib", "/usr/lib64", "/usr/local/lib",
    "/usr/share/fonts", "/usr/share/zoneinfo", "/etc/alternatives", "/etc/fonts",
    "/etc/ld.so.cache",
]  # fmt: skip


def environment() -> dict[str, str]:
    """The kernel's variables. The instructor's own may hold secrets, so few are passed on."""
    kept = ("PATH", "LD_LIBRARY_PATH", "SYSTEMROOT", "OPENBLAS_")
    threads = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"), "1")
    passed = {name: value for name, value in os.environ.items() if name.startswith(kept)}
    return (
        passed
        | threads
        | {
            "NBGRADER_EXECUTION": "autograde",
            "PYTHONUTF8": "1",
            "PYTHONUSERBASE": site.getuserbase(),
        }
    )


def command(data: list[Path], sockets: Path | None = None) -> list[str]:
    """The start of a command that runs with `data` read-only in its working folder."""
    words = ["bwrap", "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
    words += ["--proc", "/proc", "--dev", "/dev"]
    for scratch in ("/tmp", "/dev/shm"):
        words += ["--size", str(SCRATCH_BYTES), "--tmpfs", scratch]
    for path in [*SYSTEM, *_python()]:
        words += ["--ro-bind-try", path, path]
    words += ["--dir", WORK, "--chdir", WORK, "--setenv", "HOME", "/tmp"]
    for entry in data:
        words += ["--ro-bind", str(entry), f"{WORK}/{entry.name}"]
    if sockets:
        words += ["--bind", str(sockets), str(sockets)]
    # Inside, the kernel's parent has another process id, which it would take for a lost parent.
    return [*words, "--remount-ro", "/dev", "--remount-ro", "/", "--unsetenv", "JPY_PARENT_PID"]


@cache
def obstacle() -> str | None:
    """Why isolation does not work here, or None if it does."""
    if not shutil.which("bwrap"):
        return "bubblewrap (bwrap) is not installed. It needs Linux: `apt install bubblewrap`"
    probe = [*command([]), sys.executable, "-c", "import calaudit"]
    done = subprocess.run(probe, capture_output=True, text=True, env=environment(), check=False)
    return (
        f"bubblewrap could not start Python: {done.stderr.strip()[-300:]}"
        if done.returncode
        else None
    )


def _python() -> list[str]:
    """The interpreter and its libraries, but not the folders around them, such as a checkout."""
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
    return list(dict.fromkeys(map(os.path.normpath, [*parts, PACKAGE])))
