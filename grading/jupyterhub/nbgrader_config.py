"""nbgrader's settings for every account on the shared server. See docs/shared-server.md."""

from pathlib import Path

c = get_config()  # noqa: F821
c.CourseDirectory.course_id = "calaudit"
c.Exchange.root = "/srv/calaudit-exchange"
c.ExchangeSubmit.strict = True  # A renamed notebook could not be matched with its feedback.
c.KernelManager.transport = "ipc"  # For Validate, as in jupyterhub_config.py.
c.CourseDirectory.ignore.append("kernel-ipc-*")  # Its sockets, which Submit could not copy.

# Only the instructor has a course. This is how Formgrader finds it, and its safe collector.
if (Path.home() / "course" / "course.json").is_file():
    load_subconfig("nbgrader_config.py", str(Path.home() / "course"))  # noqa: F821
