"""The command line. Each command imports what it needs, so that the others start fast."""

import gc
import io
import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import fields
from glob import glob
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

import click

from .errors import InputError
from .reading.files import json_text, write_new
from .reading.plan import MAY_DIFFER, AuditPlan, blank_plan
from .words import count, listing

CONTRADICTED, REFUSED, INTERRUPTED = 1, 2, 130
PATH = click.Path(path_type=Path)
TEACHING = ("course", "slides")


class Commands(click.Group):
    """calaudit's own commands, and those that calaudit-course adds by an entry point."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*self.commands, *TEACHING]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in TEACHING:
            return self.commands.get(cmd_name)
        for found in entry_points(group="calaudit.commands", name=cmd_name):
            return found.load()
        return not_installed


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="calaudit", message="calaudit %(version)s")
def commands() -> None:
    """Where may these probabilities be believed, and where not?"""


@click.command(context_settings={"ignore_unknown_options": True}, add_help_option=False)
@click.argument("words", nargs=-1)
def not_installed(words: Sequence[str]) -> None:
    """For instructors. Needs the package calaudit-course."""
    raise InputError(
        "This command is in the instructor's package, calaudit-course. In a clone of the "
        "repository, start it with `uv run`, or install both packages: pip install . ./grading"
    )


def run() -> int:
    """Run the command as a program. Collecting garbage while it imports would only add time."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Our matrices are too small to share out.
    # Altair imports jsonschema, which takes seconds to load this optional package if it is there.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    gc.set_threshold(100_000)
    status = main()
    gc.freeze()
    return status


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and give its exit status. A refusal is printed, with no traceback."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        return commands(argv, "calaudit", standalone_mode=False, windows_expand_args=False) or 0
    except click.ClickException as error:
        error.show()
        return REFUSED
    except (InputError, OSError) as error:
        print(f"calaudit: {error}", file=sys.stderr)
        return REFUSED
    except click.Abort:
        print("calaudit: stopped.", file=sys.stderr)
        return INTERRUPTED


def option(*names: str, **details: Any) -> Callable:
    """Declare a flag that takes one value. Given two, it is refused and not overwritten."""

    def only_one(context: click.Context, flag: click.Parameter, values: Sequence[Any]) -> Any:
        if len(set(values)) > 1:
            raise InputError(
                f"{names[0]} takes one value, but was given {listing(map(str, values))}."
            )
        return values[0] if values else None

    return click.option(*names, multiple=True, callback=only_one, **details)


def plan_options(*only: str) -> Callable:
    """Give a command a flag for each option of the plan, or only for those named."""

    def add_to(command: Callable) -> Callable:
        for item in reversed(fields(AuditPlan)):
            if only and item.name not in only:
                continue
            flag, about = "--" + item.name.replace("_", "-"), item.metadata
            if isinstance(about["example"], list):
                text = f"{about['help']} Repeatable."
                add = click.option(flag, multiple=True, metavar=about.get("takes"), help=text)
            else:
                kind = (
                    click.Choice(about["choices"]) if "choices" in about else type(about["example"])
                )
                add = option(flag, type=kind, metavar=about.get("takes"), help=about["help"])
            command = add(command)
        return command

    return add_to


def given(options: dict[str, Any]) -> dict[str, Any]:
    """Keep the options whose flags were given."""
    return {name: value for name, value in options.items() if value not in (None, ())}


def expanded(names: Sequence[str]) -> list[str]:
    """Put the files that match in place of each name with a *, which Windows shells leave as is."""
    files = []
    for name in names:
        matches = sorted(glob(name)) if "*" in name else []  # noqa: PTH207
        files += matches or [name]
    return files


@commands.command()
@click.argument("folder", type=PATH, required=False, metavar="[DIR]")
@click.option("--no-launch", is_flag=True, help="Copy the kit only.")
def lab(folder: Path | None, no_launch: bool) -> int:
    """Copy the student kit into a folder, keeping any work there, and open JupyterLab."""
    from .lab.kit import copy_kit, lab_folder, open_lab

    folder = lab_folder(folder)
    added, kept = copy_kit(folder)
    print(f"The lab is in {folder}: {count(added, 'file')} added, {kept} left as they were.")
    return 0 if no_launch else open_lab(folder)


@commands.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@option("--plan", type=PATH, metavar="FILE", help="A plan. Other options override it.")
@option("--out", type=PATH, metavar="DIR", help="Write the report into this folder.")
@click.option("--json", "as_json", is_flag=True, help="Print the audit as JSON, and only that.")
@click.option("--strict", is_flag=True, help="Exit with status 1 if any range is contradicted.")
@plan_options()
def audit(
    files: list[str], plan: Path, out: Path, as_json: bool, strict: bool, **options: Any
) -> int:
    """Audit a file of probabilities and outcomes, and print its domain of validity."""
    from . import auditing
    from .show.progress import progress

    with progress("Auditing"):
        result = auditing.audit(expanded(files), plan, **given(options))
        page = result.save(out) if out else None
    if as_json:
        sys.stdout.write(json_text(result.to_dict()))
    else:
        print(f"{result}\n\nThe report is {page}" if page else result)
    domains = [view.domain for view in result.views.values()]
    contradicted = any(domain.contradicted or domain.pooled["contradicted"] for domain in domains)
    return CONTRADICTED if strict and contradicted else 0


@commands.command()
@click.argument("stored", type=PATH, metavar="AUDIT_JSON")
@click.argument("file", type=PATH)
@click.option("--all-new", is_flag=True, help="The audit saw none of these cases.")
@click.option(
    "--where", multiple=True, metavar="COL=VALUE", help="Test only the rows that pass. Repeatable."
)
@option("--outcomes", type=PATH, metavar="FILE", help="The outcomes, if a second file has them.")
@option("--out", type=PATH, metavar="CSV", help="Write the rows, each with its verdict.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON, and only that.")
@plan_options(*MAY_DIFFER)
def check(stored: Path, file: Path, out: Path, as_json: bool, **options: Any) -> int:
    """Label new forecasts with a stored audit's verdicts, and test its domain on their outcomes.

    Only cases that are known to be new are tested: those added above or below the audited rows,
    those later than the audit's last --time, or else those that you vouch for with --all-new.

    The exit status is 1 if a supported range is now contradicted.
    """
    from . import checking
    from .show.progress import progress
    from .show.sheets import csv_text

    with progress("Checking"):
        result = checking.check(stored, file, **given(options))
    if out:
        write_new(out, csv_text(result.table).encode("utf-8-sig"))
    if as_json:
        sys.stdout.write(json_text(result.to_dict()))
    else:
        print(f"{result}\n\nEach row's verdict is in {out}" if out else result)
    return 0 if result.held else CONTRADICTED


@commands.command()
@click.argument("file", type=PATH, default="plan.toml")
def plan(file: Path) -> None:
    """Write a blank, commented audit plan."""
    write_new(file, blank_plan())
    print(f"Wrote {file}. Fill it in, then run: calaudit lock {file}")


@commands.command()
@click.argument("path", type=PATH)
def lock(path: Path) -> None:
    """Record the SHA-256 of a folder's files, or of one file, in manifest.json."""
    from .reading import lock

    print(f"Locked {listing(lock.lock(path))}. Any later change will be refused.")


@commands.command()
@click.argument("path", type=PATH)
def verify(path: Path) -> None:
    """Check a folder's files against its manifest.json."""
    from .reading import lock

    checked = lock.verify(path)
    print(f"Unchanged since locking: {listing(checked)}.")
    if path.is_dir() and (others := lock.unlisted(path, checked)):
        print(f"Not covered by the lock: {listing(others)}.")


@commands.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@option("--plan", type=PATH, metavar="FILE", help="A plan. Other options override it.")
@option("--method", help="Override the choice: temperature, platt or isotonic.")
@option("--out", type=PATH, metavar="MAP", help="Save the map as this JSON file.")
@plan_options()
def recalibrate(files: list[str], plan: Path, method: str, out: Path, **options: Any) -> None:
    """Compare repairs on held-out cases, and save the winning map."""
    from . import recalibration
    from .show.progress import progress

    with progress("Trying each repair"):
        fitted = recalibration.recalibrate(expanded(files), plan, method=method, **given(options))
    if out:
        fitted.save(out)
    print(f"{fitted}\n\nThe map is saved as {out}" if out else fitted)


@commands.command()
@click.argument("repair", type=PATH, metavar="MAP")
@click.argument("file", type=PATH)
@option("--out", type=PATH, metavar="CSV", help="Default: standard output.")
@plan_options("probability", "odds", "by", *MAY_DIFFER)
def apply(repair: Path, file: Path, out: Path, **options: Any) -> None:
    """Apply a saved map to new probabilities, and write the rows as CSV."""
    from .recalibration import Recalibration
    from .show.sheets import csv_text

    text = csv_text(Recalibration.load(repair).apply_to(file, **given(options)))
    if out:
        write_new(out, text.encode("utf-8-sig"))
    else:
        sys.stdout.write(text)
