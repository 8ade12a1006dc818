"""The module that a 0.1.0 course's nbgrader_config.py imports. It migrates that course.

The instructor's wheel installs it as `calaudit.course.layout`. Without it, nbgrader would pass
over the configuration, and run students' notebooks with no isolation.
"""

from pathlib import Path

from traitlets.config import Config

from calaudit_course import course, migration


def configure(c: Config, root: Path) -> None:
    migration.open_course(root)
    course.configure(c, root)
