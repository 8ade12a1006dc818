"""The form in the transfer notebook: upload a file, name its columns, audit it, save the report."""

import html
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from ..auditing import Audit, audit
from ..errors import InputError
from ..reading.tables import Source
from ..show.report import notebook_html
from . import form_fields
from .form_fields import ALWAYS, FIELDS, WIDE, called_for, guess, in_field_names, option_of
from .form_file import Opened, name_of, sheets_of
from .form_upload import MAX_UPLOAD, Uploader

REFUSAL = (
    '<p role="alert" class="tex2jax_ignore mathjax_ignore" '
    'style="white-space: pre-wrap; line-height: 1.4; '
    'border-left: 4px solid #d55e00; padding-left: 0.6em">{}</p>'
)
RESULT = '<div class="jp-RenderedHTMLCommon" style="line-height: 1.5">{}</div>'
TOO_LARGE = (
    "{} is over 10 MB, which is too large to upload here. Drag it into the file browser, beside "
    "this notebook, and type its name under “Or a file's name”."
)


class OwnAudit(widgets.VBox):
    """A form for auditing a file. After "Audit" is pressed, `result` holds the `Audit`.

    Parameters
    ----------
    source : a file's path or a DataFrame to start with.

    Examples
    --------
    >>> OwnAudit("forecast-log.csv")
    """

    def __init__(self, source: Source | None = None) -> None:
        self.source: Source | None = None
        self.opened: Opened | None = None  # The last file that could be read.
        self.result: Audit | None = None
        self.named: set[str] = set()  # The fields that a message has pointed to.
        self.busy = False  # While the form sets its own fields, it does not react to them.

        self.upload = Uploader(self._chosen, self.load)
        self.name = widgets.Text(
            description="Or a file's name", placeholder="my-log.csv", continuous_update=False,
            style={"description_width": "120px"}, layout={"width": "406px"},
        )  # fmt: skip
        self.fields = {name: form_fields.make_box(field) for name, field in FIELDS.items()}
        self.fields["outcomes"].continuous_update = False
        self.limits = widgets.Textarea(
            description="My own limits", placeholder="One on each line", **WIDE
        )
        self.folder = widgets.Text("my-report", description="Report folder", **WIDE)
        self.run = widgets.Button(description="Audit", button_style="primary")
        self.save = widgets.Button(description="Save the report", button_style="primary")
        self.preview, self.shown, self.saved = widgets.HTML(), widgets.HTML(), widgets.HTML()
        self.main, self.more = widgets.VBox(), widgets.VBox()
        folded = widgets.Accordion([self.more], selected_index=None)
        folded.set_title(0, "More options")

        self.name.observe(self._typed, names="value")
        for box in (*self.fields.values(), self.limits, self.folder):
            box.observe(self._changed, names="value")
        self.run.on_click(self._audit)
        self.save.on_click(self._save)
        choices = [widgets.HBox([self.upload, self.name]), self.preview, self.main, folded]
        results = [self.run, self.shown, self.limits, self.folder, self.save, self.saved]
        super().__init__(choices + results)
        self._arrange()
        if source is not None:
            self.load(source)

    def load(self, source: Source, sheet: str | None = None) -> None:
        """Show a file. A mended file keeps its choices, and another starts afresh."""
        self._unload()
        with self._working(self.preview):
            self.source, sheets = source, sheets_of(source)
            box = self.fields["sheet"]
            if self.opened and self.opened.table.origin.name == name_of(source):
                sheet = sheet or (box.value if box.value in sheets else None)
            box.options, box.value = ["", *sheets], sheet or ""
            opened = Opened.read(source, sheet)
            if not (self.opened and opened.mends(self.opened)):
                self._reset()
            self.opened, box.value = opened, opened.table.sheet or ""
            self._offer()
            self.preview.value = opened.preview()

    def _unload(self) -> None:
        self.source = self.result = None
        self.preview.value = self.shown.value = self.saved.value = ""

    def _chosen(self, name: str, size: int) -> None:
        self._unload()
        self.name.value = ""
        said = REFUSAL.format(TOO_LARGE) if size > MAX_UPLOAD else "Reading {}…"
        self.preview.value = said.format(html.escape(name))

    def _typed(self, change: Any) -> None:
        if change["new"].strip():
            self.load(change["new"].strip())

    def _reset(self) -> None:
        self.named, self.limits.value = set(), ""
        for name, field in FIELDS.items():
            self.fields[name].value = () if field.kind == "columns" else ""

    def _offer(self) -> None:
        """Put the file's columns into the lists, keeping each choice that is still there."""
        assert self.opened
        sample, chosen = self.opened.sample, self._chosen_values()
        results = Opened.read(chosen["outcomes"], None).sample if chosen["outcomes"] else sample
        for name, among in (("probability", sample), ("outcome", results)):
            if chosen[name] not in among and not (name == "probability" and chosen["odds"]):
                chosen[name] = guess(name, among)
        conditions = form_fields.conditions(sample, [chosen["probability"], chosen["outcome"]])
        lists: dict[str, list] = {"outcome": list(results), "by": conditions, "each": conditions}
        lists["cluster"] = [*sample, "none"]
        for name, field in FIELDS.items():
            box, options = self.fields[name], lists.get(name, list(sample))
            if field.kind == "column":
                box.options = ["", *options]
                box.value = chosen[name] if chosen[name] in options else ""
            elif field.kind == "columns":
                kept = [column for column in chosen[name] if column in (*sample, *options)]
                box.options = list(dict.fromkeys([*options, *kept]))
                box.value, box.rows = kept, min(max(len(box.options), 2), 5)

    def _changed(self, change: Any) -> None:
        self.saved.value = ""
        name = next((name for name, box in self.fields.items() if box is change["owner"]), None)
        if self.busy or self.source is None:
            return
        if name == "sheet" and change["new"]:
            self.load(self.source, change["new"])
        elif name in ("probability", "odds", "outcome", "outcomes", "by", "each") and self.opened:
            with self._working(self.shown):
                if name in ("probability", "odds") and change["new"]:  # One replaces the other.
                    self.fields["odds" if name == "probability" else "probability"].value = ""
                if name in ("probability", "outcome", "outcomes"):
                    self._offer()
                self.result, self.shown.value = None, ""

    def _arrange(self) -> None:
        """Fold away only the fields that are blank, and that nothing calls for."""
        chosen = self._chosen_values()
        wanted = ALWAYS | self.named | {name for name, value in chosen.items() if value}
        if self.opened:
            wanted |= called_for(self.opened.sample, chosen)
        self.main.children = [box for name, box in self.fields.items() if name in wanted]
        self.more.children = [box for name, box in self.fields.items() if name not in wanted]

    def _chosen_values(self) -> dict[str, Any]:
        return {name: option_of(FIELDS[name], box.value) for name, box in self.fields.items()}

    @contextmanager
    def _working(self, place: widgets.HTML) -> Iterator[None]:
        """Show a refusal in this place, and bring out the fields that it names."""
        place.value, self.busy = "Working…", True
        try:
            yield
        except (InputError, OSError) as error:
            message, named = in_field_names(str(error))
            self.named |= named
            place.value = REFUSAL.format(html.escape(message))
        finally:
            self.busy = False
            self._arrange()

    def _is_open(self) -> bool:
        return self.opened is not None and self.opened.source is self.source

    def _audit(self, _: Any = None) -> None:
        self.result, self.saved.value = None, ""
        if self.source is not None and not self._is_open():
            self.load(self.source)  # It may have been put in its place, or mended, since.
        with self._working(self.shown):
            chosen = self._chosen_values()
            if self.source is None or not self._is_open():
                raise InputError("No file is open. Upload one first, or see the message above.")
            if not (chosen["probability"] or chosen["odds"]):
                raise InputError("Choose the --probability.")
            if not chosen["outcome"]:
                raise InputError("Choose the --outcome.")
            limits = [line for line in self.limits.value.splitlines() if line.strip()]
            self.result = audit(self.source, limits=limits, **chosen)
            self.shown.value = RESULT.format(notebook_html(self.result))

    def _save(self, _: Any = None) -> None:
        self._audit()  # Again, so that the report has the limits and options as they stand now.
        with self._working(self.saved):
            if self.result is None:
                raise InputError("Nothing was saved: see the message above.")
            page = str(self.result.save(Path(self.folder.value.strip() or "my-report")))
            self.saved.value = f"Saved {html.escape(page)}. Find it in the file browser."
