"""Finding the CSG program in a model's reply, in time linear in the reply's length."""

import re
from typing import NamedTuple

from spare3d.answers.reading import after_thinking
from spare3d.errors import Rejected

CONTEXT_LENGTH = 1000  # characters beside a program that are searched for its code fences

_TOKEN = re.compile(
    r"""(?P<open>\{) | (?P<close>\})
    | (?P<base_key>(?<!\w)base["']?\s{0,200}+:(?=\s{0,200}+[{\[/\#]))
    # A brace in a string value or in a line comment has no meaning.
    | :[ ]?"[^"\n]{0,300}+"(?=\s{0,200}+[,}])
    | (?<=\s)//(?:(?!base)[^\n]){0,300}+$""",
    re.I | re.M | re.X,
)
_COMMENT = r"(?://|\#)[^\n]*+|/\*(?:[^*]|\*(?!/))*+\*/"
# Between the fences and the program there may be comments, an assignment or a wrapper object.
_OPENING_FENCE = re.compile(
    rf"""(?:```|~~~)\w*+(?:\s|{_COMMENT}|[\w ]++=|[{{\[]|"\w++"\s*+:)*+\Z"""
)
_CLOSING_FENCE = re.compile(rf"(?:[\s;,\]}}]|{_COMMENT})*+(?:```|~~~|\Z)")
_CAD_SCRIPT = re.compile(r"\b(?:(?:import|from) (?:cadquery|build123d)|cq\.\w+[(.])")


class _Span(NamedTuple):
    start: int
    end: int


def extract_program_text(reply: str) -> str:
    """Return the last program in a code block, or else the last one, after any reasoning.

    Raises:
        Rejected: The reply holds no object with the key `base`.
    """
    text = after_thinking(reply)
    spans = _find_programs(text)
    if not spans and _CAD_SCRIPT.search(text):
        raise Rejected(
            "the reply is a CadQuery script, which was not run; give a CSG program in JSON, or run"
            " the script in a sandbox and give its STEP or STL file"
        )
    if not spans:
        raise Rejected('the reply holds no CSG program, which is JSON that starts {"base":')
    fenced_spans = (span for span in reversed(spans) if _is_in_code_block(text, span))
    start, end = next(fenced_spans, spans[-1])
    return text[start:end]


def _find_programs(text: str) -> list[_Span]:
    """Return the objects that have the key `base`, in order. An unclosed one ends with the text."""
    open_braces: list[int] = []
    ends_by_start: dict[int, int] = {}
    for token in _TOKEN.finditer(text):
        if token.lastgroup == "open":
            open_braces.append(token.start())
        elif open_braces and token.lastgroup == "base_key":
            ends_by_start[open_braces[-1]] = len(text)
        elif open_braces and token.lastgroup == "close":
            start = open_braces.pop()
            if start in ends_by_start:
                ends_by_start[start] = token.end()
    return [_Span(*item) for item in ends_by_start.items()]


def _is_in_code_block(text: str, span: _Span) -> bool:
    """Only the fences next to the program count, so a stray one in the prose changes nothing."""
    if not _CLOSING_FENCE.match(text, span.end, span.end + CONTEXT_LENGTH):
        return False
    window_start = max(span.start - CONTEXT_LENGTH, 0)
    fence_start = max(text.rfind(fence, window_start, span.start) for fence in ("```", "~~~"))
    return fence_start >= 0 and bool(_OPENING_FENCE.match(text, fence_start, span.start))
