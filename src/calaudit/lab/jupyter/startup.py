"""`calaudit lab` has each kernel run this, so that errors get advice after a restart too."""

import calaudit.lab.reminders as _reminders

_reminders.install()
