"""The brand's logo, made ready to embed."""

from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from xml.etree import ElementTree

from reportgen.errors import InputError
from reportgen.render.fonts.typeface import data_uri

_LARGEST_LOGO = 20_000_000
# Over 350 dots an inch at the size printed.
_LOGO_PIXELS = (750, 150)


@dataclass(frozen=True)
class Logo:
    media_type: str
    content: bytes

    @property
    def uri(self) -> str:
        return data_uri(self.media_type, self.content)


def read_logo(location: str) -> Logo:
    """Read the logo. An SVG stays SVG; any other picture becomes a small, upright PNG without metadata."""
    path = Path(location)
    try:
        if path.stat().st_size > _LARGEST_LOGO:
            raise InputError(f"Setting 'brand.logo': {path} is over 20 MB. Use a smaller picture.")
        return _vector(path) if path.suffix.lower() == ".svg" else _picture(path)
    except (OSError, ElementTree.ParseError) as error:
        reason = getattr(error, "strerror", None) or "It is not a picture"
        raise InputError(
            f"Setting 'brand.logo': Cannot read {path}. {reason}. Name a PNG, JPEG or SVG file."
        ) from None


def logo_png(location: str) -> bytes:
    """For mail and Office, which cannot be relied on to show an SVG."""
    logo = read_logo(location)
    return logo.content if logo.media_type == "image/png" else _painted(logo.content, location)


def _painted(svg: bytes, location: str) -> bytes:
    import resvg_py

    root = ElementTree.fromstring(svg)
    # The painter would read any local file that the logo links to.
    for element in root.iter():
        element.attrib = {
            name: value
            for name, value in element.items()
            if not name.endswith("href") or value.startswith(("#", "data:"))
        }
    width, height = _LOGO_PIXELS
    try:
        return resvg_py.svg_to_bytes(
            ElementTree.tostring(root, "unicode"), width=width, height=height, dpi=96
        )
    except ValueError as error:
        raise InputError(f"Setting 'brand.logo': Cannot draw {location}: {error}. Use a PNG file.") from None


def _vector(path: Path) -> Logo:
    root = ElementTree.fromstring(path.read_bytes())
    if root.tag != "{http://www.w3.org/2000/svg}svg":
        raise ElementTree.ParseError
    # Drawing programs leave notes in their own namespaces, with the author's folders in them.
    for element in list(root.iter()):
        element[:] = [child for child in element if _is_standard(child.tag)]
        element.attrib = {name: value for name, value in element.items() if _is_standard(name)}
    return Logo("image/svg+xml", ElementTree.tostring(root))


def _is_standard(name: str) -> bool:
    return not name.endswith("}metadata") and (name[0] != "{" or name.startswith("{http://www.w3.org/"))


def _picture(path: Path) -> Logo:
    from PIL import Image, ImageOps

    try:
        with Image.open(path, formats=("PNG", "JPEG", "GIF", "WEBP")) as opened:
            picture = ImageOps.exif_transpose(opened).convert("RGBA")
    except Image.DecompressionBombError as error:
        raise OSError(0, "It has too many pixels") from error
    picture.thumbnail(_LOGO_PIXELS)
    picture.info.clear()
    picture.save(saved := BytesIO(), "PNG")
    return Logo("image/png", saved.getvalue())
