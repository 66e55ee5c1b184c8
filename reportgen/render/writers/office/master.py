"""An empty deck, from the user's template or the brand, and what its layout gives each slide."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pptx import Presentation
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.oxml import parse_xml

from reportgen.render.charts.shapes import Box
from reportgen.render.theme import Theme, theme_for
from reportgen.render.writers.office.look import (
    Colour,
    Look,
    apply_brand,
    contrast,
    font_named,
    palette,
    theme_colours,
    theme_font,
    theme_of,
)
from reportgen.render.writers.office.package import (
    declared,
    drop_related,
    emu,
    find,
    logo_picture,
    open_template,
    related,
    remove,
    template_error,
    template_for,
)
from reportgen.render.writers.office.slide_shapes import geometry
from reportgen.settings import Settings

TITLES = (PP_PLACEHOLDER.TITLE,)
BODIES = (PP_PLACEHOLDER.OBJECT, PP_PLACEHOLDER.BODY)
_MARGINALS = (PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.SLIDE_NUMBER, PP_PLACEHOLDER.DATE)
# The least shares of a slide's width and height that the content needs.
_LEAST_WIDTH, _LEAST_HEIGHT = 0.55, 0.4
_WIDTH, _HEIGHT, _SIDE = 960, 540, 48
_LOGO = (110, 30)


@dataclass(frozen=True)
class Master:
    presentation: Any
    # The layout with a title and one body, and its like without the body, if the template has one.
    with_body: Any
    without_body: Any
    look: Look
    title_size: float
    title_in_capitals: bool


def placeholder(owner: Any, kinds: tuple[Any, ...]) -> Any:
    """The largest of these kinds on a layout or a slide, or None."""
    found = (each for each in owner.placeholders if each.placeholder_format.type in kinds and each.width)
    return max(found, key=lambda each: each.width * each.height, default=None)


def box_of(shape: Any) -> Box:
    left, top = shape.left / 12700, shape.top / 12700
    return Box(left, top, left + shape.width / 12700, top + shape.height / 12700)


def inherited(layout: Any, kinds: tuple[Any, ...], path: str) -> list[Any]:
    """What the layout's placeholder says at this path, and then the master's."""
    shapes = (placeholder(owner, kinds) for owner in (layout, layout.slide_master))
    return [found for shape in shapes if shape is not None for found in find(shape._element, path)]


def master_for(settings: Settings) -> Master:
    theme, path = theme_for(settings), template_for(settings, (".pptx", ".potx"))
    presentation = open_template(path, Presentation, "PowerPoint") if path else _standard(settings, theme)
    _empty(presentation)
    layouts = [layout for master in presentation.slide_masters for layout in master.slide_layouts]
    layout = _content_layout(presentation, layouts, path)
    bare = (
        each
        for each in layouts
        if each.slide_master == layout.slide_master
        and [box_of(shape) for shape in _contents(each) if shape.width]
        == [box_of(placeholder(layout, TITLES))]
        and _scenery(each) == _scenery(layout)
    )
    title = [
        *inherited(layout, TITLES, ".//a:lvl1pPr/a:defRPr"),
        *find(layout.slide_master._element, "//p:titleStyle/a:lvl1pPr/a:defRPr"),
    ]

    def of_title(path: str, usual: str) -> str:
        return str(next((found for each in title for found in find(each, path)), usual))

    fonts = theme_of(layout.slide_master.part)
    heading = of_title("a:latin/@typeface[not(starts-with(., '+'))]", theme_font(fonts, "major"))
    look = Look(
        theme,
        _colours(layout, theme),
        font_named(theme_font(fonts, "minor"), theme),
        font_named(heading, theme),
    )
    size, capitals = int(of_title("@sz", "2800")) / 100, of_title("@cap", "none") != "none"
    return Master(presentation, layout, next(bare, layout), look, size, capitals)


def _contents(layout: Any) -> list[Any]:
    return [each for each in layout.placeholders if each.placeholder_format.type not in _MARGINALS]


def _scenery(layout: Any) -> tuple[list[Box], list[str]]:
    """A layout's own ornaments and colours."""
    shapes = [box_of(each) for each in layout.shapes if not each.is_placeholder and each.width]
    return shapes, find(layout._element, "(//p:bg | //a:overrideClrMapping)/descendant-or-self::*/@*")


def _content_layout(presentation: Any, layouts: list[Any], path: Path | None) -> Any:
    def suits(layout: Any) -> bool:
        title, body = placeholder(layout, TITLES), placeholder(layout, BODIES)
        return (
            title is not None
            and body is not None
            and body.width >= _LEAST_WIDTH * presentation.slide_width
            and body.height >= _LEAST_HEIGHT * presentation.slide_height
            and not find(layout._element, "//a:bodyPr[@vert and @vert != 'horz']")
        )

    suitable = sorted(
        filter(suits, layouts), key=lambda each: (each._element.get("type") != "obj", len(_contents(each)))
    )
    if not suitable:
        raise template_error(
            path,
            "has no layout with a title and a content placeholder that covers most of the slide. "
            "Add one like 'Title and Content', under View > Slide Master.",
        )
    return suitable[0]


def _colours(layout: Any, theme: Theme) -> dict[str, Colour]:
    own, master = layout._element, layout.slide_master._element
    roles = [*find(own, "//a:overrideClrMapping"), *find(master, "p:clrMap")][0]
    themed = theme_colours(theme_of(layout.slide_master.part), dict(roles.attrib))

    def first(colours: list[Any]) -> Colour | None:
        if not colours:
            return None
        value = colours[0].get("val")
        return Colour(f"#{value.lower()}") if colours[0].tag.endswith("srgbClr") else themed.get(value)

    any_colour = "*[self::a:srgbClr or self::a:schemeClr]"
    backgrounds = [*find(own, "//p:bg"), *find(master, "//p:bg")]
    background = first([each for given in backgrounds[:1] for each in find(given, f".//{any_colour}")])
    text = first(
        inherited(layout, BODIES, f".//a:lvl1pPr/a:defRPr/a:solidFill/{any_colour}")
        + find(master, f"//p:bodyStyle/a:lvl1pPr/a:defRPr/a:solidFill/{any_colour}")
    )
    text = text or themed["tx1"]
    if background is None or contrast(background, text) < 3:
        # A picture or a shape lies behind the text, whose colour says whether that is light or dark.
        background = max(themed["bg1"], themed["tx1"], key=lambda each: contrast(each, text))
    return palette(themed, background, theme)


def _empty(presentation: Any) -> None:
    """Take out the template's own slides, and whatever lists them."""
    remove(
        presentation.element,
        "p:sldIdLst/* | p:custShowLst | p:extLst/p:ext[*[local-name() = 'sectionLst']]",
    )
    if view := related(presentation.part, "viewProps"):
        drop_related(view.rels, "slide")
        view._blob = f"<p:viewPr {declared('p')}/>".encode()
    drop_related(presentation.part.rels, "slide", "printerSettings", "commentAuthors", "authors")


def _standard(settings: Settings, theme: Theme) -> Any:
    """python-pptx's own deck, made wide and plain, with the brand."""
    presentation: Any = Presentation()
    presentation.slide_width, presentation.slide_height = emu(_WIDTH), emu(_HEIGHT)
    presentation.element.sldSz.attrib.pop("type", None)
    master, brand = presentation.slide_master, settings.branding
    for layout in list(master.slide_layouts):
        if layout._element.get("type") not in ("obj", "titleOnly", "blank"):
            master.slide_layouts.remove(layout)
    apply_brand(master.part, theme, brand.font)
    right = _WIDTH - _SIDE
    places = {
        PP_PLACEHOLDER.TITLE: (Box(_SIDE, 24, right - (_LOGO[0] + 10) * bool(brand.logo), 100), "l"),
        PP_PLACEHOLDER.BODY: (Box(_SIDE, 108, right, 496), None),
        PP_PLACEHOLDER.FOOTER: (Box(_SIDE, 502, right - 150, 528), "l"),
        PP_PLACEHOLDER.DATE: (Box(right - 150, 502, right - 50, 528), "r"),
        PP_PLACEHOLDER.SLIDE_NUMBER: (Box(right - 50, 502, right, 528), "r"),
    }
    for shape in master.placeholders:
        kind = shape.placeholder_format.type
        box, align = places[kind]
        shape.left, shape.top, shape.width, shape.height = map(emu, (*box[:2], box.width, box.height))
        shape.text_frame.margin_left = shape.text_frame.margin_right = 0
        for level in find(shape._element, ".//a:lvl1pPr") if align else ():
            level.set("algn", align)
            (style,) = find(level, "a:defRPr")
            style.set("sz", "1000")
            style[:] = parse_xml(f"<a:defRPr {declared('a')}>{Colour(theme.muted, 'tx2').fill()}</a:defRPr>")
    (title,) = find(master._element, "//p:titleStyle/a:lvl1pPr")
    title.set("algn", "l")
    find(title, "a:defRPr")[0].attrib.update({"sz": "2800", "b": "1"})
    for depth, style in enumerate(find(master._element, "//p:bodyStyle/*/a:defRPr")):
        style.set("sz", "1800" if depth else "2000")
    _ornament(master, theme, brand.logo)
    return presentation


def _ornament(master: Any, theme: Theme, logo: str | None) -> None:
    shapes = [
        f"<p:sp {declared('a', 'p')}><p:nvSpPr>"
        '<p:cNvPr id="90" name="Band"/><p:cNvSpPr/><p:nvPr userDrawn="1"/>'
        f"</p:nvSpPr><p:spPr>{geometry(Box(0, 0, _WIDTH, 8))}{Colour(theme.brand).fill()}</p:spPr></p:sp>"
    ]
    if logo:
        picture, width, height = logo_picture(logo, *_LOGO)
        _, key = master.part.get_or_add_image_part(picture)
        box = Box(_WIDTH - _SIDE - width, 46, _WIDTH - _SIDE, 46 + height)
        shapes.append(
            f"<p:pic {declared('a', 'p', 'r')}><p:nvPicPr>"
            '<p:cNvPr id="91" name="Logo" descr="Logo"/><p:cNvPicPr/>'
            '<p:nvPr userDrawn="1"/></p:nvPicPr><p:blipFill>'
            f'<a:blip r:embed="{key}"/><a:stretch><a:fillRect/>'
            f"</a:stretch></p:blipFill><p:spPr>{geometry(box)}</p:spPr></p:pic>"
        )
    for shape in shapes:
        master.shapes._spTree.insert_element_before(parse_xml(shape), "p:extLst")
