"""The form, under the name that the copies of notebook 3 in students' 0.2.0 folders import."""

from .form import AuditForm as OwnAudit

__all__ = ["OwnAudit"]
