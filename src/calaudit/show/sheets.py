"""CSV that is safe to open in a spreadsheet."""

import pandas as pd

from ..reading.files import spreadsheet_text


def csv_text(frame: pd.DataFrame) -> str:
    safe = frame.astype(object).map(spreadsheet_text).rename(columns=spreadsheet_text)
    return safe.to_csv(index=False, lineterminator="\n")
