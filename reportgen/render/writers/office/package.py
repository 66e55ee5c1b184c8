"""An Office file as a zip of parts: opening the user's template, and saving the same bytes every time."""

import datetime
import warnings
import zipfile
import zlib
from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from typing import Any, TypeVar
from xml.sax.saxutils import escape

from lxml import etree

from reportgen.document.blocks import Document
from reportgen.errors import InputError, ReportWarning
from reportgen.render.logo import logo_png
from reportgen.render.writers.passages import one_line
from reportgen.settings import Settings

_SCHEMAS = "http://schemas.openxmlformats.org"
NAMESPACES = {
    "a": f"{_SCHEMAS}/drawingml/2006/main",
    "c": f"{_SCHEMAS}/drawingml/2006/chart",
    "p": f"{_SCHEMAS}/presentationml/2006/main",
    "r": f"{_SCHEMAS}/officeDocument/2006/relationships",
    "w": f"{_SCHEMAS}/wordprocessingml/2006/main",
    "wp": f"{_SCHEMAS}/drawingml/2006/wordprocessingDrawing",
}
_LARGEST_TEMPLATE = 200_000_000
# The libraries refuse a template by its content type, which is all that sets it apart from a document.
_AS_DOCUMENT = {
    b"presentationml.template.main": b"presentationml.presentation.main",
    b"wordprocessingml.template.main": b"wordprocessingml.document.main",
}
Opened = TypeVar("Opened")


def declared(*prefixes: str) -> str:
    return " ".join(f'xmlns:{prefix}="{NAMESPACES[prefix]}"' for prefix in prefixes)


def xml_text(text: str) -> str:
    """Safe as an element's text, or as an attribute in double quotes."""
    return escape(one_line(text), {'"': "&quot;"})


def emu(points: float) -> int:
    return round(points * 12700)


def find(element: Any, path: str) -> list[Any]:
    """XPath, with the usual prefixes."""
    return list(etree.XPath(path, namespaces=NAMESPACES)(element))


def remove(element: Any, path: str) -> None:
    for each in find(element, path):
        each.getparent().remove(each)


def related(part: Any, kind: str) -> Any:
    """The part that this one refers to as its ``kind``, such as "theme", or None."""
    return next((each.target_part for each in part.rels.values() if each.reltype.endswith(f"/{kind}")), None)


def drop_related(relationships: Any, *kinds: str) -> None:
    for key, each in list(relationships.items()):
        if each.reltype.rpartition("/")[2] in kinds:
            relationships.pop(key)


def template_for(settings: Settings, suffixes: tuple[str, str]) -> Path | None:
    paths = [Path(each) for each in settings.office_template]
    own = next((path for path in paths if path.suffix.lower() in suffixes), None)
    if paths and own is None:
        message = (
            f"Setting 'office_template' names no {' or '.join(suffixes)} file, so the {suffixes[0]} file has "
            "the standard look. Add one to the setting."
        )
        warnings.warn_explicit(message, ReportWarning, "reportgen", 0)
    return own


def template_error(path: Path | None, problem: str) -> InputError:
    return InputError(f"Setting 'office_template': {path} {problem}")


def open_template(path: Path, read: Callable[[BytesIO], Opened], program: str) -> Opened:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(each.file_size for each in archive.infolist()) > _LARGEST_TEMPLATE:
                raise template_error(path, "holds over 200 MB. Delete its pages and large pictures.")
            parts = {name: archive.read(name) for name in archive.namelist()}
        for template, document in _AS_DOCUMENT.items():
            parts["[Content_Types].xml"] = parts["[Content_Types].xml"].replace(template, document)
        return read(BytesIO(_zipped(parts, zipfile.ZIP_STORED)))
    except InputError:
        raise
    except OSError as error:
        raise template_error(path, f"cannot be read: {error.strerror}.") from None
    except (zipfile.BadZipFile, zlib.error, etree.LxmlError, KeyError, ValueError, RuntimeError):
        raise template_error(
            path,
            f"is not a {program} file that can be opened. Save it again from {program}, as "
            f"{path.suffix.lower()} and without a password.",
        ) from None


def saved(file: Any, document: Document, settings: Settings) -> bytes:
    """The bytes of a presentation or a Word document. They hold no time but the document's date."""
    # The template's own picture, author and counts do not describe this file.
    package = file.part.package
    drop_related(
        package.rels if hasattr(package, "rels") else package._rels, "thumbnail", "extended-properties"
    )
    properties = file.core_properties
    remove(properties._element, "*")
    properties.title = one_line(document.title or document.headline)[:255]
    properties.subject = one_line(document.subtitle)[:255]
    properties.author = one_line(document.author or settings.branding.organisation or "")[:255]
    properties.created = properties.modified = datetime.datetime.combine(document.date, datetime.time())
    file.save(content := BytesIO())
    with zipfile.ZipFile(content) as archive:
        return _zipped({name: archive.read(name) for name in archive.namelist()}, zipfile.ZIP_DEFLATED)


def _zipped(parts: dict[str, bytes], compression: int) -> bytes:
    with zipfile.ZipFile(content := BytesIO(), "w") as archive:
        for name, part in parts.items():
            # An entry made from its name alone is dated 1980.
            archive.writestr(zipfile.ZipInfo(name), part, compression)
    return content.getvalue()


def logo_picture(location: str, width: float, height: float) -> tuple[BytesIO, float, float]:
    """The logo as a PNG file, and its size when it fills this much room."""
    from PIL import Image

    content = logo_png(location)
    with Image.open(BytesIO(content)) as picture:
        scale = min(width / picture.width, height / picture.height)
        return BytesIO(content), picture.width * scale, picture.height * scale
