"""``digest``: the summaries of several settings files as one mail, worst first."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack, get_args

from reportgen.analysis.summary.alerts import CheckKind
from reportgen.delivery.outcome import Delivery
from reportgen.document.blocks import Document, Status
from reportgen.errors import InputError
from reportgen.report.plain import SCHEMA
from reportgen.report.sources import Source, read_source
from reportgen.report.summary.mailed import MailedReport, mail_route
from reportgen.report.summary.remembered import NO_DATA
from reportgen.report.summary.report import Summary
from reportgen.sections.summary.digest import Entry, compose_digest, finding
from reportgen.sections.summary.finding import TONES
from reportgen.sections.summary.wording import SummaryWording
from reportgen.settings.email import Email
from reportgen.settings.keywords import Keywords
from reportgen.version import __version__

if TYPE_CHECKING:
    from pandas import DataFrame

_WORST_FIRST = ("failed", "stale", "empty", "alert", "review", "watch", "first", "on_track", "holiday")
MOST_REPORTS = 50


@dataclass(frozen=True)
class _Part:
    name: str
    # None where the summary could not be made, and ``error`` says why.
    summary: Summary | None
    error: str | None = None

    @property
    def status(self) -> str:
        return self.summary.status if self.summary else "failed"

    @property
    def rank(self) -> tuple[int, int, str]:
        kinds = self.summary.results.alert_kinds if self.summary else ()
        return (
            _WORST_FIRST.index(self.status),
            min(map(get_args(CheckKind).index, kinds), default=0),
            self.name,
        )


class Digest(MailedReport):
    """The summaries of several settings files as one mail, as ``digest`` returns it.

    Attributes
    ----------
    summaries : dict of str to Summary
        By title, or else by the name of the settings file, with the most pressing first.
    errors : dict of str to str
        Why each of the others could not be made. The mail names them, but does not give the reason.
    subject : str
        The mail's subject line.
    needs_attention : bool
        Whether any summary needs attention, or could not be made.
    """

    def __init__(self, sources: Sequence[Source]) -> None:
        # In order of name, so that the order in which they are given plays no part.
        sources = sorted(sources, key=lambda each: (_file(each).name, _file(each)))
        _check_together(sources)
        self._parts = sorted(map(_made, sources), key=lambda each: each.rank)
        self.summaries = {each.name: each.summary for each in self._parts if each.summary}
        self.errors = {each.name: each.error for each in self._parts if each.error}
        if not self.summaries:
            raise InputError("\n".join(f"{name}: {error}" for name, error in self.errors.items()))
        first = next(self.summaries[name] for name in map(_name, sources) if name in self.summaries)
        self._span, self._as_of = first.results.now.span, first.results.as_of
        self._route = _addressed(sources)
        self._files = [_file(each).name for each in sources]
        own = {"email": self._route.settings.email, "title": None}
        super().__init__(first.settings.model_copy(update=own), _input_files(sources))
        self._wording = SummaryWording(self.settings)
        self.notices = tuple(f"{name}: {x}" for name, each in self.summaries.items() for x in each.notices)
        if len({each.results.now.span for each in self.summaries.values()}) > 1:
            raise InputError("The summaries are of different periods. Give them one 'as_of' (--as-of).")

    @property
    def needs_attention(self) -> bool:
        return bool(self.errors) or any(each.needs_attention for each in self.summaries.values())

    @cached_property
    def _entries(self) -> list[Entry]:
        return [
            Entry(each.name, TONES[each.summary.status], each.summary.document)
            if each.summary
            else Entry(each.name, "bad", None)
            for each in self._parts
        ]

    @property
    def subject(self) -> str:
        return " ".join(
            f"Digest, {self._wording.name(self._span)}: {finding(self._entries, self._wording)}".split()
        )

    @property
    def _tone(self) -> Status:
        return self._entries[0].tone

    def compose(self) -> Document:
        return compose_digest(self._entries, self._wording.name(self._span), self._as_of, self._wording)

    def to_dict(self) -> dict[str, Any]:
        reports = [
            {"name": each.name, "status": each.status, "summary": each.summary and each.summary.to_dict()}
            for each in self._parts
        ]
        head = {"schema": SCHEMA, "kind": "digest", "version": __version__}
        return head | {"period": self._span.key, "subject": self.subject, "reports": reports}

    def tables(self) -> "dict[str, DataFrame]":
        """Each summary's tables, by names such as ``"Claims model: periods"``."""
        return {
            f"{name}: {key}": table
            for name, each in self.summaries.items()
            for key, table in each.tables().items()
        }

    @property
    def _pdf_name(self) -> str:
        return f"digest-{self._span.key}.pdf"

    def send(self, *, resend: bool = False) -> Delivery:
        """Send to each recipient who is still owed this period's digest. Check ``complete`` on the result.

        If every file sets ``only_alerts`` and nothing needs attention, the result lists nobody.
        """
        from reportgen.delivery.send import deliver

        email, record = mail_route(self._route.settings.email, _file(self._route))
        summaries = self.summaries.values()
        is_held = all(each.settings.only_alerts for each in summaries) and not self.needs_attention
        delivery = Delivery(())
        if not is_held:
            # Once the data that was missing has arrived, the digest is owed again.
            lacking = sorted(x.name for x in self._parts if not (x.summary and x.summary.results.has_data))
            period = self._span.key + (f"{NO_DATA}: {', '.join(lacking)}" if lacking else "")
            report = f"digest of {', '.join(self._files)}".encode(errors="backslashreplace").decode()
            delivery = deliver(self._message, email, record, report=report, period=period, resend=resend)
        went = any(each.state != "failed" and not each.earlier for each in delivery.outcomes)
        for each in summaries:
            each.note_run(covered=went or is_held, mailed=went)
        return delivery

    def __repr__(self) -> str:
        return f"<Digest: {self.subject}>"


def _file(source: Source) -> Path:
    assert source.settings_file is not None
    return source.settings_file.absolute()


def _name(source: Source) -> str:
    return " ".join((source.settings.title or _file(source).stem).split())


def _made(source: Source) -> _Part:
    """One report's missing file must not silence the others."""
    try:
        return _Part(_name(source), Summary(source))
    except InputError as error:
        return _Part(_name(source), None, str(error))


def _input_files(sources: Sequence[Source]) -> list[Path]:
    files = []
    for source in sources:
        try:
            files += source.files()
        except InputError:
            files.append(_file(source))
    return files


def _check_together(sources: Sequence[Source]) -> None:
    names = list(map(_name, sources))
    if twice := next((each for each in names if names.count(each) > 1), None):
        raise InputError(f"Two reports in the digest are called {twice!r}. Give each its own 'title'.")
    if len({each.settings.summary_period for each in sources}) > 1:
        raise InputError("A digest covers one period. Give all its files the same 'every', or set --every.")


def _addressed(sources: Sequence[Source]) -> Source:
    """The file whose ``[email]`` the digest follows. Nobody may get a report that was not meant for them."""
    addressed = [(each, each.settings.email) for each in sources if each.settings.email]

    def readers(email: Email) -> set[str]:
        return {each.lower() for each in email.recipients}

    for source, email in addressed[1:]:
        if readers(email) != readers(addressed[0][1]):
            raise InputError(
                f"{_file(addressed[0][0]).name} and {_file(source).name} go to different people, so they "
                "cannot share a digest. Give them the same recipients, or send each by itself."
            )
    return addressed[0][0] if addressed else sources[0]


def read_sources(files: Sequence[object], overrides: Mapping[str, Any]) -> list[Source]:
    if not 2 <= len(files) <= MOST_REPORTS:
        raise InputError(f"A digest takes from 2 to {MOST_REPORTS} settings files.")
    for each in files:
        if not (isinstance(each, str | os.PathLike) and os.fspath(each).lower().endswith(".toml")):
            raise InputError(
                "A digest is made of .toml files. To read several data files as one table, give one pattern "
                'in quotes, such as "claims-*.csv".'
            )
    return [read_source(each, overrides) for each in files]


def digest(*files: str | os.PathLike[str], **settings: Unpack[Keywords]) -> Digest:
    """Make the summaries of several settings files, and put them into one mail, worst first.

    Parameters
    ----------
    *files : path
        Two or more TOML settings files, each as ``summary`` would take it.
    **settings
        Any setting, such as ``as_of``. It overrides every file.

    Returns
    -------
    Digest
        The digest. Nothing is written or sent until you call its ``save`` or ``send``.

    Raises
    ------
    InputError
        If a settings file is wrong, or no summary can be made. Otherwise, see ``errors`` on the result.

    Examples
    --------
    >>> import reportgen
    >>> reportgen.digest("claims.toml", "churn.toml").send()  # doctest: +SKIP
    """
    return Digest(read_sources(files, settings))
