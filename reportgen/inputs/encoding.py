"""Decode bytes as text."""

from reportgen.errors import InputError


def is_plain(content: bytes) -> bool:
    """Whether this is ASCII, which needs no decoding."""
    return content.isascii() and b"\0" not in content


def encoding_of(content: bytes, name: str) -> str:
    import chardet

    encoding = chardet.detect(content, max_bytes=len(content), prefer_superset=True)["encoding"]
    if encoding is None:
        raise InputError(f"{name} is not text, or a kind of file that can be read. Save it as CSV in UTF-8.")
    return encoding


def undecodable(name: str, encoding: str) -> InputError:
    return InputError(f"{name} holds bytes that are not {encoding}. Save it as UTF-8, or set 'encoding'.")


def decode(content: bytes, name: str) -> str:
    encoding = "ascii" if is_plain(content) else encoding_of(content, name)
    try:
        return content.decode(encoding)
    except UnicodeError:
        raise InputError(f"{name} is not readable text. Save it as UTF-8.") from None
