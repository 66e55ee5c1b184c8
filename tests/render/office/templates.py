"""Company templates, made from the libraries' own empty files."""

import re
import zipfile
from io import BytesIO

import docx
import pptx
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Inches, Pt, RGBColor

SAMPLE = "Sample words of the template"
NAVY, GOLD = "14213D", "FCA311"


def rewritten(content, path, changes):
    """Save with each (part, pattern, replacement) applied. The suffix picks a template's content type."""
    if path.suffix in (".potx", ".dotx"):
        changes = [*changes, ("Content_Types", r"ml\.(presentation|document)\.main", "ml.template.main")]
    with zipfile.ZipFile(content) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            part = old.read(name)
            for which, pattern, replacement in changes:
                if which in name and name.endswith(".xml"):
                    part = re.sub(pattern, replacement, part.decode(), flags=re.DOTALL).encode()
            new.writestr(name, part)
    return path


def _theme(font, **colours):
    changes = [("theme/theme", r'(<a:m..orFont>\s*<a:latin typeface=")[^"]*', rf"\g<1>{font}")]
    for name, value in colours.items():
        entry = f'<a:{name}><a:srgbClr val="{value}"/></a:{name}>'
        changes.append(("theme/theme", f"<a:{name}>.*?</a:{name}>", entry))
    return changes


def deck(path, *changes, wide=False):
    """4:3 unless wide, with a sample slide."""
    presentation = pptx.Presentation()
    presentation.slides.add_slide(presentation.slide_layouts[0]).shapes.title.text = SAMPLE
    if wide:
        presentation.slide_width, presentation.slide_height = Inches(10), Inches(5.625)
        for owner in (presentation.slide_master, *presentation.slide_layouts):
            for element in owner._element.xpath("//a:off | //a:xfrm/a:ext"):
                for key in {"y", "cy"}.intersection(element.attrib):
                    element.set(key, str(int(element.get(key)) * 3 // 4))
    presentation.save(content := BytesIO())
    return rewritten(content, path, changes)


def narrow_deck(path):
    return deck(path, *_theme("Arial", accent1="7A1F5C", accent2="2A7F62"))


def dark_deck(path):
    swapped = (
        "slideMaster",
        'bg1="lt1" tx1="dk1" bg2="lt2" tx2="dk2"',
        'bg1="dk1" tx1="lt1" bg2="dk2" tx2="lt2"',
    )
    return deck(path, swapped, *_theme("Verdana", dk1=NAVY, accent1=GOLD, accent2="1F3A93"), wide=True)


def letter(path, dark=False):
    """With a letterhead, a heading style of its own, and no caption style."""
    file = docx.Document()
    file.add_paragraph(SAMPLE)
    file.sections[0].header.paragraphs[0].text = "Letterhead"
    file.styles["Caption"].delete()
    file.styles["Heading 1"].font.size = Pt(15)
    if dark:
        file.element.insert(0, parse_xml(f'<w:background {nsdecls("w")} w:color="{NAVY}"/>'))
        for name in ("Normal", "Title", "Subtitle", "Heading 1", "Heading 2"):
            file.styles[name].font.color.rgb = RGBColor.from_string("FFFFFF" if name == "Normal" else GOLD)
    file.save(content := BytesIO())
    shown = ("settings", "<w:zoom[^>]*>", "<w:displayBackgroundShape/>" * dark)
    return rewritten(content, path, [shown, *_theme("Arial", accent1=GOLD if dark else "7A1F5C")])
