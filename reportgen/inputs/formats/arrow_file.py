"""Feather files and Arrow streams, which Hugging Face datasets also writes."""

from pathlib import Path

import pyarrow as pa
import pyarrow.ipc

from reportgen.errors import InputError
from reportgen.inputs import limits
from reportgen.inputs.formats.frames import Frame
from reportgen.inputs.formats.unpack import first_bytes


def open_arrow(path: Path, name: str) -> Frame:
    batches, rows, size = [], 0, 0
    try:
        with pa.OSFile(str(path)) as file:
            if first_bytes(path).startswith(b"ARROW1"):
                reader = pyarrow.ipc.open_file(file)
                stored = map(reader.get_batch, range(reader.num_record_batches))
            else:
                stored = reader = pyarrow.ipc.open_stream(file)
            for batch in stored:
                batch.validate(full=True)
                batches.append(batch)
                limits.check_rows(rows := rows + batch.num_rows, name)
                limits.check_unpacked(size := size + batch.nbytes, name)
            table = pa.Table.from_batches(batches, reader.schema)
    except (pa.ArrowException, OSError, UnicodeError):
        raise InputError(f"{name} is a damaged or incomplete Arrow file. Export it again.") from None
    return Frame(name, table.column_names, table.column)
