"""A table as a CSV file that is safe to open in a spreadsheet."""

import codecs
from collections.abc import Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from reportgen.inputs.arrow import as_text, from_texts

_SIGNS = r"=+\-@＝＋－＠"
_FORMULA = rf"^([\t\r]|[\pZ\pC]*[{_SIGNS}])"
_MONEY = r"(?:[A-Z]{0,2}\p{Sc}|[A-Z]{3})"
# A signed number or a lone dash calculates nothing, so it stays as it is.
_NUMBER = rf"^ *[-+]\pZ*(?:\p{{Sc}}?[\d.,][\d.,'’\pZ]*(?:[eE][-+]?\d+)?\pZ*(?:%|{_MONEY})?)? *$"


def defused(texts: Any, delimiter: str = ",") -> Any:
    """An apostrophe stands before whatever a spreadsheet would run as a formula."""
    # A spreadsheet that expects another delimiter ignores the quotes, and starts cells inside this one.
    breaks = r"\t\r\n" + ("," if delimiter == ";" else ";")
    inner = rf'([{breaks}][ "]*)([=@＝＠]|[-+＋－][^{breaks}]*[(|!])'
    if not pc.any(pc.match_substring_regex(texts, f"{_FORMULA}|{inner}")).as_py():
        return texts
    safe = pc.replace_substring_regex(pc.replace_substring_regex(texts, inner, r"\1'\2"), _FORMULA, r"'\1")
    return pc.if_else(pc.match_substring_regex(texts, _NUMBER), texts, safe)


def to_csv(names: Sequence[str], columns: Sequence[Any], delimiter: str = ",") -> bytes:
    """UTF-8 with a byte-order mark, without which Excel misreads accents."""
    header = defused(from_texts(names), delimiter).to_pylist()
    table = pa.Table.from_arrays([defused(as_text(each), delimiter) for each in columns], names=header)
    file = pa.BufferOutputStream()
    file.write(codecs.BOM_UTF8)
    pyarrow.csv.write_csv(table, file, pyarrow.csv.WriteOptions(delimiter=delimiter))
    return bytes(file.getvalue())
