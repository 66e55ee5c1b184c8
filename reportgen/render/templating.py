"""Jinja in its sandbox, over the original templates and the user's replacements for them."""

import re
import traceback
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

from jinja2 import FunctionLoader, StrictUndefined, TemplateNotFound, TemplateSyntaxError
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markupsafe import Markup

from reportgen.document.blocks import Strong, Text, plain_text
from reportgen.errors import InputError, suggestion
from reportgen.render.commentary import markdown_to_html
from reportgen.render.files import make_folder, write_all

# Control characters, lone surrogates and Unicode's noncharacters. XML forbids most of them.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufdd0-\ufdef\ufffe\uffff]"
)
_SUFFIXES = (".html", ".css", ".js", ".txt")


def originals() -> dict[str, Path]:
    """The templates by name. A wheel holds them in the package, and a checkout beside it."""
    package = Path(__file__).parents[1]
    return _files_in(next(filter(Path.is_dir, (package / "templates", package.parent / "templates"))))


def _files_in(folder: Path) -> dict[str, Path]:
    paths = sorted((*folder.glob("*"), *folder.glob("[!.]*/*")))
    return {
        path.relative_to(folder).as_posix(): path
        for path in paths
        if path.suffix in _SUFFIXES and not path.name.startswith(".") and path.is_file()
    }


def copy_originals(folder: Path) -> tuple[list[str], list[str]]:
    """Returns the names copied, and those left alone since the folder had them."""
    known = originals()
    kept = [name for name in known if (folder / name).exists()]
    copied = [name for name in known if name not in kept]
    for name in copied:
        make_folder((folder / name).parent)
    write_all({folder / name: known[name].read_bytes() for name in copied})
    return copied, kept


def replacements(location: str | None) -> dict[str, Path]:
    """The user's templates by name."""
    if location is None:
        return {}
    folder = Path(location)
    if not folder.is_dir():
        raise InputError(
            f"Setting 'templates': There is no folder {folder}. 'reportgen templates {folder}' creates it."
        )
    known, found = originals(), _files_in(folder)
    for name, path in found.items():
        if name not in known and not path.name.startswith("_"):
            raise InputError(
                f"{path} replaces no template. {suggestion(name, known)} "
                "A file that your own templates include needs a name that starts with _."
            )
        if not path.resolve().is_relative_to(folder.resolve()):
            raise InputError(f"{path} is a link to a file outside {folder}. Copy the file in.")
    return found


def render_template(name: str, folder: str | None, **variables: Any) -> str:
    """Fill a template. A mistake in one of the user's raises ``InputError`` with its file and line."""
    own = replacements(folder)
    try:
        return printable(_environment(tuple(own.items())).get_template(name).render(variables))
    except InputError:
        raise
    except Exception as error:
        places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
        theirs = [place for place in places if Path(place[0]) in own.values()]
        if not theirs:
            raise
        raise InputError(f"{theirs[-1][0]}, line {theirs[-1][1]}: {_reason(error)}") from None


def _reason(error: Exception) -> str:
    if isinstance(error, TemplateNotFound):
        return f"There is no template {error.name!r}. Only files in the templates folder can be included."
    if isinstance(error, RecursionError):
        return "The template includes itself. To build on an original, put 'original/' before its name."
    reason = error.message if isinstance(error, TemplateSyntaxError) else error
    return f"{str(reason).rstrip('.')}. Correct the template, or delete it to use the original."


class _Sandbox(ImmutableSandboxedEnvironment):
    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        # A chart may hold arrays, and some of their methods write files.
        return not type(obj).__module__.startswith("numpy") and super().is_safe_attribute(obj, attr, value)


@lru_cache(maxsize=8)
def _environment(own: tuple[tuple[str, Path], ...]) -> _Sandbox:
    known = originals()
    paths = known | {f"original/{name}": path for name, path in known.items()} | dict(own)

    def load(name: str) -> tuple[str, str, Callable[[], bool]] | None:
        if name not in paths:
            return None
        path = paths[name]
        try:
            changed = path.stat().st_mtime_ns
            return path.read_text("utf-8-sig"), str(path), lambda: path.stat().st_mtime_ns == changed
        except (OSError, UnicodeError) as error:
            raise InputError(f"Cannot read {path}: {error}. Save it as UTF-8 text.") from None

    environment = _Sandbox(
        loader=FunctionLoader(load),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters.update(
        slug=slug,
        rich=_rich,
        plain=plain_text,
        markdown=markdown_to_html,
        css_string=_css_string,
        block_type=_block_type,
    )
    return environment


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text)


def slug(key: str) -> str:
    """Make a key safe as an id or a file name. Keys can contain column names, and so any character."""
    return re.sub(r"\W+", "-", key)[:60].strip("-")


def _rich(text: Text) -> Markup:
    if isinstance(text, tuple):
        return Markup().join(map(_rich, text))
    if not isinstance(text, Strong):
        return Markup.escape(text)
    if text.status:
        return Markup('<strong class="{}">{}</strong>').format(text.status, text.text)
    return Markup("<strong>{}</strong>").format(text.text)


def _css_string(text: str) -> Markup:
    escaped = re.sub(r"[^\w ]", lambda found: f"\\{ord(found[0]):x} ", " ".join(printable(text).split()))
    return Markup(f'"{escaped}"')


def _block_type(block: object) -> str:
    return re.sub(r"\B(?=[A-Z])", "_", type(block).__name__).lower()
