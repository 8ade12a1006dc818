"""A student's own archive. It is checked against its lock every time that it is opened."""

import hashlib
import io
import unicodedata
from pathlib import Path

import numpy as np
import pandas as pd

from .. import auditing
from ..auditing import Audit
from ..errors import InputError
from ..reading.files import read_bytes
from ..reading.lock import check_lock
from ..reading.plan import AuditPlan

VARIANTS = 12
HOME = Path.cwd()  # The notebook's folder, even if the student later changes directory.


def id_key(student_id: object) -> str:
    """An id without its letter case or spaces."""
    return "".join(unicodedata.normalize("NFKC", str(student_id)).casefold().split())


def variant(student_id: str | int) -> int:
    """The number, from 1 to 12, of the archive that an id picks. It is the same on every system."""
    if not isinstance(student_id, str | int) or not id_key(student_id).strip("."):
        raise InputError(
            "Type your student id between the quotes in STUDENT_ID, and run that cell."
        )
    return int(hashlib.sha256(id_key(student_id).encode()).hexdigest(), 16) % VARIANTS + 1


def folder(name: str = "lab") -> Path:
    for place in (HOME, HOME.parent):
        if (place / "archives" / name).is_dir():
            return place / "archives" / name
    raise InputError(
        "The archives folder is not beside this notebook. Move the notebook back to it."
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
    outcome = audit(student_id).cases.outcome.astype(int)
    return races(student_id)[["race", "condition", "probability"]].assign(outcome=outcome)


def audit(student_id: str) -> Audit:
    return audit_file(archive(student_id))


def lecture() -> Audit:
    return audit_file(folder("lecture") / "races.csv")


def audit_file(path: Path) -> Audit:
    """A fresh audit, so that nothing done to an earlier result can change this one."""
    _locked(path)
    return auditing.audit(path, path.with_name("plan.toml"))


def broken_copy(student_id: str) -> pd.DataFrame:
    """The archive with three faults that the schema can see, and one edit that it cannot."""
    copy = races(student_id)
    rng = np.random.default_rng(list(hashlib.sha256(_locked(archive(student_id))).digest()))
    fourth = rng.choice(copy.index[copy["position"] == "4"])
    rows = rng.choice(copy.index[1:].drop(fourth, errors="ignore"), 3, replace=False)
    faults = {"race": copy["race"][0], "condition": "damp", "probability": 1.35, "position": "0"}
    for row, column in zip(rows, rng.permutation(list(faults)), strict=False):
        copy.loc[row, column] = faults[column]
    copy.loc[fourth, "position"] = "3"
    return copy


def _locked(path: Path) -> bytes:
    data = read_bytes(path)
    if not check_lock(path, data):
        raise InputError(f"{path.name} is not locked: its manifest.json is missing. Restore it.")
    return data.replace(b"\r\n", b"\n")
