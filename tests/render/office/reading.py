"""What an Office file holds, read back without the writers' help."""

import zipfile
from io import BytesIO
from typing import get_args

import docx
import openpyxl
import pptx
from lxml import etree

from reportgen.document.blocks import Commentary, Heading, Sliders, Status, Table
from reportgen.document.charts import Chart
from tests.test_no_document_misleads import texts


def parts(content, pattern=""):
    with zipfile.ZipFile(BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist() if pattern in name}


def elements(content, pattern, name):
    trees = (etree.fromstring(part) for key, part in parts(content, pattern).items() if key.endswith(".xml"))
    return [each for tree in trees for each in tree.iter(f"{{*}}{name}")]


def paragraphs(content):
    """Those of the slides and their notes, or of the Word document and its footers."""
    places = ("ppt/slides/", "ppt/notesSlides/", "word/document", "word/footer")
    found = (each for place in places for each in elements(content, place, "p"))
    return [
        "".join("\n" if run.tag.endswith("br") else run.text or "" for run in each.iter("{*}t", "{*}br"))
        for each in found
    ]


def workbooks(content):
    return [openpyxl.load_workbook(BytesIO(part)) for part in parts(content, ".xlsx").values()]


def columns(book):
    return {
        name: [each for each in values if each is not None]
        for name, *values in book["Data"].iter_cols(values_only=True)
    }


def slides(content):
    return list(pptx.Presentation(BytesIO(content)).slides)


def word(content):
    return docx.Document(BytesIO(content))


def printed_texts(document):
    """Each text of the document that a reader must find, whatever the format."""
    yield from (document.headline, document.subtitle)
    for section in document.sections:
        yield section.heading or ""
        for block in section.blocks:
            if isinstance(block, Chart):
                yield block.caption
            elif isinstance(block, Heading):
                yield block.text
            elif not isinstance(block, Commentary | Sliders):
                hidden = {block.key} if isinstance(block, Table) else {getattr(block, "role", None)}
                yield from set(texts(block)) - hidden - set(get_args(Status))


def missing_texts(document, content):
    held = " ".join(paragraphs(content))
    return [text for text in printed_texts(document) if text.removesuffix(":") not in held]
