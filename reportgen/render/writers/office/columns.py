"""How wide a table's columns are, and how large its type."""

from dataclasses import dataclass

from reportgen.document.blocks import Table, plain_text
from reportgen.render.writers.office.look import Font
from reportgen.render.writers.passages import as_lines

# In ems: the padding at each side of a cell, and the longest word that is never broken.
PADDING, _LONGEST_WORD = 0.45, 14
_SMALLEST = 5


@dataclass(frozen=True)
class Columns:
    size: float
    widths: tuple[float, ...]


def fit_columns(table: Table, font: Font, width: float, size: float, smallest: float) -> Columns:
    """Headers wrap first, then words. The type shrinks before a number wraps."""
    rows = [[as_lines(plain_text(cell)) for cell in row] for row in table.rows]
    header = table.header or ("",) * len(rows[0])

    def ems(text: str) -> float:
        return max(font.width(line, 1, bold=True) for line in text.split("\n")) + 2 * PADDING + 0.2

    words, least, cells, whole = [], [], [], []
    for at, name in enumerate(header):
        texts = [row[at] for row in rows]
        words.append(
            min(max(map(ems, " ".join((name, *texts)).replace("\n", " ").split(" "))), _LONGEST_WORD)
        )
        # An empty column is there to be written in.
        cells.append(max([words[-1], *map(ems, texts)]) if any(texts) else _LONGEST_WORD)
        least.append(min(cells[-1], _LONGEST_WORD if at < table.text_columns else 1.3 * _LONGEST_WORD))
        whole.append(max(cells[-1], ems(name)))
    # ``smallest`` gives way only to keep words whole.
    size = int(2 * min(size, max(width / sum(least), min(smallest, width / sum(words)), _SMALLEST))) / 2
    room, widths = width / size, [0.0] * len(header)
    for wanted in (words, least, cells, whole):
        if sum(wanted) > room:
            share = (room - sum(widths)) / (sum(wanted) - sum(widths))
            widths = [has + share * (wants - has) for has, wants in zip(widths, wanted, strict=True)]
            break
        widths = wanted
    if not table.header:
        widths[-1] += room - sum(widths)
    return Columns(size, tuple(each * width / sum(widths) for each in widths))
