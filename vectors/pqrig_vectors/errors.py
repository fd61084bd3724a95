"""The error that blames the request, and help in wording it."""

from collections.abc import Iterable
from difflib import get_close_matches

from pydantic import ValidationError


class RequestError(ValueError):
    """A bad name, option, file or manifest. The message says what to change."""


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """Return a sentence that suggests the nearest of `known`, or nothing if there is none."""
    spellings = {each.lower(): each for each in known}
    nearest = get_close_matches(name.lower(), spellings, n=1, cutoff=0)
    return f" Did you mean {spellings[nearest[0]]}?" if nearest else ""


def require_lower_case(names: Iterable[str], noun: str) -> None:
    """What users type or save is matched in lower case, so another name could never be found."""
    for name in names:
        if name != name.lower():
            raise RequestError(f"A scheme must name each {noun} in lower case, not {name!r}")


def explain(error: ValidationError) -> str:
    """Put pydantic's findings on one line, each behind the key that it is about."""
    findings = []
    for finding in error.errors():
        key = ".".join(map(str, finding["loc"]))
        message = finding["msg"].removeprefix("Value error, ")
        findings.append(f"{key}: {message}" if key else message)
    return "; ".join(findings)
