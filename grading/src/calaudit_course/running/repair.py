"""The earlier name of `template`."""

from .template import Template, parse_upload

__all__ = ["Template", "parse_upload"]
