"""The command line. Each command imports what it needs, so that the others start fast."""

import argparse
import gc
import io
import sys
from collections.abc import Callable, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from .errors import InputError
from .files import json_text, write_new
from .kit import copy_kit, open_lab, require_teaching_tools
from .plan import AuditPlan, blank_plan
from .words import count, listing

REFUSED, INTERRUPTED = 2, 130
Arguments = argparse.Namespace


def run() -> int:
    """The entry point. Collecting garbage during the imports, and at exit, would only add time."""
    gc.set_threshold(100_000)
    status = main()
    gc.freeze()
    return status


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    arguments = parser().parse_args(argv)
    # Where it is installed, jsonschema loads this format checker: a slow import that nothing uses.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    try:
        if "teaching" in arguments:
            require_teaching_tools()
        return arguments.action(arguments) or 0
    except (InputError, OSError) as error:
        print(f"calaudit: {error}", file=sys.stderr)
        return REFUSED
    except KeyboardInterrupt:
        print("\ncalaudit: stopped.", file=sys.stderr)
        return INTERRUPTED


def command(
    group: Any, name: str, action: Callable[[Arguments], int | None]
) -> argparse.ArgumentParser:
    """Add a subcommand, whose help is its function's docstring."""
    added = group.add_parser(name, help=action.__doc__, description=action.__doc__)
    added.set_defaults(action=action)
    return added


def parser() -> argparse.ArgumentParser:
    from .course.cli import add_course_commands

    top = argparse.ArgumentParser(
        prog="calaudit", description="Where may these probabilities be believed, and where not?"
    )
    group = top.add_subparsers(required=True, metavar="COMMAND")

    sub = command(group, "lab", _lab)
    sub.add_argument("folder", nargs="?", type=Path, default=Path("calaudit-lab"), metavar="DIR")
    sub.add_argument("--no-launch", action="store_true", help="Copy the kit only.")

    sub = command(group, "audit", _audit)
    _add_input(sub)
    sub.add_argument("--json", action="store_true", help="Print the audit as JSON, and only that.")
    sub.add_argument("--out", type=Path, metavar="DIR", help="Write the report into this folder.")

    sub = command(group, "plan", _plan)
    sub.add_argument("file", nargs="?", type=Path, default=Path("plan.toml"), metavar="FILE")
    for name, action in (("lock", _lock), ("verify", _verify)):
        sub = command(group, name, action)
        sub.add_argument("path", type=Path, metavar="DIR", help="A folder, or one file in it.")

    sub = command(group, "recalibrate", _recalibrate)
    _add_input(sub)
    sub.add_argument("--method", help="Override the choice: temperature, platt or isotonic.")
    sub.add_argument("--out", type=Path, metavar="MAP", help="Save the map as this JSON file.")

    sub = command(group, "apply", _apply)
    sub.add_argument("map", type=Path, metavar="MAP")
    sub.add_argument("file", type=Path, metavar="FILE")
    sub.add_argument("--out", type=Path, metavar="CSV", help="Default: standard output.")
    _add_options(sub, only=("probability", "odds", "by", "scale", "sheet"))

    add_course_commands(group)
    sub = command(group, "slides", _slides)
    sub.add_argument("--out", type=Path, required=True, metavar="FILE")
    sub.set_defaults(teaching=True)
    return top


def _add_input(sub: argparse.ArgumentParser) -> None:
    sub.add_argument("files", nargs="+", metavar="FILE", help="CSV, TSV, xlsx, Parquet or JSON.")
    sub.add_argument("--plan", type=Path, metavar="FILE", help="A plan. Other options override it.")
    _add_options(sub)


def _add_options(sub: argparse.ArgumentParser, only: Sequence[str] = ()) -> None:
    for item in fields(AuditPlan):
        if item.name in only or not only:
            details = item.metadata
            repeatable = isinstance(details["example"], list)
            sub.add_argument(
                f"--{item.name}",
                action="append" if repeatable else "store",
                type=str if repeatable else type(details["example"]),
                choices=details.get("choices"),
                metavar=details.get("name"),
                help=details["help"] + " Repeatable." * repeatable,
            )


def _options(arguments: Arguments) -> dict[str, Any]:
    given = {item.name: getattr(arguments, item.name, None) for item in fields(AuditPlan)}
    return {name: value for name, value in given.items() if value is not None}


def _files(arguments: Arguments) -> list[Path]:
    """The named files. Windows shells leave a * for the program to expand."""
    paths = map(Path, arguments.files)
    return [f for p in paths for f in ("*" in p.name and sorted(p.parent.glob(p.name)) or [p])]


def _lab(arguments: Arguments) -> int | None:
    """Copy the student kit into a folder, keeping any work there, and open JupyterLab."""
    added, kept = copy_kit(arguments.folder)
    print(
        f"The lab is in {arguments.folder}: {count(added, 'file')} added, {kept} left as they were."
    )
    return None if arguments.no_launch else open_lab(arguments.folder)


def _audit(arguments: Arguments) -> None:
    """Audit a file of probabilities and outcomes, and print its domain of validity."""
    from .auditing import audit
    from .show.terminal import progress

    files = _files(arguments)
    with progress("Reading and auditing"):
        result = audit(files, arguments.plan, **_options(arguments))
    if arguments.out:
        with progress("Writing the report"):
            page = result.save(arguments.out)
    if arguments.json:
        sys.stdout.write(json_text(result.to_dict()))
    else:
        print(result, f"\n\nThe report is {page}" if arguments.out else "", sep="")


def _plan(arguments: Arguments) -> None:
    """Write a blank, commented audit plan."""
    write_new(arguments.file, blank_plan())
    print(f"Wrote {arguments.file}. Fill it in, then run: calaudit lock {arguments.file}")


def _lock(arguments: Arguments) -> None:
    """Record the SHA-256 of a folder's files, or of one file, in manifest.json."""
    from .lock import lock

    print(f"Locked {listing(lock(arguments.path))}. Any later change will be refused.")


def _verify(arguments: Arguments) -> None:
    """Check a folder's files against its manifest.json."""
    from .lock import unlisted, verify

    checked = verify(arguments.path)
    print(f"Unchanged since locking: {listing(checked)}.")
    if arguments.path.is_dir() and (others := unlisted(arguments.path, checked)):
        print(f"Not covered by the lock: {listing(others)}.")


def _recalibrate(arguments: Arguments) -> None:
    """Compare repairs on held-out cases, and save the winning map."""
    from .recalibration import recalibrate
    from .show.terminal import progress, repair_summary

    with progress("Trying each repair"):
        options = _options(arguments)
        fitted = recalibrate(_files(arguments), arguments.plan, method=arguments.method, **options)
    if arguments.out:
        fitted.save(arguments.out)
    print(repair_summary(fitted), f" Saved as {arguments.out}." if arguments.out else "", sep="")


def _apply(arguments: Arguments) -> None:
    """Apply a saved map to new probabilities, and write the rows as CSV."""
    from .recalibration import Recalibration
    from .show.sheets import csv_text

    text = csv_text(
        Recalibration.load(arguments.map).apply_to(arguments.file, **_options(arguments))
    )
    if arguments.out:
        write_new(arguments.out, text.encode("utf-8-sig"))
    else:
        sys.stdout.write(text)


def _slides(arguments: Arguments) -> None:
    """Build the lecture deck as one offline HTML file. Needs a checkout."""
    from .slides import save_deck

    save_deck(arguments.out)
    print(
        f"Wrote {arguments.out}. Press S for speaker notes; add ?print-pdf to its address to print."
    )
