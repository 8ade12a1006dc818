"""The form in the transfer notebook: upload a file, name its columns, audit it, save the report."""

import html
from collections.abc import Callable
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from ..auditing import Audit, audit
from ..errors import InputError
from ..reading.header import matches
from ..reading.tables import Source, Upload, read_table
from ..show.report import notebook_html

GUESSES = {"probability": "probability", "outcome": "outcome", "reference": "market probability"}
REFUSAL = '<pre style="white-space: pre-wrap; line-height: 1.4; color: #a84000">{}</pre>'
RESULT = '<div class="jp-RenderedHTMLCommon" style="line-height: 1.5">{}</div>'
WIDE = {"style": {"description_width": "170px"}, "layout": {"width": "560px"}}


class OwnAudit(widgets.VBox):
    """After "Audit" is pressed, `result` holds the `Audit`."""

    def __init__(self, source: Source | None = None) -> None:
        self.source = source
        self.result: Audit | None = None
        self.upload = widgets.FileUpload(description="Upload a file", layout={"width": "170px"})
        self.chosen = widgets.Label("No file yet.")

        def column(label: str) -> widgets.Dropdown:
            return widgets.Dropdown(description=label, **WIDE)

        def text(label: str, example: str) -> widgets.Text:
            return widgets.Text(description=label, placeholder=example, **WIDE)

        def choice(label: str, *options: str) -> widgets.Dropdown:
            return widgets.Dropdown(description=label, options=["", *options], **WIDE)

        self.columns = {
            "probability": column("Probability column"),
            "outcome": column("Outcome column"),
            "reference": column("Market or rival column"),
            "time": column("Date column"),
            "id": column("Question column"),
        }
        self.by = widgets.SelectMultiple(description="Conditions", rows=5, **WIDE)
        self.fields = {
            "event": text("The event, in words", "the question resolves yes"),
            "success": text("Success is", "only if not yes/no: <= 3, or H"),
            "failure": text("Labels that fail", "DNF; DSQ"),
            "void": text("Labels that void", "tie; 0.5"),
            "keep": choice("Of repeats, keep the", "first", "last"),
            "scale": choice("Scale", "unit", "percent"),
            "dates": choice("Dates", "day-first", "month-first"),
            "sheet": text("Worksheet", "only if several hold these columns"),
        }
        self.limits = widgets.Textarea(
            description="My own limits", placeholder="One on each line", **WIDE
        )
        self.folder = widgets.Text("my-report", description="Report folder", **WIDE)
        self.run, self.save = (
            widgets.Button(description=d, button_style="primary")
            for d in ("Audit", "Save the report")
        )
        self.shown, self.saved = widgets.HTML(), widgets.HTML()

        self.upload.observe(self._guarded(self._uploaded, self.shown), names="value")
        self.fields["sheet"].continuous_update = False
        self.fields["sheet"].observe(self._guarded(self._reopen, self.shown), names="value")
        self.run.on_click(self._guarded(self._audit, self.shown))
        self.save.on_click(self._guarded(self._save, self.saved))
        probability, outcome, *other_columns = self.columns.values()
        event, *other_fields = self.fields.values()
        more = widgets.Accordion(
            [widgets.VBox([*other_columns, *other_fields])], titles=["More options"]
        )
        top = [widgets.HBox([self.upload, self.chosen]), event, probability, outcome, self.by, more]
        super().__init__(
            [*top, self.run, self.shown, self.limits, self.folder, self.save, self.saved]
        )
        if source is not None:
            self._guarded(self._reopen, self.shown)(None)

    def _guarded(self, action: Callable[[], None], place: widgets.HTML) -> Callable[[Any], None]:
        def run(_: Any) -> None:
            place.value = "Working…"
            try:
                action()
            except (InputError, OSError) as error:
                hint = "--success, --void, --scale and the like are under “More options”." * (
                    "--" in str(error)
                )
                place.value = REFUSAL.format(html.escape(f"{error}\n{hint}"))

        return run

    def _uploaded(self) -> None:
        file = self.upload.value[0]
        self.source = Upload(file.name, bytes(file.content))
        self._reopen()

    def _file(self) -> Source:
        if self.source is None:
            raise InputError("Upload a file first.")
        return self.source

    def _reopen(self) -> None:
        self.result = None
        self.chosen.value = self.saved.value = ""
        table = read_table(
            self._file(), ["probability", "outcome"], self.fields["sheet"].value or None
        )
        names = [name for name in table.header if name.strip()]
        for role, box in self.columns.items():
            found = matches(GUESSES[role], names) if role in GUESSES else []
            box.options, box.value = ["", *names], names[found[0]] if found else ""
        self.by.options, self.by.value = names, ()
        self.shown.value = ""
        self.chosen.value = f"{table.origin.name}: {len(table.frame):,} rows"

    def _audit(self) -> None:
        self.result = None
        options = {name: box.value for name, box in (self.columns | self.fields).items()}
        for name in ("failure", "void"):
            options[name] = [label for label in options[name].split(";") if label.strip()]
        limits = [line for line in self.limits.value.splitlines() if line.strip()]
        self.result = audit(self._file(), by=self.by.value, limits=limits, **options)
        self.shown.value = RESULT.format(notebook_html(self.result))

    def _save(self) -> None:
        self._audit()  # Again, so that the report has the limits and options as they stand now.
        assert self.result
        page = self.result.save(Path(self.folder.value.strip() or "my-report"))
        self.saved.value = (
            f"Saved <code>{html.escape(str(page))}</code>. Find it in the file browser."
        )
