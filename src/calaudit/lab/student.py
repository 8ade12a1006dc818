"""A student's own archive. It is checked against its lock every time that it is opened."""

import hashlib
import io
import json
import unicodedata
from dataclasses import dataclass
from pathlib import Path
from string import Template

import numpy as np
import pandas as pd
from IPython.display import Markdown

from .. import auditing
from ..auditing import Audit
from ..errors import InputError
from ..extras.reliability import reliability_table
from ..reading.lock import MANIFEST, check_lock, fingerprint
from ..reading.plan import AuditPlan
from .kit import KIT

VARIANTS = 12
HOME = Path.cwd()  # The notebook's folder, even if the student later changes directory.
RESTORE = "To get it back, run your `calaudit lab` command again, or unzip it from the bundle."
BIN_COLUMNS = [
    "lower", "upper", "n", "successes", "mean_probability", "observed", "gap", "ci_low", "ci_high",
]  # fmt: skip


@dataclass(frozen=True)
class Names:
    """What the archives call their columns and values. The checks use no other such names."""

    id: str  # The column that names each case.
    conditions: tuple[str, str]  # The two values of the column `condition`.
    result: str  # The column of results. Each is a number, of which lower is better, or a code.
    threshold: int  # The worst result that is a success.
    worst: int
    codes: tuple[str, str]  # Each counts as a failure.
    words: dict[str, str]  # For sentences, such as "cases": what several cases are called.

    def fill(self, text: str) -> str:
        """Put the archives' words in place of placeholders such as $cases."""
        return Template(text).substitute(self.words)


def names(archives: Path | None = None) -> Names:
    """Read the names that a folder of archives uses. By default it is the marked lab's."""
    words = json.loads(_locked((archives or folder()) / "words.json"))["words"]
    return Names(
        id=words["id_column"],
        conditions=(words["first"], words["second"]),
        result=words["result_column"],
        threshold=int(words["threshold"]),
        worst=int(words["worst"]),
        codes=(words["code1"], words["code2"]),
        words=words,
    )


def id_key(student_id: object) -> str:
    """Take the letter case and the spaces out of an id."""
    return "".join(unicodedata.normalize("NFKC", str(student_id)).casefold().split())


def variant(student_id: str | int) -> int:
    """Give the number, from 1 to 12, of the archive that an id picks on every system."""
    if not isinstance(student_id, str | int) or not id_key(student_id).strip("."):
        raise InputError(
            "Type your student id between the quotes of STUDENT_ID, near the top of the notebook, "
            "and run that cell."
        )
    return int(hashlib.sha256(id_key(student_id).encode()).hexdigest(), 16) % VARIANTS + 1


def folder(name: str = "lab") -> Path:
    """Find the archives beside the notebook or, where there are none, those in the package."""
    places = [place / "archives" / name for place in (HOME, HOME.parent)]
    return next((place for place in places if place.is_dir()), KIT / "archives" / name)


def stamp(archives: Path) -> str:
    """Give a set of archives a short name, which differs from one course to another."""
    return fingerprint((archives / MANIFEST).read_bytes())[:8]


def expect_archives(wanted: str) -> None:
    """Never let a course's notebook fall back on the archives of another course's package."""
    if folder() == KIT / "archives" / "lab" and stamp(folder()) != wanted:
        raise InputError(
            "Your course's archives are not beside this notebook, and the installed calaudit has "
            "other ones. Move the notebook back to its folder, and restart its kernel."
        )


def variant_paths() -> list[Path]:
    return [folder() / f"variant-{number:02}.csv" for number in range(1, VARIANTS + 1)]


def archive(student_id: str) -> Path:
    return variant_paths()[variant(student_id) - 1]


def plan() -> AuditPlan:
    path = folder() / "plan.toml"
    _locked(path)
    return AuditPlan.load(path)


def data_card(name: str = "lab") -> Markdown:
    return Markdown("###" + _locked(folder(name) / "README.md").decode())


def rows(student_id: str) -> pd.DataFrame:
    """Open an id's archive as it is stored. The results are text, because some are codes."""
    return rows_in(archive(student_id))


def rows_in(path: Path) -> pd.DataFrame:
    called = names(path.parent)
    as_text = dict.fromkeys([called.id, "condition", called.result], "str")
    return pd.read_csv(io.BytesIO(_locked(path)), dtype=as_text, keep_default_na=False)


def cases(student_id: str) -> pd.DataFrame:
    """Open an id's archive, with an `outcome` of 1 where the plan's event happened, or else 0."""
    return cases_in(archive(student_id))


def cases_in(path: Path) -> pd.DataFrame:
    called, stored = names(path.parent), rows_in(path)
    number = pd.to_numeric(stored[called.result], errors="coerce")
    outcome = (number <= called.threshold).astype(int)
    return stored[[called.id, "condition", "probability"]].assign(outcome=outcome)


def bin_table(cases: pd.DataFrame, split: bool = False, bins: int = 5) -> pd.DataFrame:
    """Make the reliability table of some cases. If it is split, each condition has its own rows."""
    table = reliability_table(
        probability=cases["probability"],
        outcome=cases["outcome"],
        by=cases["condition"] if split else None,
        bins=bins,
    )
    if split:
        return table.rename(columns={"stratum": "condition"})[["condition", *BIN_COLUMNS]]
    return table[BIN_COLUMNS]


def audit(student_id: str) -> Audit:
    """Run the package's audit on an id's archive, under the locked plan."""
    return audit_file(archive(student_id))


def lecture() -> Audit:
    """Run the package's audit on the lecture's archive."""
    return audit_file(_lecture_path())


def lecture_cases() -> pd.DataFrame:
    return cases_in(_lecture_path())


def audit_file(path: Path) -> Audit:
    _locked(path)
    _locked(path.with_name("plan.toml"))
    return auditing.audit(path, path.with_name("plan.toml"))


def broken_copy(student_id: str) -> pd.DataFrame:
    """Make a copy of an id's archive that someone has tampered with."""
    return tampered(archive(student_id))[0]


def tampered(path: Path) -> tuple[pd.DataFrame, int]:
    """Change four cells of an archive. Give the copy, and the row whose new value is valid."""
    called, copy = names(), rows_in(path)
    rng = np.random.default_rng(list(hashlib.sha256(_locked(path)).digest()))
    quiet = int(rng.choice(copy.index[copy[called.result] == str(called.threshold + 1)]))
    faults = {
        called.id: copy[called.id][0],
        "condition": "other",
        "probability": 1.35,
        called.result: "0",
    }
    faulty_rows = rng.choice(copy.index[1:].drop([quiet], errors="ignore"), 3, replace=False)
    for row, column in zip(faulty_rows, rng.permutation(list(faults)), strict=False):
        copy.loc[row, column] = faults[column]
    copy.loc[quiet, called.result] = str(called.threshold)
    return copy, quiet


def _lecture_path() -> Path:
    return folder("lecture") / names(folder("lecture")).words["lecture_file"]


def _locked(path: Path) -> bytes:
    """Read a file, and refuse it unless it is exactly as it was when it was locked."""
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
