"""`calaudit lab` has each kernel run this, so that a student's own cells get reminders too."""

import calaudit.lab.reminders  # noqa: F401
