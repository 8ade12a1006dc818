"""What makes an nbgrader folder a calaudit course. Every nbgrader_config.py calls `configure`.

nbgrader takes each step by its dotted name, and imports it only when a command needs it.
"""

import logging
import warnings
from glob import escape, glob
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

from traitlets.config import Config


def configure(c: Config, root: Path) -> None:
    """Give nbgrader's own commands and Formgrader the steps that `calaudit course grade` takes."""
    # nbgrader draws this harmless warning from SQLAlchemy for every new submission.
    warnings.filterwarnings("ignore", "Object of type <Submitted.*not in session")
    logging.getLogger("tornado.application").addFilter(_is_not_a_rollback)
    ours = "calaudit_course."
    c.CourseDirectory.root = str(root.resolve())
    _take_literally(c.CourseDirectory.root)
    c.ClearSolutions.code_stub = {"python": ""}  # Each answer cell brings its own scaffold.
    c.ClearSolutions.text_stub = "*Replace this line with your answer.*"
    c.Autograde.exporter_class = ours + "grading.Autograder"
    c.Autograde.sanitize_preprocessors = c.Autograde.autograde_preprocessors = []
    c.Autograde.permissions = 644  # Windows could not replace a read-only file.
    c.ExchangeFactory.collect = ours + "platforms.exchange.Collect"
    c.ExchangeFactory.release_feedback = ours + "platforms.exchange.ReleaseFeedback"
    c.HTMLExporter.preprocessors = [ours + "review.formgrader.Page"]
    c.GenerateFeedback.exporter_class = ours + "review.feedback.FeedbackExporter"


def _take_literally(root: str) -> None:
    """Stop nbgrader reading the course's path as a pattern, where `[2027]` matches nothing."""
    if (escaped := escape(root)) != root:
        literal = SimpleNamespace(glob=lambda path: glob(path.replace(root, escaped, 1)))  # noqa: PTH207
        for module in ("utils", "converters.base", "apps.api"):
            vars(import_module(f"nbgrader.{module}"))["glob"] = literal


def _is_not_a_rollback(entry: logging.LogRecord) -> bool:
    """Filter out nbgrader's traceback for a failed write, which `Course` reports in one line."""
    return not entry.getMessage().startswith("Rolling back session")
