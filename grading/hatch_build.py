"""Put the lab's sources inside the wheel, where sources.py looks for them."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class Sources(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        """Add the files. An editable install gets none, as it reads them from the checkout."""
        root, included = Path(self.root), build_data["force_include"]
        # In a checkout, slides/ is beside this folder. An sdist has its own copy inside.
        slides = root / "slides" if (root / "PKG-INFO").is_file() else root.parent / "slides"
        if self.target_name == "sdist":
            included[str(slides)] = "slides"
        elif version == "standard":
            names = ("notebooks", "stories", "rubric.md", "simulated.toml")
            for path in (slides, *(root / name for name in names)):
                included[str(path)] = f"calaudit_course/data/{path.name}"
