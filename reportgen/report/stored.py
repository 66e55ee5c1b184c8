"""Results that were saved: a .json file, or the one embedded in an approval report."""

import json
import os
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from reportgen.analysis.core.policy import Policy, TodaysProcess
from reportgen.errors import InputError
from reportgen.report.plain import SCHEMA

RESULTS_FILE = "results.json"
LARGEST_FILE = 50_000_000
_WITH_POLICY = ("memo", "approval")


def read_file(path: str | os.PathLike[str]) -> bytes:
    try:
        with Path(path).open("rb") as file:
            content = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if len(content) > LARGEST_FILE:
        raise InputError(f"{Path(path).name} is over {LARGEST_FILE:,} bytes, too large for a report.")
    return content


def is_pdf(content: bytes) -> bool:
    return content.lstrip().startswith(b"%PDF-")


def read_result(path: str | os.PathLike[str], kinds: Collection[str] = _WITH_POLICY) -> dict[str, Any]:
    """The result in a memo's or an approval's .json file, or in an approval's PDF."""
    content, name = read_file(path), Path(path).name
    if is_pdf(content):
        from reportgen.report.stored_pdf import attachment

        content = attachment(content, RESULTS_FILE, name)
    return parse_result(content, name, kinds)


def parse_result(content: bytes, name: str, kinds: Collection[str] = _WITH_POLICY) -> dict[str, Any]:
    try:
        result = json.loads(content)
    except (ValueError, RecursionError) as error:
        result = None
        if isinstance(error, json.JSONDecodeError) and b'"schema"' in content:
            raise InputError(
                f"{name} is damaged: it stops being JSON at line {error.lineno:,}. "
                "If it was edited or cut short, use the original or write it again."
            ) from None
    kind = result.get("kind") if isinstance(result, dict) else None
    if kind in ("summary", "digest") and kind not in kinds:
        raise InputError(f"{name} is the result of a {kind}. Give that of a {' or '.join(kinds)} instead.")
    if not (isinstance(result, dict) and kind in kinds and "schema" in result):
        raise InputError(
            f"{name} is not a result of reportgen. Give the .json file of a memo or of an approval report, "
            "or the approval report's PDF."
        )
    if type(result["schema"]) is not int:
        raise InputError(
            f"{name} has schema {json.dumps(result['schema'])[:40]}, where reportgen writes a whole number, "
            f"such as {SCHEMA}. If it was edited or saved by another program, use the original or "
            "write it again."
        )
    if result["schema"] > SCHEMA:
        raise InputError(
            f"{name} has schema {result['schema']}, and this reportgen reads up to {SCHEMA}. Upgrade it."
        )
    return result


def stored_policy(result: Mapping[str, Any]) -> Policy:
    """The policy that an approval report judged, or that a memo recommended."""
    try:
        stored = result["policy"] if result["kind"] == "approval" else result["policies"].get("recommended")
        policy = None if stored is None else Policy.from_dict(stored)
    except (KeyError, TypeError, ValueError, AttributeError):
        raise InputError("The stored policy is damaged. Write the result again.") from None
    if policy is None:
        raise InputError("This result holds no policy. Write it again with a 'payoff' or a 'capacity'.")
    if isinstance(policy, TodaysProcess):
        raise InputError(
            "This memo advises keeping today's process ('baseline'), so it holds no policy for the model. "
            "To get one all the same, write the memo again without 'baseline'."
        )
    return policy
