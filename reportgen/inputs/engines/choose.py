"""Whether an engine counts the data, and which. Engines are imported only once they are chosen."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.util import find_spec
from typing import TYPE_CHECKING

from reportgen.errors import InputError
from reportgen.inputs import limits
from reportgen.inputs.columns import check_reading, choose_columns
from reportgen.inputs.files import expand, location_of, unread_options
from reportgen.inputs.scratch import Scratch, system_fault
from reportgen.inputs.usable import Outcomes
from reportgen.settings import Settings
from reportgen.settings.locations import STANDARD_INPUT, is_url, short_name

if TYPE_CHECKING:
    from reportgen.inputs.engines.aggregate import Aggregate
    from reportgen.inputs.engines.base import Engine

# Files with more rows than this go to DuckDB. In memory they would take about 2 GB.
LARGE_ROWS = 30_000_000
# No file with fewer bytes is looked into.
LARGE_BYTES = 2**22
_FILE_SCHEMES = ("http", "https", "ftp", "sftp", "file", "s3", "s3a", "gs", "az", "abfs", "abfss", "hdfs")


def is_remote(data: object, settings: Settings) -> bool:
    """Whether the rows are in a database or in Spark."""
    location = location_of(data, settings)
    in_database = location is not None and is_url(location)
    in_database = in_database and str(location).partition("://")[0].lower() not in _FILE_SCHEMES
    for name in ("table", "query"):
        if getattr(settings, name) is not None and not in_database:
            raise InputError(f"{name!r} is set, but the data is not a database URL. Remove that setting.")
    # Before Spark 4, a frame of Spark Connect is of a class apart.
    modules = filter(None, map(sys.modules.get, ("pyspark.sql", "pyspark.sql.connect.dataframe")))
    return in_database or any(isinstance(data, module.DataFrame) for module in modules)


def open_remote(data: object, settings: Settings, scratch: Scratch) -> "Engine":
    location = location_of(data, settings)
    if location is None:
        _check_spark_release()
        _need("A Spark DataFrame", "spark", "sqlalchemy")
        from reportgen.inputs.engines.spark import Spark

        return Spark(data)
    _need("A database URL", "postgres" if location.startswith("postgres") else "sql", "sqlalchemy")
    from reportgen.inputs.engines.dialects import open_database

    return open_database(location, settings, scratch)


def _check_spark_release() -> None:
    release = sys.modules["pyspark"].__version__
    if int(release.partition(".")[0]) < 4:
        raise InputError(
            f"A Spark DataFrame needs Spark 4, and this is Spark {release}. Pass frame.toPandas(), or write "
            "the frame to Parquet and give those files."
        )


def check_rows_may_load(data: object, settings: Settings) -> None:
    """For work that needs each row. Rows leave a database or Spark only when the user says so."""
    if settings.engine == "duckdb" or (settings.engine == "auto" and is_remote(data, settings)):
        raise _needs_rows("This work", data, settings)


@contextmanager
def open_aggregate(
    data: object,
    settings: Settings,
    arrays: Mapping[str, object] | None = None,
    outcomes: Outcomes = "required",
    period: str | None = "day",
) -> Iterator["Aggregate | None"]:
    """None where the rows are to be read into memory."""
    remote = is_remote(data, settings)
    if settings.engine == "memory" or not (remote or _goes_to_duckdb(data, settings, arrays, outcomes)):
        yield None
        return
    if obstacle := _obstacle(settings, arrays, outcomes):
        raise _needs_rows(obstacle, data, settings)
    location = location_of(data, settings)
    if settings.engine == "duckdb" and (
        remote or location in (None, STANDARD_INPUT) or is_url(str(location))
    ):
        raise InputError("'engine' is \"duckdb\", which reads only files on disk. Remove that setting.")
    given = settings
    with Scratch() as scratch:
        if remote:
            engine = open_remote(data, settings, scratch)
            settings, engine.notes = choose_columns(engine.names, engine.sample, settings, engine.name)
            engine.notes += unread_options(settings, engine.name)
        else:
            _need(f"Counting {short_name(str(location))} outside memory", "duckdb", "duckdb", "sqlalchemy")
            from reportgen.inputs.engines.files import open_files

            try:
                engine, settings = open_files(str(location), settings, scratch)
            except OSError as error:
                raise InputError(system_fault(error, location)) from None
        from reportgen.inputs.engines.aggregate import Aggregate

        aggregate = Aggregate(engine, settings, outcomes, period)
        check_reading(aggregate.cases, settings, given, engine, whole=outcomes == "required")
        yield aggregate


def _goes_to_duckdb(
    data: object, settings: Settings, arrays: Mapping[str, object] | None, outcomes: Outcomes
) -> bool:
    location = location_of(data, settings)
    if settings.engine == "duckdb" or location in (None, STANDARD_INPUT) or is_url(str(location)):
        return settings.engine == "duckdb"
    paths = expand(str(location))
    try:
        if sum(path.stat().st_size for path in paths) < LARGE_BYTES:
            return False
        from reportgen.inputs.engines.pieces import estimated_rows

        rows = sum(map(estimated_rows, paths))
    except OSError:
        return False
    # Memory gives the same result, so it takes what DuckDB cannot, as far as it holds.
    able = rows > LARGE_ROWS and not _obstacle(settings, arrays, outcomes)
    return rows > limits.ROWS or bool(able and find_spec("duckdb") and find_spec("sqlalchemy"))


def _obstacle(settings: Settings, arrays: Mapping[str, object] | None, outcomes: Outcomes) -> str | None:
    """What needs the rows themselves, which sums by score and outcome cannot stand in for."""
    needs = {
        "Comparing several 'score' columns": len(set(settings.score)) > 1,
        "The 'group' setting": settings.group,
        "The 'predicted' setting": settings.predicted,
        "The 'baseline' setting": settings.baseline,
        "Joining an 'outcomes' table": settings.outcomes,
        "Checking the 'id' column for repeats": settings.id,
        "An array in place of a column": arrays,
        "Flagging cases": outcomes == "unused",
    }
    return next((what for what, given in needs.items() if given), None)


def _needs_rows(what: str, data: object, settings: Settings) -> InputError:
    where = "a database or Spark" if is_remote(data, settings) else "DuckDB"
    return InputError(
        f"{what} needs each row, and only sums are fetched from {where}. Up to {limits.ROWS:,} rows can be "
        "loaded: set 'engine' to \"memory\" (--engine memory) where the command has it, or else export them."
    )


def _need(what: str, extra: str, *libraries: str) -> None:
    if missing := [name for name in libraries if find_spec(name) is None]:
        raise InputError(
            f"{what} needs {' and '.join(missing)}. Run pip install {' '.join(missing)}, or "
            f'pip install ".[{extra}]" in the folder of reportgen\'s source.'
        )
