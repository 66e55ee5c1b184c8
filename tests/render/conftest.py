import io

import pytest
from pypdf import PdfReader

from reportgen.render.theme import theme_for
from reportgen.render.writers.pdf import to_pdf
from reportgen.settings import Settings


@pytest.fixture(scope="session")
def theme():
    return theme_for(Settings.read({}))


@pytest.fixture(scope="session")
def printed():
    """``printed(document, paper="A4")`` is its PDF, opened."""
    return lambda document, **settings: PdfReader(io.BytesIO(to_pdf(document, Settings.read(settings))))


@pytest.fixture
def logo(tmp_path):
    from PIL import Image

    Image.new("RGBA", (3000, 900), (200, 80, 0, 128)).save(tmp_path / "logo.png")
    return tmp_path / "logo.png"
