"""The one error that calaudit raises on purpose."""


class InputError(ValueError):
    """Input that calaudit refuses. The message names the cause and, where it can, the fix."""
