"""Page one as a mail: plain text, HTML and an attached PDF. Pictures are PNG, since Gmail shows no SVG."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from email.header import Header
from email.message import EmailMessage
from email.policy import SMTP
from io import BytesIO

import css_inline
from PIL import Image

from reportgen.document.blocks import Block, Document, Heading, Status, Table
from reportgen.document.charts import Chart
from reportgen.errors import InputError
from reportgen.render.fonts.typeface import data_uri
from reportgen.render.logo import logo_png
from reportgen.render.templating import printable, render_template
from reportgen.render.theme import WHITE, Theme, theme_for
from reportgen.settings import Settings
from reportgen.settings.section_keys import OWN_SECTION

_CHART_WIDTH = 440
# Low, so that the words and the chart share one screen of a phone.
_CHART_STRETCH = 0.55
_LOGO_BOX = (110, 30)


@dataclass(frozen=True)
class Picture:
    png: bytes
    # As it is shown, in CSS pixels.
    width: int
    height: int


def chart_picture(chart: Chart, theme: Theme) -> Picture:
    from reportgen.render.charts.picture import draw, to_png

    figure = draw(chart, theme, narrow=True, stretch=_CHART_STRETCH)
    width, height = figure.get_size_inches()
    return Picture(to_png(figure, dpi=300), _CHART_WIDTH, round(_CHART_WIDTH * height / width))


def logo_picture(location: str) -> Picture:
    with Image.open(BytesIO(logo_png(location))) as picture:
        # On white, so that it stays visible where a mail program darkens the page.
        flat = Image.alpha_composite(Image.new("RGBA", picture.size, WHITE), picture.convert("RGBA"))
    flat.convert("RGB").save(saved := BytesIO(), "PNG")
    scale = min(room / size for room, size in zip(_LOGO_BOX, flat.size, strict=True))
    width, height = (max(1, round(size * scale)) for size in flat.size)
    return Picture(saved.getvalue(), width, height)


# Gmail clips a longer body.
LARGEST_BODY = 100_000


@dataclass(frozen=True)
class Mail:
    subject: str
    # The colour of the headline.
    status: Status
    document: Document
    settings: Settings

    def to_message(self, pdf: bytes, pdf_name: str) -> EmailMessage:
        """Build the mail. Its addresses are added when it is sent."""
        pictures: dict[str, bytes] = {}

        def by_content_id(picture: Picture) -> str:
            name = f"{hashlib.sha256(picture.png).hexdigest()[:20]}@reportgen.invalid"
            pictures[name] = picture.png
            return f"cid:{name}"

        variables = self._variables(by_content_id, attached=True)
        message = EmailMessage(SMTP.clone(refold_source="none"))
        message.set_raw("Subject", _encoded(self.subject))
        text = render_template("email/message.txt", self.settings.templates, **variables)
        message.set_content(text, cte="quoted-printable")
        message.add_alternative(self._html(variables), subtype="html", cte="quoted-printable")
        html = message.get_body(("html",))
        assert html is not None
        if len(html.as_bytes()) > LARGEST_BODY:
            raise InputError(
                f"The mail's body is over {LARGEST_BODY // 1000} KB, and mail programs would cut it off. "
                "Shorten the commentary or the templates, or put the commentary under 'basis', in the PDF."
            )
        for number, (name, png) in enumerate(pictures.items(), 1):
            html.add_related(
                png, "image", "png", cid=f"<{name}>", disposition="inline", filename=f"picture-{number}.png"
            )
        if pictures:
            # RFC 2387 requires the type of the root part.
            html.set_param("type", "text/html")
        message.add_attachment(pdf, "application", "pdf", filename=pdf_name)
        return message

    def to_html(self) -> str:
        """The body alone, with its pictures inside it, for a browser."""
        return self._html(self._variables(lambda picture: data_uri("image/png", picture.png), attached=False))

    def _html(self, variables: dict[str, object]) -> str:
        page = render_template("email/message.html", self.settings.templates, **variables)
        try:
            return css_inline.inline(page, link_tags="remove", css_to_attributes=True)
        except ValueError as error:
            raise InputError(f"The mail's styles cannot be read: {error}. Correct email/style.css.") from None

    def _blocks(self) -> list[Block]:
        """Page one without its tables, which a phone has no room for, and the user's own words."""
        first, *rest = self.document.sections
        blocks: list[Block] = [each for each in first.blocks if not isinstance(each, Table)]
        for section in (each for each in rest if each.key == OWN_SECTION):
            blocks += [Heading(section.heading or ""), *section.blocks]
        return blocks

    def _variables(self, source_of: Callable[[Picture], str], attached: bool) -> dict[str, object]:
        theme, brand, blocks = theme_for(self.settings), self.settings.branding, self._blocks()

        def placed(picture: Picture) -> dict[str, object]:
            return {"source": source_of(picture), "width": picture.width, "height": picture.height}

        return {
            "subject": self.subject,
            "status": self.status,
            "document": self.document,
            "blocks": blocks,
            "charts": {
                each.key: placed(chart_picture(each, theme)) for each in blocks if isinstance(each, Chart)
            },
            "logo": placed(logo_picture(brand.logo)) if brand.logo else None,
            "attached": attached,
            "organisation": brand.organisation,
            "confidentiality": brand.confidentiality,
            "font": brand.font,
            "theme": {name: value for name, value in vars(theme).items() if isinstance(value, str)},
        }


def _encoded(subject: str) -> str:
    """Make a header value of one line.

    Text that looks like an RFC 2047 encoded word is itself encoded, so that mail programs show it as typed.
    """
    line = " ".join(printable(subject).split())
    charset = "us-ascii" if line.isascii() and "=?" not in line else "utf-8"
    return Header(line, charset, header_name="Subject").encode()
