"""The direction of each character in one left-to-right line, after Unicode's algorithm (UAX 9).

It has the implicit rules only: no embeddings, isolates or bracket pairs.
"""

import re
import unicodedata
from collections.abc import Sequence
from itertools import groupby

# One letter for each bidirectional class, so that the rules are regular expressions.
# Left, right, digit, separator within a number, terminator of a number, mark; others are neutral.
_CLASS_CODES = {
    **{"L": "L", "R": "R", "AL": "R", "EN": "D", "AN": "D"},
    **{"ES": "S", "CS": "S", "ET": "T", "NSM": "M", "BN": "M"},
}


def resolve_levels(text: str) -> list[int]:
    """Return each character's level: 0 runs left to right, 1 right to left, 2 is a number in 1."""
    codes = "".join(_CLASS_CODES.get(unicodedata.bidirectional(char), "N") for char in text)
    codes = re.sub("([^M])M+", lambda match: match[1] * len(match[0]), codes)
    codes = re.sub("T*D+(SD+)*T*", lambda match: "D" * len(match[0]), codes)
    levels = [0] * len(text)
    for span in re.finditer("R([^L]*[RD])?", codes):
        levels[span.start() : span.end()] = [2 if code == "D" else 1 for code in span[0]]
    return levels


def reorder_runs[Run](runs: Sequence[tuple[int, Run]]) -> list[Run]:
    """Return the runs from left to right, given each one's level, in logical order."""
    ordered = _reverse_from_level(_reverse_from_level(runs, 2), 1)
    return [run for _, run in ordered]


def _reverse_from_level[Run](
    runs: Sequence[tuple[int, Run]], min_level: int
) -> list[tuple[int, Run]]:
    result: list[tuple[int, Run]] = []
    for is_reversed, group in groupby(runs, lambda run: run[0] >= min_level):
        result += list(group)[:: -1 if is_reversed else 1]
    return result
