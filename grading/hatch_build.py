"""Put the notebook sources, the slides and the rubric inside the wheel, where sources.py looks."""

from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class Sources(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # `force-include` in pyproject.toml would copy the solutions into an editable install too.
        if version == "standard":
            for name in ("notebooks", "slides", "stories", "rubric.md", "simulated.toml"):
                build_data["force_include"][name] = f"calaudit_course/data/{name}"
