"""The file that the form has open, and how it is shown."""

import html
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pandas as pd

from ..reading import cells
from ..reading.files import read_bytes
from ..reading.loading import Upload
from ..reading.tables import WORKBOOKS, Source, Table, read_table
from ..words import count, short

SAMPLE, SHOWN_ROWS, SHOWN_LETTERS = 5000, 5, 40
PREVIEW = (
    '<div class="jp-RenderedHTMLCommon tex2jax_ignore mathjax_ignore" style="line-height: 1.4">'
    '<p style="margin-top: 0.6em">{}</p>'
    '<div style="overflow-x: auto; white-space: nowrap; width: fit-content; max-width: 100%">{}'
    "</div></div>"
)


@dataclass(frozen=True)
class Opened:
    source: Source
    table: Table
    sample: pd.DataFrame  # Rows from all through the table, as text, in the named columns.

    @classmethod
    def read(cls, source: Source, sheet: str | None) -> Self:
        table = read_table(source, ["probability", "outcome"], sheet)
        sample = table.frame.iloc[:: len(table.frame) // SAMPLE + 1].set_axis(table.header, axis=1)
        named = ~sample.columns.duplicated() & (sample.columns.str.strip() != "")
        return cls(source, table, sample.loc[:, named].astype(cells.TEXT).fillna(""))

    def mends(self, earlier: "Opened") -> bool:
        """Is this the earlier file again, mended? It has its name, or most of its very rows."""
        new, old = self.sample, earlier.sample
        if self.table.origin.name == earlier.table.origin.name:
            return 2 * len(new.columns.intersection(old.columns)) > len(old.columns)
        if new.shape != old.shape or not new.columns.equals(old.columns):
            return False
        return bool(0.75 <= (new.to_numpy() == old.to_numpy()).all(axis=1).mean() < 1)

    def preview(self) -> str:
        table = self.table
        said = f"<b>{html.escape(table.origin.name)}</b>: {count(len(table.frame), 'row')}"
        if table.sheet:
            said += f" on the sheet “{html.escape(table.sheet)}”"
        if table.header_row:
            said += f", below the header in row {table.header_row}"
        first = table.frame.head(SHOWN_ROWS).astype(cells.TEXT).fillna("")
        cut = short([*table.header, *first.to_numpy().flat], SHOWN_LETTERS)
        first = first.map(cut.get).set_axis([cut[name] for name in table.header], axis=1)
        return PREVIEW.format(f"{said}. They begin:", first.to_html(border=0, max_cols=40))


def name_of(source: Source) -> str:
    if isinstance(source, Upload):
        return source.name
    return Path(source).name if isinstance(source, str | Path) else ""


def sheets_of(source: Source) -> list[str]:
    if Path(name_of(source)).suffix.lower() not in WORKBOOKS:
        return []
    from ..reading.workbook import sheet_names

    return sheet_names(source.data if isinstance(source, Upload) else read_bytes(Path(str(source))))
