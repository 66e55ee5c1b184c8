"""Approval reports that are signed in turn with pyHanko, and changed afterwards."""

import asyncio
import datetime
import io
import subprocess
import sys
from pathlib import Path

import pytest
from asn1crypto import keys, x509
from cryptography import x509 as certificates
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from pyhanko.pdf_utils import generic
from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
from pyhanko.pdf_utils.reader import PdfFileReader
from pyhanko.sign import signers
from pyhanko.sign.validation import validate_pdf_signature
from pyhanko.stamp import NoOpStampStyle
from pyhanko_certvalidator import ValidationContext
from pyhanko_certvalidator.registry import SimpleCertificateStore
from pypdf import PdfReader, PdfWriter

import reportgen
from reportgen.cli.app import run
from tests.scenarios import simulate

NOW, DAY = datetime.datetime.now(datetime.UTC), datetime.timedelta(1)
DER = serialization.Encoding.DER


class Holder:
    """A key and its certificate. One without an issuer is a root."""

    def __init__(self, name, issuer=None, ends=NOW + DAY):
        self.key = ec.generate_private_key(ec.SECP256R1())
        self.name = certificates.Name.from_rfc4514_string(f"CN={name}")
        is_root, issuer = issuer is None, issuer or self
        usage = certificates.KeyUsage(not is_root, not is_root, *[False] * 3, is_root, *[False] * 3)
        self.certificate = (
            certificates.CertificateBuilder(
                issuer.name, self.name, self.key.public_key(), certificates.random_serial_number()
            )
            .not_valid_before(NOW - 9 * DAY)
            .not_valid_after(ends)
            .add_extension(certificates.BasicConstraints(is_root, None), critical=True)
            .add_extension(usage, critical=True)
            .sign(issuer.key, hashes.SHA256())
        )

    def saved(self, path):
        path.write_bytes(self.certificate.public_bytes(serialization.Encoding.PEM))
        return path

    @property
    def secret(self):
        return self.key.private_bytes(DER, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())

    def sign(self, pdf, field, style=None):
        certificate = x509.Certificate.load(self.certificate.public_bytes(DER))
        signer = signers.SimpleSigner(
            certificate, keys.PrivateKeyInfo.load(self.secret), SimpleCertificateStore()
        )
        signing = signers.PdfSigner(signers.PdfSignatureMetadata(field), signer, stamp_style=style)
        writer = IncrementalPdfFileWriter(io.BytesIO(pdf))
        return signing.sign_pdf(writer, existing_fields_only=True).getvalue()


ROOT = Holder("Test root")
VALIDATOR, OWNER = Holder("Test validator", ROOT), Holder("Test owner", ROOT)


def updated(pdf, change):
    """As a PDF viewer saves: the change is appended, and the signed bytes stay."""
    writer = IncrementalPdfFileWriter(io.BytesIO(pdf))
    change(writer)
    writer.write(saved := io.BytesIO())
    return saved.getvalue()


def field_in(writer, name):
    fields = (each.get_object() for each in writer.root["/AcroForm"]["/Fields"])
    field = next(each for each in fields if each["/T"] == name)
    writer.update_container(field)
    return field


def typed(pdf, name, text):
    return updated(
        pdf,
        lambda writer: field_in(writer, name).update(
            {generic.pdf_name("/V"): generic.TextStringObject(text)}
        ),
    )


def with_a_page_redrawn(writer):
    content = writer.root["/Pages"]["/Kids"][1].raw_get("/Contents")
    content.get_object().strip_filters()
    writer.mark_update(content)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("signed")
    simulate(400, -1).to_csv(folder / "scores.csv", index=False)
    settings = {"label": "label", "score": "score", "threshold": 0.2, "probability": False}
    report = reportgen.approval(
        folder / "scores.csv", **settings, approval={"sign_off": ["Validator", "Owner"]}
    )
    report.save(folder / "blank.pdf")
    return folder


@pytest.fixture(scope="module")
def blank(folder):
    return (folder / "blank.pdf").read_bytes()


@pytest.fixture(scope="module")
def once(blank):
    return VALIDATOR.sign(typed(blank, "name-1", "First signer"), "signature-1")


@pytest.fixture(scope="module")
def twice(once):
    return OWNER.sign(typed(once, "name-2", "Second signer"), "signature-2")


@pytest.fixture
def check(folder):
    def check(pdf, figures_only=True, **options):
        (folder / "a.pdf").write_bytes(pdf)
        return reportgen.verify(folder / "a.pdf", folder / "scores.csv", figures_only=figures_only, **options)

    return check


def test_two_people_sign_in_turn(check, twice):
    found = check(twice, figures_only=False)
    assert found, str(found)
    first, second = found.signatures
    assert (first.signer, first.typed_name) == ("Common Name: Test validator", "First signer")
    assert (first.later_fields, second.later_fields) == (("name-2", "signature-2"), ())
    assert first.trusted is None and "not checked whom the certificates belong to" in str(found)
    assert "Test owner" in str(found)


@pytest.mark.parametrize("field", ["name-1", "date-1"])
def test_a_signers_row_cannot_be_changed(check, once, field):
    found = check(typed(once, field, "Someone else"))
    assert not found and f"the field '{field}' was changed" in str(found)


@pytest.mark.external
def test_nor_how_it_looks_nor_what_was_typed_in_other_rows(check, blank):
    signed = VALIDATOR.sign(typed(blank, "name-2", "Expected"), "signature-1")
    assert check(typed(signed, "date-2", "Today"))
    assert "the field 'name-2' was changed" in check(typed(signed, "name-2", "Other")).differences[0]

    def drawn_otherwise(writer):
        drawing = writer.add_object(generic.StreamObject(stream_data=b"0 0 9 9 re f"))
        field_in(writer, "name-1")["/AP"][generic.pdf_name("/N")] = drawing

    assert "the field 'name-1' was changed" in check(updated(signed, drawn_otherwise)).differences[0]


@pytest.mark.external
def test_pyhanko_itself_accepts_both_signatures(twice):
    roots = [x509.Certificate.load(ROOT.certificate.public_bytes(DER))]
    signatures = PdfFileReader(io.BytesIO(twice)).embedded_signatures
    found = [validate_pdf_signature(each, ValidationContext(roots)).bottom_line for each in signatures]
    assert found == [True, True]


@pytest.mark.external
def test_any_other_change_after_signing_is_caught(check, once):
    assert "more was changed" in check(updated(once, with_a_page_redrawn)).differences[0]
    assert once.count(b"First signer") == 1
    assert "breaks the signature" in check(once.replace(b"First signer", b"Other person")).differences[0]
    PdfWriter(clone_from=PdfReader(io.BytesIO(once))).write(saved := io.BytesIO())
    assert not check(saved.getvalue())


@pytest.mark.external
def test_trusted_roots(check, folder, blank, twice):
    ours = ROOT.saved(folder / "root.pem")
    found = check(twice, trust=ours)
    assert found and [each.trusted for each in found.signatures] == [True, True]
    assert "not checked whom" not in str(found) and "revoked" in str(found)
    impostor = Holder("Test validator", Holder("Test root")).sign(blank, "signature-1")
    assert (
        check(impostor) and "does not lead to a trusted root" in check(impostor, trust=[ours]).differences[0]
    )
    assert "no digital signature" in check(blank, trust=ours).differences[0]
    with pytest.raises(reportgen.InputError, match="holds no certificate"):
        check(twice, trust=folder / "scores.csv")


@pytest.mark.external
def test_an_expired_certificate_counts_only_as_of_its_signature(check, folder, blank, monkeypatch):
    lapsed, ours = Holder("Test validator", ROOT, NOW - 2 * DAY), ROOT.saved(folder / "root.pem")
    assert not check(lapsed.sign(blank, "signature-1"), trust=ours)

    class Earlier(datetime.datetime):
        @classmethod
        def now(cls, tz=None):
            return NOW - 5 * DAY

    with monkeypatch.context() as then:
        then.setattr("pyhanko.sign.signers.pdf_signer.datetime", Earlier)
        signed = lapsed.sign(blank, "signature-1")
    found = check(signed, trust=ours)
    assert found and "is no longer valid" in str(found)


def test_a_typed_name_alone_is_no_signature(check, blank):
    found = check(typed(blank, "name-1", "First signer"))
    assert found and not found.signatures and "anyone could have: 'First signer'" in str(found)


def test_without_pyhanko_a_signed_report_does_not_pass(check, once, monkeypatch):
    monkeypatch.setattr("reportgen.report.verify.signatures.find_spec", lambda name: None)
    assert "needs pyHanko" in check(once).differences[0]


def test_in_a_running_event_loop_and_with_no_connection(check, folder, once, monkeypatch):
    async def as_in_a_notebook():
        return check(once, trust=ROOT.saved(folder / "root.pem"))

    for call in ("socket.socket.connect", "socket.getaddrinfo"):
        monkeypatch.setattr(call, lambda *_, **__: pytest.fail("The network was used."))
    assert asyncio.run(as_in_a_notebook())


@pytest.mark.external
def test_the_command_prints_no_traceback(folder, twice):
    (folder / "b.pdf").write_bytes(typed(twice, "name-1", "Someone else"))
    arguments = ["verify", str(folder / "b.pdf"), "--data", str(folder / "scores.csv")]
    done = subprocess.run([sys.executable, "-m", "reportgen", *arguments], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (3, "") and done.stdout.startswith("Not verified")
    (folder / "b.pdf").write_bytes(twice)
    assert run([*arguments, "--trust", str(ROOT.saved(folder / "root.pem"))]) == 0


@pytest.mark.external
def test_poppler_and_verapdf_accept_the_signed_report(program, folder, blank):
    plain = NoOpStampStyle()
    (folder / "c.pdf").write_bytes(
        OWNER.sign(VALIDATOR.sign(blank, "signature-1", plain), "signature-2", plain)
    )
    command = [program("pdfsig"), "-nocert", "-no-ocsp", folder / "c.pdf"]
    assert subprocess.run(command, capture_output=True, text=True).stdout.count("Signature is Valid") == 2
    command = [program("verapdf"), "--format", "text", "--verbose", "--flavour", "3a"]
    done = subprocess.run([*command, folder / "blank.pdf", folder / "c.pdf"], capture_output=True, text=True)
    assert done.stdout.count("PASS") == 2, done.stdout


@pytest.mark.external
def test_the_recipe_in_the_docs_signs(check, blank, tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/signing.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    Path("approval.pdf").write_bytes(blank)
    VALIDATOR.saved(Path("validator.pem"))
    Path("validator.key").write_bytes(VALIDATOR.secret)
    exec(page.partition("```python\n")[2].partition("```")[0], {})
    found = check(Path("signed.pdf").read_bytes())
    assert found and [each.field for each in found.signatures] == ["signature-1"]
