"""A document as one self-contained HTML page."""

from typing import Literal

from markupsafe import Markup

from reportgen.document.blocks import Block, Document
from reportgen.document.charts import Chart
from reportgen.document.numbers import Numbers
from reportgen.render.charts.layout import Drawing, lay_out
from reportgen.render.charts.readings import frames, readings
from reportgen.render.charts.svg import inline_svg
from reportgen.render.fonts.typeface import characters_of, font_style
from reportgen.render.logo import read_logo
from reportgen.render.pagination.planner import plan_pages
from reportgen.render.pagination.ruler import Ruler
from reportgen.render.templating import render_template
from reportgen.render.theme import BOTTOM_MARGIN, TOP_MARGIN, theme_for
from reportgen.render.writers.screen import contents, topic, with_whole_numbers
from reportgen.settings import Settings

_LONGEST_FOOTER = 200


def to_html(document: Document, settings: Settings) -> str:
    """Warns with ``MissingFontWarning`` if no installed font has some character."""
    page = fill_page(document, settings, "html")
    theme_for(settings).typeface.warn_of_missing(characters_of(page))
    return page


def fill_page(
    document: Document, settings: Settings, output: Literal["html", "pdf"], reserve: float = 0
) -> str:
    """The markup that a browser or WeasyPrint is given, with ``reserve`` points kept free on page one."""
    theme, brand = theme_for(settings), settings.branding
    logo = read_logo(brand.logo).uri if brand.logo else None
    plan = plan_pages(document, theme, has_logo=logo is not None, reserve=reserve)

    def drawn(chart: Chart, narrow: bool) -> Drawing:
        return lay_out(chart, theme, stretch=1 if narrow else plan.stretches.get(id(chart), 1), narrow=narrow)

    def svg(chart: Chart, narrow: bool = False) -> Markup:
        return inline_svg(drawn(chart, narrow), chart.alt, theme, for_pdf=output == "pdf")

    def ruler(block: Block) -> Ruler:
        on_page_one = any(block is other for other in document.sections[0].blocks)
        return (
            Ruler(theme.typeface, plan.type_size)
            if on_page_one
            else Ruler(theme.typeface, plan.later_type_size)
        )

    # Plain values and functions only: the typeface would lead a template to the file system.
    page = render_template(
        "document.html",
        settings.templates,
        document=document,
        output=output,
        date=Numbers(settings.locale).date(document.date),
        running_footer=shortened_footer(document.footer),
        logo=logo,
        organisation=brand.organisation,
        confidentiality=brand.confidentiality,
        theme={name: value for name, value in vars(theme).items() if isinstance(value, str)},
        margins={"top": TOP_MARGIN, "side": theme.side_margin, "bottom": BOTTOM_MARGIN},
        page_one={"type_size": plan.type_size, "headline_size": plan.headline_size},
        later_type_size=plan.later_type_size,
        svg=svg,
        frames=lambda chart, narrow=False: frames(chart, drawn(chart, narrow)),
        readings=lambda chart: readings(chart, drawn(chart, False)),
        contents=contents(document) if output == "html" else (),
        topic=topic,
        table_fit=lambda table: ruler(table).table_fit(table),
        figures_fit=lambda figures: ruler(figures).figures_fit(figures),
    )
    head, end, body = page.partition("</head>")
    body = with_whole_numbers(body, on_screen=output == "html")
    return head + font_style(page, theme.typeface) + end + body


def shortened_footer(footer: str) -> str:
    """Shorten a long footer in the middle, since its end may say that the data is simulated."""
    half = _LONGEST_FOOTER // 2
    return footer if len(footer) <= _LONGEST_FOOTER else f"{footer[:half]} … {footer[-half:]}"
