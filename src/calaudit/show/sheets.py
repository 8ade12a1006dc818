"""CSV that is safe to open in a spreadsheet. It is made a column at a time, for speed."""

import pandas as pd
import pyarrow as pa
from pyarrow import compute

from ..reading.cells import TEXT
from ..reading.files import FORMULA_START, spreadsheet_text


def csv_text(frame: pd.DataFrame) -> str:
    """Write a table as CSV, in which no cell can run as a formula."""
    header = _written(pd.Series(list(frame.columns), dtype=object))
    columns = [pa.array(_written(column), pa.large_string()) for _, column in frame.items()]
    lines = compute.binary_join_element_wise(*columns, pa.scalar(",", pa.large_string()))
    return "\n".join([",".join(header), *lines.to_pylist(), ""])


def _written(column: pd.Series) -> pd.Series:
    """Write one column's cells as the file will hold them."""
    if column.dtype == float:
        digits = pd.Series(pa.array(column).cast(pa.string()), dtype=TEXT).fillna("")
        return digits.str.replace(r"^(-?[0-9]+)$", r"\1.0", regex=True)
    text = column.astype(TEXT).fillna("").reset_index(drop=True)
    if (risky := text.str.match(FORMULA_START)).any():
        text = text.mask(risky, text[risky].map(spreadsheet_text))
    if (quoted := text.str.contains('[",\r\n]')).any():
        text = text.mask(quoted, '"' + text.str.replace('"', '""') + '"')
    return text
