"""The chart converter takes half a second to start, so one process serves the whole class."""

import base64
from functools import partial
from typing import Any

import vl_convert

from .channel import Channel

FORMATS = ("png", "svg", "scenegraph")


def convert(to: str, spec: Any, options: dict[str, Any]) -> dict[str, Any]:
    try:
        function = getattr(vl_convert, f"vegalite_to_{FORMATS[FORMATS.index(to)]}")
        drawn = function(spec, **options | {"allowed_base_urls": []})
    except (ValueError, TypeError) as error:
        return {"error": str(error)[:1000]}
    return {"drawn": base64.b64encode(drawn).decode() if to == "png" else drawn}


def use_shared_converter(channel: Channel) -> None:
    """Send these calls from a student's Python to the class's converter."""

    def ask(to: str, vl_spec: Any, vl_version: str | None = None, **options: Any) -> Any:
        options["vl_version"] = vl_version
        answer = channel.ask({"to": to, "spec": vl_spec, "options": options})
        if "error" in answer:
            raise ValueError(answer["error"])
        return base64.b64decode(answer["drawn"]) if to == "png" else answer["drawn"]

    for to in FORMATS:
        setattr(vl_convert, f"vegalite_to_{to}", partial(ask, to))


if __name__ == "__main__":
    Channel().serve({"convert": convert})
