"""The user's list of vectors that are known to fail."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from pqrig.errors import RequestError
from pqrig_vectors import suite_names

MAX_LINES = 10_000


class ExpectedFailures:
    """Each line is `SUITE VECTOR`, both globs. `#` starts a comment."""

    def __init__(self, path: Path | None, suites: Sequence[str]) -> None:
        self._vectors: dict[str, list[str]] = {}
        if path is None:
            return
        try:
            lines = path.read_text(encoding="utf-8-sig").splitlines()
        except (OSError, UnicodeError) as error:
            raise RequestError(f"Cannot read {path} as UTF-8 text: {error}") from None
        if len(lines) > MAX_LINES:
            raise RequestError(f"{path} has {len(lines)} lines; the limit is {MAX_LINES}.")
        for number, line in enumerate(lines, 1):
            if words := line.partition("#")[0].lower().split(maxsplit=1):
                matching = [suite for suite in suites if fnmatchcase(suite, words[0])]
                if len(words) < 2 or not (matching or suite_names(words[0])):
                    raise RequestError(
                        f"{path}, line {number}: expected a suite and then a vector's name, "
                        f"got {line[:80]!r}. Start a comment with #."
                    )
                for suite in matching:
                    self._vectors.setdefault(suite, []).append(words[1].strip())

    def lists(self, suite: str, vector: str) -> bool:
        patterns = self._vectors.get(suite, ())
        return any(fnmatchcase(vector.lower(), pattern) for pattern in patterns)
