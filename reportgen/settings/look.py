"""Settings for how a document looks."""

import re
from typing import Any, Literal, Self

from pydantic import Field, field_validator

from reportgen.errors import InputError
from reportgen.settings.base import SettingsTable
from reportgen.settings.data import Location
from reportgen.settings.section_keys import (
    OWN_SECTION,
    DocumentKind,
    check_section_keys,
    has_section,
    own_sections,
)
from reportgen.settings.values import Many

Paper = Literal["A4", "Letter"]
_LONGEST_COMMENTARY = 50_000
_OFFICE_PROGRAMS = {".pptx": "PowerPoint", ".potx": "PowerPoint", ".docx": "Word", ".dotx": "Word"}
# From CLDR's supplemental data, "paperSize".
_LETTER_TERRITORIES = {"BZ", "CA", "CL", "CO", "CR", "GT", "MX", "NI", "PA", "PH", "PR", "SV", "US", "VE"}


def paper_for(locale: str) -> Paper:
    return "Letter" if _LETTER_TERRITORIES.intersection(locale.split("_")) else "A4"


class Brand(SettingsTable):
    logo: Location | None = Field(None, description="A PNG, JPEG or SVG file.")
    accent: str | None = Field(None, description="A colour such as #0b5cad.")
    font: str | None = Field(None, min_length=1, description="The name of an installed font family.")
    organisation: str | None = Field(None, max_length=200, description="Stands at the top of page one.")
    confidentiality: str | None = Field(None, max_length=200, description="A line for every page.")

    @field_validator("accent")
    @classmethod
    def _hex_colour(cls, given: str | None) -> str | None:
        if given is None:
            return None
        digits = given.strip().removeprefix("#").lower()
        if not re.fullmatch("[0-9a-f]{3}|[0-9a-f]{6}", digits):
            raise InputError(f"{given[:60]!r} is not a colour. Write it in hex, like '#0b5cad'.")
        return "#" + (digits if len(digits) == 6 else "".join(digit * 2 for digit in digits))


class LookSettings(SettingsTable):
    paper: Paper | None = Field(None, description="A4 or Letter. By default, that of the locale.")
    one_page: bool = Field(False, description="Write page one alone.")
    brand: Brand | None = Field(
        None, description="Your look: logo=logo.png,accent=#0b5cad,organisation=Acme."
    )
    sections: Many[str] = Field((), description="A section to print after page one. Repeat it, in order.")
    commentary: dict[str, str] | None = Field(None, description="Your own words, in Markdown.")
    templates: Location | None = Field(None, description="A folder of templates that replace the originals.")
    office_template: Many[Location] = Field(
        (), description="Your own .pptx, .potx, .docx or .dotx file. Repeat it for a deck and a Word file."
    )

    @property
    def branding(self) -> Brand:
        """The brand, or one with nothing set."""
        return self.brand or Brand.read({})

    def for_document(self, document: DocumentKind) -> Self:
        """Without the sections and the commentary that are meant for another document."""
        comments = {key: text for key, text in (self.commentary or {}).items() if has_section(document, key)}
        return self.model_copy(
            update={"sections": own_sections(document, self.sections), "commentary": comments or None}
        )

    def set_aside_by(self, document: DocumentKind) -> list[str]:
        """The names of the settings that ``for_document`` leaves out whole."""
        comments = [f"commentary.{key}" for key in self.commentary or () if not has_section(document, key)]
        ignored = self.sections and not own_sections(document, self.sections)
        return ["sections", *comments] if ignored else comments

    @field_validator("paper", mode="before")
    @classmethod
    def _in_any_case(cls, given: Any) -> Any:
        return given.strip().capitalize() if isinstance(given, str) else given

    @field_validator("office_template")
    @classmethod
    def _one_for_each_program(cls, given: tuple[str, ...]) -> tuple[str, ...]:
        programs = [_OFFICE_PROGRAMS.get(name[-5:].lower()) for name in given]
        for name, program in zip(given, programs, strict=True):
            if program is None:
                raise InputError(
                    f"{name} is not a .pptx, .potx, .docx or .dotx file. Save it as one of those."
                )
            if programs.count(program) > 1:
                raise InputError(f"It names more than one {program} file. Keep one.")
        return given

    @field_validator("sections")
    @classmethod
    def _each_once(cls, given: tuple[str, ...]) -> tuple[str, ...]:
        keys = tuple(key.strip() for listed in given for key in listed.split(","))
        check_section_keys(keys)
        for key in keys:
            if keys.count(key) > 1:
                raise InputError(f"{key!r} is listed twice. Keep one.")
        return keys

    @field_validator("commentary", mode="before")
    @classmethod
    def _by_section(cls, given: Any) -> Any:
        return {OWN_SECTION: given} if isinstance(given, str) else given

    @field_validator("commentary")
    @classmethod
    def _known_and_not_a_book(cls, given: dict[str, str] | None) -> dict[str, str] | None:
        check_section_keys(given or ())
        if given and sum(map(len, given.values())) > _LONGEST_COMMENTARY:
            raise InputError(f"It is longer than {_LONGEST_COMMENTARY:,} characters. Shorten it.")
        return given
