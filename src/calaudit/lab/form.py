"""The form of notebook 3: choose a file, name its columns, audit it and save the report.

It has a field for each of the plan's options. Any change clears the result, and each button reads
the file again, so what the form shows always belongs to the present file and choices.
"""

import html
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import Field, fields
from itertools import count
from pathlib import Path
from typing import Any

import ipywidgets as widgets
import traitlets

from ..auditing import Audit, audit
from ..errors import InputError
from ..reading.cells import TEXT
from ..reading.files import write_new
from ..reading.header import likely_column, matches
from ..reading.plan import AuditPlan
from ..reading.tables import Table, read_table
from ..show import report

# These options are always in sight. The others are folded away.
MAIN = ("event", "probability", "outcome", "success", "classes", "by", "tolerance", "limits")
FILE_OPTIONS = ("sheet", "encoding", "outcomes")  # These change which columns there are.
MAX_UPLOAD = 10 * 2**20 - 2000  # Jupyter's usual limit on one message, less the message's own text.
BOX = {"width": "300px", "max_width": "100%"}
PLAIN = '<div class="jp-RenderedHTMLCommon tex2jax_ignore mathjax_ignore" style="{}">{}</div>'
HELP_STYLE = "line-height: 1.35; font-size: 90%; opacity: 0.75; padding: 0.3em 0 0 0.8em"
TEXT_STYLE = "line-height: 1.45; padding: 0.3em 0"
REFUSAL_STYLE = (
    "line-height: 1.45; white-space: pre-wrap; border-left: 4px solid #d55e00; padding: 0.3em 0.6em"
)
ON_COLAB = (
    "On Colab, open <b>Files</b> in the bar on the left, upload your file there, and type its name "
    "here."
)


class AuditForm(widgets.VBox):
    """A form for auditing a file. After "Audit" is pressed, `result` holds the `Audit`.

    Examples
    --------
    >>> AuditForm("forecast-log.csv")
    """

    def __init__(self, file: str | Path = "") -> None:
        self.result: Audit | None = None
        self.columns: list[str] = []  # Those of the last file that could be read.
        self.busy = False  # While the form sets its own fields, it does not react to them.

        self.file = widgets.Text(str(file), placeholder="my-log.csv", layout=BOX)
        self.file.continuous_update = False
        self.fields = {item.name: _field(item) for item in fields(AuditPlan)}
        self.folder = widgets.Text("my-report", layout=BOX)
        self.run = widgets.Button(description="Audit", button_style="primary")
        self.save = widgets.Button(description="Save the report", button_style="primary")
        self.preview, self.shown, self.saved = widgets.HTML(), widgets.HTML(), widgets.HTML()

        rows = {item.name: _row_for(item, self.fields[item.name]) for item in fields(AuditPlan)}
        others = widgets.VBox([row for name, row in rows.items() if name not in MAIN])
        self.more = widgets.Accordion([others], selected_index=None)
        self.upload = widgets.Box([widgets.HTML(ON_COLAB)])
        if "google.colab" not in sys.modules:  # There, an upload of even 1 MB never arrives.
            self._offer_upload()
        super().__init__([
            _row("Your file", self.file, self.upload), self.preview,
            *(rows[name] for name in MAIN), self.more, self.run, self.shown,
            _row("Report folder", self.folder, self.save), self.saved,
        ])  # fmt: skip

        for name, box in self.fields.items():
            box.observe(self._open if name in FILE_OPTIONS else self._changed, names="value")
        self.file.observe(self._open, names="value")
        self.run.on_click(self._audit)
        self.save.on_click(self._save)
        self._open()

    def options(self) -> dict[str, Any]:
        """Give the options that have been filled in, as `calaudit.audit` takes them."""
        chosen = {item.name: _value(item, self.fields[item.name]) for item in fields(AuditPlan)}
        return {name: value for name, value in chosen.items() if value not in ("", [])}

    def receive(self, name: str, data: bytes) -> None:
        """Keep an uploaded file beside the notebook, and open it. No other file is replaced."""
        path = first = Path(Path(name).name)
        for number in count(2):
            if not path.exists() or (path.is_file() and path.read_bytes() == data):
                break
            path = first.with_stem(f"{first.stem}-{number}")
        with self._working(self.preview):
            write_new(path, data)
            self.file.value = path.name
        if path.exists():
            self._open()
            kept = f"Your upload is kept beside this notebook as {path.name}."
            if path != first:
                kept += f" A different {first.name} was already there, and is unchanged."
            self.preview.value = _said(kept) + self.preview.value

    def _offer_upload(self) -> None:
        """Put in a fresh button. A file that is too large leaves the button that took it dead."""
        button = widgets.FileUpload(description="Upload a file", layout={"width": "170px"})
        picked = _Picked(layout={"display": "none"})
        if not button.has_trait("metadata"):  # ipywidgets 7 has no such value to link.
            widgets.jsdlink((button, "value"), (picked, "files"))
        button.observe(self._uploaded, names="value")
        picked.observe(self._refuse_large_upload, names="files")
        self.upload.children = [button, picked]

    def _uploaded(self, change: Any) -> None:
        files = change["new"]
        if isinstance(files, dict):  # As ipywidgets 7 gives them.
            files = [{"name": name, "content": file["content"]} for name, file in files.items()]
        for file in files:
            self._offer_upload()
            self.receive(file["name"], bytes(file["content"]))

    def _refuse_large_upload(self, change: Any) -> None:
        for file in (file for file in change["new"] if file["size"] > MAX_UPLOAD):
            self._offer_upload()
            self.file.value = ""
            self.preview.value = _refusal(
                f"{file['name']} is over 10 MB, which is too large to upload here. Drag it into "
                "the file browser on the left, beside this notebook, and type its name above."
            )

    def _changed(self, _: Any = None) -> None:
        """Clear the result, which belonged to the earlier choices, and fit the fields to these."""
        self.result = None
        self.shown.value = self.saved.value = ""
        classes = [part for part in self.fields["classes"].value.split(",") if part.strip()]
        for item in fields(AuditPlan):
            if isinstance(box := self.fields[item.name], _Columns):
                repeats = isinstance(item.metadata["example"], list)
                box.allow(None if repeats else len(classes) if "per_class" in item.metadata else 1)
        hidden = [name for name in self.options() if name not in MAIN]
        self.more.set_title(
            0, "More options" + (f" (in use: {', '.join(hidden)})" if hidden else "")
        )

    def _open(self, _: Any = None) -> None:
        """Read the file and show its first rows. A file with other columns starts a blank form."""
        if self.busy:
            return
        with self._working(self.preview):
            if not self.file.value.strip():
                self.preview.value = _said("Upload a file, or type the name of one.")
                return
            chosen = self.options()
            plan = AuditPlan(sheet=chosen.get("sheet"), encoding=chosen.get("encoding"))
            table = read_table(self.file.value.strip(), plan)
            if 2 * len(set(self.columns) - set(table.header)) >= len(self.columns) > 0:
                for name in self.fields.keys() - {"sheet", "encoding"}:
                    self.fields[name].value = () if isinstance(self.fields[name], _Columns) else ""
            self.columns = table.header
            second = self.options().get("outcomes")
            self._offer_columns(table, read_table(second, plan) if second else table)
            self.preview.value = _preview(table)

    def _offer_columns(self, table: Table, outcomes: Table) -> None:
        """Put the columns into the lists, and choose the likely two if they are not yet chosen."""
        names = [name for name in dict.fromkeys(table.header + outcomes.header) if name.strip()]
        for option, box in self.fields.items():
            if isinstance(box, _Columns):
                box.offer([*names, "none"] if option == "cluster" else names)
        for role, source in (("probability", table), ("outcome", outcomes)):
            if not (
                self.fields[role].value or (role == "probability" and self.fields["odds"].value)
            ):
                named = [source.header[place] for place in matches(role, source.header)]
                likely = named[0] if named else likely_column(role, source.frame)
                self.fields[role].value = (likely,) if likely else ()

    def _audit(self, _: Any = None) -> None:
        self._open()  # The file may have grown, or been mended, since it was shown.
        result = None
        with self._working(self.shown):
            if not self.file.value.strip():
                raise InputError("Choose your file first, at the top of the form.")
            chosen = self.options()
            if "outcome" not in chosen or not chosen.keys() & {"probability", "odds"}:
                raise InputError("Choose the probability column and the outcome column first.")
            result = audit(self.file.value.strip(), **chosen)
            self.shown.value = PLAIN.format(TEXT_STYLE, report.notebook_html(result))
        self.result = result

    def _save(self, _: Any = None) -> None:
        self._audit()
        if self.result is None:
            self.saved.value = _refusal("Nothing was saved. See the message above.")
            return
        notes: list[str] = []
        try:
            folder = Path(self.folder.value.strip() or "my-report")
            page = report.save(self.result, folder, say=notes.append)
        except (InputError, OSError) as error:
            self.saved.value = _refusal(str(error))
        else:
            self.saved.value = _said(
                " ".join([f"Saved {page}. Open it from the file browser.", *notes])
            )

    @contextmanager
    def _working(self, place: widgets.HTML) -> Iterator[None]:
        """Clear the result, and show in this place that work is going on, or why it was refused."""
        self._changed()
        place.value, self.busy = _said("Working…"), True
        try:
            yield
        except (InputError, OSError) as error:
            place.value = _refusal(str(error))
        finally:
            self.busy = False


class _Picked(widgets.Label):
    """Linked to an upload button, this gets each file's name and size without its content."""

    files: traitlets.List = traitlets.List().tag(sync=True)


class _Columns(widgets.VBox):
    """Chooses columns in order: a list for each one chosen, and a blank list while more may be."""

    value: traitlets.Tuple = traitlets.Tuple()

    def __init__(self) -> None:
        super().__init__()
        self.names: list[str] = []
        self.most: int | None = 1
        self.observe(self._draw, names="value")
        self._draw()

    def offer(self, names: list[str]) -> None:
        """Offer these columns, and forget any choice that is not among them."""
        if names != self.names:
            self.names = names
            self.value = tuple(name for name in self.value if name in names)
            self._draw()

    def allow(self, most: int | None) -> None:
        """Allow so many columns to be chosen, and at least one. None is no limit."""
        most = most if most is None else max(most, 1)
        if most != self.most:
            self.most = most
            self.value = self.value[:most]
            self._draw()

    def _draw(self, _: Any = None) -> None:
        options = [("", ""), *((name, name) for name in self.names)]
        chosen = [name for name in self.value if name in self.names]
        self.children = [
            widgets.Dropdown(options=options, value=name, layout=BOX)
            for name in [*chosen, ""][: self.most]
        ]
        for dropdown in self.children:
            dropdown.observe(self._chosen, names="value")

    def _chosen(self, _: Any) -> None:
        self.value = tuple(dict.fromkeys(box.value for box in self.children if box.value))


def _field(item: Field) -> Any:
    """Make the box in which one option is typed or chosen."""
    about = item.metadata
    if "choices" in about:
        return widgets.Dropdown(options=["", *about["choices"]], layout=BOX)
    if about["takes"] == "COL":
        return _Columns()
    if isinstance(about["example"], list):
        hint = f"One on each line, such as: {about['example'][0]}"
        return widgets.Textarea(placeholder=hint, rows=2, layout=BOX)
    hint = f"Default: {item.default}" if item.default else f"Such as: {about['example']}"
    return widgets.Text(
        placeholder=hint, continuous_update=item.name not in FILE_OPTIONS, layout=BOX
    )


def _value(item: Field, box: Any) -> Any:
    """Read a box as its option's type. What cannot be read so is left for the plan to refuse."""
    example = item.metadata["example"]
    if isinstance(box, _Columns):
        one = len(box.value) == 1 and not isinstance(example, list)
        return box.value[0] if one else list(box.value)
    if isinstance(example, list):
        return [line for line in box.value.splitlines() if line.strip()]
    try:
        return box.value.strip() if isinstance(example, str) else float(box.value.replace(",", "."))
    except ValueError:
        return box.value.strip()


def _row_for(item: Field, box: Any) -> widgets.HBox:
    """Set an option's box between its name and its help."""
    help = html.escape(item.metadata["help"])
    note = f'<div style="{HELP_STYLE}">{help}</div>'
    row = _row(item.metadata["label"], box, widgets.HTML(note, layout={"flex": "1 1 260px"}))
    return row.add_class(f"calaudit-{item.name}")


def _row(label: str, *boxes: Any) -> widgets.HBox:
    name = widgets.Label(label, layout={"width": "170px"})
    return widgets.HBox([name, *boxes], layout={"flex_flow": "row wrap", "margin": "2px 0"})


def _preview(table: Table) -> str:
    first = table.frame.iloc[:5, :40].astype(TEXT).fillna("")
    first = first.map(lambda cell: cell if len(cell) <= 40 else cell[:39] + "…")
    rows = (
        '<div style="overflow-x: auto; white-space: nowrap; width: fit-content; max-width: 100%">'
    )
    rows += f"{first.to_html(border=0, index=False)}</div>"
    return _said(f"{table.origin.name} begins like this:") + PLAIN.format(TEXT_STYLE, rows)


def _said(text: str) -> str:
    return PLAIN.format(TEXT_STYLE, html.escape(text))


def _refusal(message: str) -> str:
    """Show a refusal. It calls each option by its flag, so say which field that is."""
    flags = re.findall(r"--([a-z-]+)", message)
    for item in fields(AuditPlan):
        if (flag := item.name.replace("_", "-")) in flags:
            place = "" if item.name in MAIN else ", under More options"
            message += f"\nIn this form, --{flag} is the field “{item.metadata['label']}”{place}."
    return f'<div role="alert">{PLAIN.format(REFUSAL_STYLE, html.escape(message))}</div>'
