"""A collector for nbgrader's exchange that takes neither name nor time from the student.

The stock one believes the folder's name, and follows links with the instructor's rights.
"""

import os
import re
import secrets
import stat
import sys
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from nbgrader.exchange.default import ExchangeCollect, ExchangeReleaseFeedback

if sys.platform != "win32":  # nbgrader loads this module there too, though it has no exchange.
    import pwd

SECRET = "submission_secret.txt"  # It gives the feedback a name that only the student knows.


class Collect(ExchangeCollect):
    def _path_to_record(self, path: str) -> dict:
        """A submission is its Unix owner's, and dates from its last change."""
        folder = Path(path)
        try:
            status = folder.lstat()
            if not stat.S_ISDIR(status.st_mode):
                raise NotADirectoryError("not a folder")
            owner = pwd.getpwuid(status.st_uid).pw_name
            changed = max(entry.lstat().st_ctime for entry in [folder, *folder.iterdir()])
        except (OSError, KeyError) as error:
            self.log.warning("Skipped %r: %s", folder.name, error)
            return {"username": None, "filename": folder.name, "timestamp": datetime.min}
        if not folder.name.startswith(f"{owner}+"):
            self.log.warning("%r was submitted by %s, and counts as theirs.", folder.name, owner)
        time = datetime.fromtimestamp(changed, UTC).replace(tzinfo=None)
        return {"username": owner, "filename": folder.name, "timestamp": time}

    def init_src(self) -> None:
        super().init_src()
        self.src_records: list[dict] = [record for record in self.src_records if record["username"]]

    def do_copy(self, src: str, dest: str, log: object = None) -> None:
        """Copy the notebooks alone: grading uses the course's own archives."""
        record = next(r for r in self.src_records if r["filename"] == Path(src).name)
        owner, target = pwd.getpwnam(record["username"]).pw_uid, Path(dest)
        target.mkdir()
        for path in Path(src).glob("*.ipynb"):
            if content := self._read(path, owner):
                (target / path.name).write_bytes(content)
        # A missing or garbled secret would stop the release of everyone's feedback.
        secret = self._read(Path(src, SECRET), owner)
        valid = re.fullmatch(rb"[0-9a-f]{128}", secret)
        (target / SECRET).write_bytes(secret if valid else secrets.token_hex(64).encode())
        time = f"{record['timestamp']:%Y-%m-%d %H:%M:%S.%f} UTC"
        (target / "timestamp.txt").write_text(time, encoding="utf-8")

    def _read(self, path: Path, owner: int) -> bytes:
        """Check the file once it is open, since the student can swap it at any time."""
        flags = os.O_NOFOLLOW | os.O_NONBLOCK
        with suppress(OSError), open(path, "rb", opener=lambda p, f: os.open(p, f | flags)) as file:
            status = os.fstat(file.fileno())
            if stat.S_ISREG(status.st_mode) and status.st_uid == owner:
                return file.read(1000 * self.coursedir.max_file_size)
        self.log.warning("Skipped %r: not a plain file of the student's own.", str(path))
        return b""


class ReleaseFeedback(ExchangeReleaseFeedback):
    def copy_files(self) -> None:
        super().copy_files()
        for page in Path(self.dest_path).iterdir():
            page.chmod(0o644)
