"""Decide where the data is, and whether it is loaded into memory or counted by an engine."""

import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Literal

from reportgen.errors import InputError, need
from reportgen.inputs import limits
from reportgen.inputs.exclusions import OutcomeUse
from reportgen.inputs.formats import estimated_rows
from reportgen.inputs.paths import expand, location_of
from reportgen.settings import Settings
from reportgen.settings.locations import STANDARD_INPUT, is_url, short_name

# Files with more rows than this go to DuckDB. In memory they would take about 2 GB.
LARGE_ROWS = 30_000_000
# Smaller files always go to memory, so their rows are not estimated.
LARGE_BYTES = 2**22
_TESTED = ("sqlite", "postgres", "postgresql", "mysql", "mariadb")
_FILE_SCHEMES = ("http", "https", "ftp", "sftp", "file", "s3", "s3a", "gs", "az", "abfs", "abfss", "hdfs")


@dataclass(frozen=True)
class DataSource:
    # "files" are on disk. A "stream" is standard input or the URL of a file.
    kind: Literal["frame", "files", "stream", "database", "spark"]
    # What the caller gave as the data. None means ``settings.data``, or arrays alone.
    data: object
    # The path, glob or URL. Frames have none.
    location: str | None

    @property
    def is_remote(self) -> bool:
        return self.kind in ("database", "spark")

    @property
    def counts_in_place(self) -> bool:
        """SQL differs too much to count inside a database that the tests do not run against."""
        return self.kind == "spark" or (self.kind == "database" and backend_of(str(self.location)) in _TESTED)


def backend_of(url: str) -> str:
    return re.split("[+:]", url)[0].lower()


def find_source(data: object, settings: Settings) -> DataSource:
    location = location_of(data, settings)
    if location is None:
        source = DataSource("spark" if _is_spark_frame(data) else "frame", data, None)
    elif is_url(location):
        is_file = location.partition("://")[0].lower() in _FILE_SCHEMES
        source = DataSource("stream" if is_file else "database", data, location)
    else:
        source = DataSource("stream" if location == STANDARD_INPUT else "files", data, location)
    for name in ("table", "query"):
        if getattr(settings, name) is not None and source.kind != "database":
            raise InputError(f"{name!r} is set, but the data is not a database URL. Remove that setting.")
    return source


def _is_spark_frame(data: object) -> bool:
    # Before Spark 4, Spark Connect has a DataFrame class of its own.
    modules = filter(None, map(sys.modules.get, ("pyspark.sql", "pyspark.sql.connect.dataframe")))
    return any(isinstance(data, module.DataFrame) for module in modules)


def uses_engine(
    source: DataSource, settings: Settings, arrays: Mapping[str, object] | None, outcomes: OutcomeUse
) -> bool:
    """Whether DuckDB, a database or Spark counts the rows. Raises if one must, but cannot do this job."""
    if settings.engine == "memory":
        return False
    obstacle = _feature_that_needs_rows(settings, arrays, outcomes)
    if not (source.counts_in_place or settings.engine == "duckdb" or _is_large(source, obstacle)):
        return False
    if obstacle:
        raise _needs_rows(obstacle, source)
    if settings.engine == "duckdb" and source.kind != "files":
        raise InputError("'engine' is \"duckdb\", which reads only files on disk. Remove that setting.")
    return True


def check_rows_may_load(source: DataSource, settings: Settings) -> None:
    """Refuse to load rows from a database or Spark, unless the user has set ``engine = "memory"``."""
    if settings.engine == "duckdb" or (settings.engine == "auto" and source.counts_in_place):
        raise _needs_rows("This work", source)


def check_engine_installed(source: DataSource) -> None:
    """Say what to install, if a library is missing that this source's engine needs."""
    location = str(source.location)
    if source.kind == "spark":
        _check_spark_release()
        need("A Spark DataFrame", "spark", "sqlalchemy")
    elif source.kind == "database":
        need("A database URL", "postgres" if location.startswith("postgres") else "sql", "sqlalchemy")
    else:
        need(f"Counting {short_name(location)} outside memory", "duckdb", "duckdb", "sqlalchemy")


def _is_large(source: DataSource, obstacle: str | None) -> bool:
    if source.kind != "files":
        return False
    paths = expand(str(source.location))
    try:
        if sum(path.stat().st_size for path in paths) < LARGE_BYTES:
            return False
        rows = sum(map(estimated_rows, paths))
    except OSError:
        return False
    # Up to its own limit, memory takes the jobs that DuckDB cannot do. The result is the same.
    suits_duckdb = rows > LARGE_ROWS and not obstacle
    return rows > limits.ROWS or bool(suits_duckdb and find_spec("duckdb") and find_spec("sqlalchemy"))


def _feature_that_needs_rows(
    settings: Settings, arrays: Mapping[str, object] | None, outcomes: OutcomeUse
) -> str | None:
    """The first feature in use that needs single rows. An engine returns only sums."""
    needs = {
        "Comparing several 'score' columns": len(set(settings.score)) > 1,
        "The 'group' setting": settings.group,
        "The 'predicted' setting": settings.predicted,
        "The 'baseline' setting": settings.baseline,
        "The 'decision' setting": settings.decision,
        "Joining an 'outcomes' table": settings.outcomes,
        "Checking the 'id' column for repeats": settings.id,
        "An array in place of a column": arrays,
        "Flagging cases": outcomes == "unused",
    }
    return next((what for what, given in needs.items() if given), None)


def _needs_rows(what: str, source: DataSource) -> InputError:
    where = "a database or Spark" if source.is_remote else "DuckDB"
    return InputError(
        f"{what} needs each row, and only sums are fetched from {where}. Up to {limits.ROWS:,} rows can be "
        "loaded: set 'engine' to \"memory\" (--engine memory) where the command has it, or else export them."
    )


def _check_spark_release() -> None:
    release = sys.modules["pyspark"].__version__
    if int(release.partition(".")[0]) < 4:
        raise InputError(
            f"A Spark DataFrame needs Spark 4, and this is Spark {release}. Pass frame.toPandas(), or write "
            "the frame to Parquet and give those files."
        )
