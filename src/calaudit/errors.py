"""The one error that calaudit raises on purpose."""


class InputError(ValueError):
    """Input that calaudit refuses. The message names the cause and, where it can, the fix."""

    def _render_traceback_(self) -> list[str]:
        return [f"Refused: {self}"]  # A notebook shows this in place of a traceback.
