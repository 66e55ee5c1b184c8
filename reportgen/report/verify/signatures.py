"""Who signed an approval report, and what has changed since each signature. pyHanko does the cryptography."""

import datetime
import io
import logging
import os
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from pypdf import PdfReader

from reportgen.document.blocks import SIGNATURE_FIELD, fields_beside
from reportgen.errors import InputError, listing
from reportgen.report.stored import read_file
from reportgen.report.stored_pdf import is_same, reading

# What a field holds, and how it is shown: its value, appearance, flags, place and font.
_SHOWN = ("/V", "/AP", "/F", "/Rect", "/DA")
_UNCHECKED_OWNERS = (
    "It was not checked whom the certificates belong to: anyone can make one in any name. To check that, "
    "give your organisation's root certificate as --trust."
)
_UNCHECKED_REVOCATION = (
    "No server was asked whether a certificate has been revoked. The times are those of the signers' clocks."
)


@dataclass(frozen=True)
class Signature:
    """One digital signature in an approval report. It prints as a line of ``verify``'s output.

    Attributes
    ----------
    field : str
        The form field that holds it, such as ``signature-1``.
    signer : str
        The subject of its certificate.
    typed_name : str
        The name that is typed in its row of the sign-off block, if any.
    signed_at : datetime or None
        By the signer's own clock.
    change : str or None
        What has changed since, beyond the filling in and signing of other rows.
    later_fields : tuple of str
        The fields that were filled in or signed after it.
    trusted : bool or None
        Whether its certificate leads to a trusted root. None if no roots were given.
    expired : bool
        Whether the certificate is trusted only as of ``signed_at``.

    Examples
    --------
    >>> print(Signature("signature-1", "Common Name: Validator", "", None, None, (), None))
    signature-1: signed by “Common Name: Validator”. Nothing has changed since.
    """

    field: str
    signer: str
    typed_name: str
    signed_at: datetime.datetime | None
    change: str | None
    later_fields: tuple[str, ...]
    trusted: bool | None
    expired: bool = False

    def __str__(self) -> str:
        when = f" on {self.signed_at:%Y-%m-%d %H:%M %z}".rstrip() if self.signed_at else ""
        typed = f", beside the typed name “{self.typed_name}”" if self.typed_name else ""
        since = "Nothing has changed since."
        if self.change:
            since = f"Since then, {self.change}."
        elif self.later_fields:
            since = f"Since then, only later signers' fields were filled in: {', '.join(self.later_fields)}."
        trust = {
            None: "",
            False: " Its certificate is not trusted.",
            True: " Its certificate leads to a trusted root"
            + (" as of that time, and is no longer valid." if self.expired else "."),
        }[self.trusted]
        return f"{self.field}: signed by “{self.signer}”{when}{typed}. {since}{trust}"


@dataclass(frozen=True)
class Signing:
    signatures: tuple[Signature, ...] = ()
    faults: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


def check_signatures(content: bytes, name: str, trust: Sequence[str | os.PathLike[str]]) -> Signing:
    """``trust`` names files of root certificates. Nothing is fetched, and the system's roots play no part."""
    values = _field_values(content, name)
    signed = [field for field, value in values.items() if not isinstance(value, str)]
    covered = {each for field in signed for each in fields_beside(field)}
    bare = [str(values[each]) for each in values if re.fullmatch(r"name-\d+", each) and each not in covered]
    notes = [f"Typed in a row that has no digital signature, so anyone could have: {listing(bare)}."] * bool(
        bare
    )
    if not signed:
        faults = ["Roots to trust were given, but the file has no digital signature."] * bool(trust)
        return Signing((), tuple(faults), tuple(notes))
    if find_spec("pyhanko") is None:
        fault = (
            f"{name} is digitally signed, and checking that needs pyHanko. Run pip install pyhanko, or "
            'pip install ".[sign]" in the folder of reportgen\'s source.'
        )
        return Signing((), (fault,), tuple(notes))
    # pyHanko starts an event loop, which it cannot do in a thread that runs one, as a notebook's does.
    with _quiet_pyhanko(), ThreadPoolExecutor(1) as thread:
        roots = _roots(trust)
        try:
            signatures = thread.submit(_validate_all, content, name, values, roots).result()
        # Damage surfaces as errors of many kinds.
        except Exception as error:
            return Signing((), (f"The signatures cannot be checked: {str(error)[:200]}",), tuple(notes))
    faults = [f"After {each.field} was signed, {each.change}." for each in signatures if each.change]
    faults += [
        f"The certificate of {each.field} does not lead to a trusted root, or is not meant for signing."
        for each in signatures
        if each.trusted is False
    ]
    if not signatures:
        faults.append(f"The field {signed[0]} is filled, but holds no person's signature.")
    return Signing(signatures, tuple(faults), (*notes, _UNCHECKED_REVOCATION if trust else _UNCHECKED_OWNERS))


def _fields(pdf: PdfReader) -> dict[str, Any]:
    """Each form field's whole dictionary, by name."""
    listed = (pdf.get_fields() or {}).items()
    return {name: each.indirect_reference.get_object() for name, each in listed}


def _field_values(content: bytes, name: str) -> dict[str, object]:
    """The fields that are filled: with text, or with a signature's dictionary."""
    with reading(content, name) as pdf:
        values = {field: each["/V"] for field, each in _fields(pdf).items() if each.get("/V")}
        return {field: value if isinstance(value, dict) else str(value) for field, value in values.items()}


@contextmanager
def _quiet_pyhanko() -> Iterator[None]:
    """It logs a traceback for each finding that is reported here, and warns of DSA when it is imported."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "DSA is deprecated")
        import pyhanko.sign.validation  # noqa: F401

    handler, loggers = (
        logging.NullHandler(),
        list(map(logging.getLogger, ("pyhanko", "pyhanko_certvalidator"))),
    )
    for logger in loggers:
        logger.addHandler(handler)
    try:
        yield
    finally:
        for logger in loggers:
            logger.removeHandler(handler)


def _roots(paths: Sequence[str | os.PathLike[str]]) -> list[Any]:
    from pyhanko.keys import load_certs_from_pemder_data

    roots: list[Any] = []
    for path in paths:
        try:
            found = [each for each in load_certs_from_pemder_data(read_file(path)) if each.subject.native]
        except (ValueError, TypeError) as error:
            if isinstance(error, InputError):
                raise
            found = []
        if not found:
            raise InputError(f"{Path(path).name} holds no certificate. Give --trust a PEM or DER file.")
        roots += found
    return roots


def _validate_all(
    content: bytes, name: str, values: Mapping[str, object], roots: list[Any]
) -> tuple[Signature, ...]:
    from pyhanko.pdf_utils.reader import PdfFileReader

    signatures = []
    for embedded in PdfFileReader(io.BytesIO(content)).embedded_regular_signatures:
        status, field = _validate(embedded, roots), str(embedded.field_name)
        signed_at, trusted, expired = status.signer_reported_dt, status.trusted, False
        if roots and not trusted and signed_at is not None and signed_at.tzinfo is not None:
            trusted = expired = _validate(embedded, roots, signed_at).trusted
        as_signed = content[: embedded.byte_range[2] + embedded.byte_range[3]]
        later, change = _since(status, field, as_signed, content, name)
        typed = values.get(field.replace(SIGNATURE_FIELD, "name", 1))
        signatures.append(
            Signature(
                field,
                status.signing_cert.subject.human_friendly[:200],
                typed[:200] if isinstance(typed, str) else "",
                signed_at,
                change,
                tuple(later),
                # The certificate of a broken signature says nothing.
                trusted if roots and status.intact and status.valid else None,
                expired,
            )
        )
    return tuple(signatures)


def _validate(embedded: Any, roots: list[Any], moment: datetime.datetime | None = None) -> Any:
    from pyhanko.sign.validation import validate_pdf_signature
    from pyhanko.sign.validation.settings import KeyUsageConstraints
    from pyhanko_certvalidator import ValidationContext

    # A list of roots, even an empty one, takes the place of the system's.
    context = ValidationContext(trust_roots=roots, allow_fetching=False, moment=moment)
    usage = KeyUsageConstraints(key_usage={"non_repudiation", "digital_signature"})
    return validate_pdf_signature(embedded, context, key_usage_settings=usage)


def _since(
    status: Any, field: str, as_signed: bytes, content: bytes, name: str
) -> tuple[list[str], str | None]:
    """The fields that were changed after a signature, and any change that is not allowed."""
    from pyhanko.sign.diff_analysis import ModificationLevel

    if not (status.intact and status.valid):
        return [], "the signed bytes were changed, or the file was saved anew, which breaks the signature"
    if status.modification_level in (None, ModificationLevel.OTHER) or not status.docmdp_ok:
        return [], "more was changed than later signers' fields"
    # pyHanko allows any field to be filled, and lists every field that has an appearance as changed.
    with reading(as_signed, name) as signed, reading(content, name) as latest:
        then, now = _fields(signed), _fields(latest)
        later = [
            each
            for each in now
            if not all(is_same(then.get(each, {}).get(key), now[each].get(key), set()) for key in _SHOWN)
        ]
    fixed = {field, *fields_beside(field), *_field_values(as_signed, name)}
    changed = [each for each in later if each in fixed]
    return later, f"the field {changed[0]!r} was changed" if changed else None
