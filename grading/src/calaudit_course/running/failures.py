"""The named ways in which a submission can fail to get a mark. None of them is a zero."""

MAX_UPLOAD = 50_000_000
MAX_SOURCE = 1_000_000
REASONS = {
    "no-notebook": "No notebook was handed in.",
    "too-large": "The notebook is over 50 MB, or holds over 1 MB of code and text.",
    "unreadable": "The file is not a notebook that can be read. It may have been cut short.",
    "not-the-lab": "The notebook is not the assessed one, 2-audit.ipynb.",
    "timeout": "The notebook did not finish within the time limit.",
    "memory": "The notebook used too much memory, or started too many processes.",
    "kernel-died": "Python stopped while the notebook was running.",
    "error": "Grading itself went wrong. It is tried again on the next run.",
}


class FailedRun(Exception):  # noqa: N818
    def __init__(self, status: str, detail: str = "") -> None:
        super().__init__(f"{REASONS[status]} {detail}".strip())
        self.status = status
