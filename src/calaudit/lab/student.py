"""A student's own archive. It is checked against its lock every time that it is opened."""

import hashlib
import io
import unicodedata
from copy import deepcopy
from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd
from IPython.display import Markdown

from .. import auditing
from ..auditing import Audit
from ..errors import InputError
from ..reading.lock import MANIFEST, check_lock, fingerprint
from ..reading.plan import AuditPlan
from .kit import KIT

VARIANTS = 12
HOME = Path.cwd()  # The notebook's folder, even if the student later changes directory.
RESTORE = "To get it back, run your `calaudit lab` command again, or unzip it from the bundle."

last_opened: dict[str, str] = {}  # The archive from which `broken` and `result` were last made.


def id_key(student_id: object) -> str:
    """An id without its letter case or spaces."""
    return "".join(unicodedata.normalize("NFKC", str(student_id)).casefold().split())


def variant(student_id: str | int) -> int:
    """The number, from 1 to 12, of the archive that an id picks. It is the same on every system."""
    if not isinstance(student_id, str | int) or not id_key(student_id).strip("."):
        raise InputError("Type your student id in the quotes of STUDENT_ID, and run that cell.")
    return int(hashlib.sha256(id_key(student_id).encode()).hexdigest(), 16) % VARIANTS + 1


def folder(name: str = "lab") -> Path:
    """The archives beside the notebook or, where there are none, those in the package."""
    places = [place / "archives" / name for place in (HOME, HOME.parent)]
    return next((place for place in places if place.is_dir()), KIT / "archives" / name)


def stamp(archives: Path) -> str:
    """A short name for a set of archives, which differs from one course to another."""
    return fingerprint((archives / MANIFEST).read_bytes())[:8]


def expect_archives(wanted: str) -> None:
    """Never let a course's notebook fall back on the archives of another course's package."""
    if folder() == KIT / "archives" / "lab" and stamp(folder()) != wanted:
        raise InputError(
            "Your course's archives are not beside this notebook, and the installed calaudit has "
            "other ones. Move the notebook back to its folder, and restart its kernel."
        )


def variant_path(number: int) -> Path:
    return folder() / f"variant-{number:02}.csv"


def archive(student_id: str) -> Path:
    return variant_path(variant(student_id))


def plan() -> AuditPlan:
    _locked(folder() / "plan.toml")
    return AuditPlan.load(folder() / "plan.toml")


def races(student_id: str) -> pd.DataFrame:
    """The archive's rows as they are stored. `position` is text, because of DNF and DSQ."""
    return pd.read_csv(io.BytesIO(_locked(archive(student_id))), dtype={"position": "str"})


def cases(student_id: str) -> pd.DataFrame:
    """The validated cases, with the plan's event as an `outcome` of 0 or 1."""
    outcome = audit_file(archive(student_id)).cases.outcome.astype(int)
    return races(student_id)[["race", "condition", "probability"]].assign(outcome=outcome)


def audit(student_id: str) -> Audit:
    """The package's audit of the archive that an id picks, under the locked plan."""
    last_opened["result"] = archive(student_id).name
    return audit_file(archive(student_id))


def lecture() -> Audit:
    """The audit of the lecture's archive."""
    return audit_file(folder("lecture") / "races.csv")


def audit_file(path: Path) -> Audit:
    """A fresh audit, so that nothing done to an earlier result can change this one."""
    return deepcopy(_audited(path, _locked(path), _locked(path.with_name("plan.toml"))))


@lru_cache(16)
def _audited(path: Path, _data: bytes, _plan: bytes) -> Audit:
    """The audit is kept for as long as the two files hold the same bytes."""
    return auditing.audit(path, path.with_name("plan.toml"))


def broken_copy(student_id: str) -> pd.DataFrame:
    """A copy of the archive that someone has tampered with."""
    last_opened["broken"] = archive(student_id).name
    copy = races(student_id)
    rng = np.random.default_rng(list(hashlib.sha256(_locked(archive(student_id))).digest()))
    fourth = rng.choice(copy.index[copy["position"] == "4"])
    rows = rng.choice(copy.index[1:].drop(fourth, errors="ignore"), 3, replace=False)
    faults = {"race": copy["race"][0], "condition": "damp", "probability": 1.35, "position": "0"}
    for row, column in zip(rows, rng.permutation(list(faults)), strict=False):
        copy.loc[row, column] = faults[column]
    copy.loc[fourth, "position"] = "3"
    return copy


def data_card(name: str = "lab") -> Markdown:
    return Markdown("###" + _locked(folder(name) / "README.md").decode())


def _locked(path: Path) -> bytes:
    for needed in (path, path.with_name(MANIFEST)):
        if not needed.is_file():
            raise InputError(f"{needed.name} is missing from {path.parent}. {RESTORE}")
    data = path.read_bytes()
    try:
        listed = check_lock(path, data)
    except InputError as error:
        raise InputError(f"{error}\nDelete the changed file. {RESTORE}") from None
    if not listed:
        raise InputError(f"{path.name} is not locked. Delete its {MANIFEST}. {RESTORE}")
    return data.replace(b"\r\n", b"\n")
