"""A reply as plain lines, without its formatting. Exports carry a copy of this module."""

import html
import re
import unicodedata

BULLET = "•"  # stands for any emoji, arrow or bullet inside a line

_ENTITY = re.compile(r"&#?\w{1,10};")
# Circled, full-width and mathematical characters. NFKC on the whole text would make 10² into 102.
_LETTER_VARIANT = re.compile("[\u24b6-\u24e9\uff01-\uff5e\U0001d400-\U0001d7ff]")
_PUNCTUATION = str.maketrans(
    {"。": ". ", "｡": ". ", "，": ", ", "、": ", ", "；": "; ", "！": "! ", "？": "? ", "（": " ("}
    | {"【": "[", "】": "]", "「": "", "」": "", "『": "", "』": "", "−": "-", "\u20e3": ")"}
)
_ANSWER_TAG = re.compile(r"\\(?:boxed|fbox)\s{0,9}\{|<(?:final_)?answer>|<\|begin_of_box\|>", re.I)
_LINE_BREAK_TAG = re.compile(
    r"</(?:final_)?answer>|<br ?/?>|</(?:p|li|div|h\d)>|\[end final response\]", re.I
)
_LATEX_SPACE = re.compile(r"\\(?:[,;:! ]|q?quad\b)")
_MARKUP = re.compile(
    r"\x1b\[[\d;]{0,20}m|</?\w{1,20}>|<\|[\w▁]{1,30}\|>|<\w{1,20}\|>"
    r"|\\(?:(?:text|math)\w*|(?:bf|rm|bm|boldsymbol|underline|displaystyle|left|right|[Ll]arge)\b"
    r"|[()\[\]])"
    r"|'(?=answer')|(?<=answer)'(?=:)"
    r"|[*_`$\\{}#\"“”\x00\u200b-\u200f\u2060\ufe0e\ufe0f\ufeff]"
)
_CROSS_MARK = re.compile("[❌❎✕✖✗✘☒🚫⛔👎]")
_QUESTION_MARK = re.compile("[❓❔🤔🤷]")
_SYMBOL = re.compile(
    "[•‣∴\u2190-\u21ff\u2300-\u23ff\u25a0-\u27bf\u27f0-\u27ff\u2b00-\u2bff\U0001f000-\U0001faff]"
    r"|[-=]>|\\(?:[Rr]ightarrow|implies|therefore)\b"
)
_REDUNDANT_BULLETS = re.compile(rf"{BULLET} (?:(?<=[:{BULLET}] ..)|(?<=\bis ..))")
_PADDING = re.compile(r" (?=[.,;:!?](?: |$)|[)\]])|(?<=[(\[]) ")  # as `\( C \).` leaves


def decode_entities(text: str) -> str:
    """`html.unescape` on short entities only, since it raises on a number of 5,000 digits."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def strip_markup(text: str) -> str:
    """Non-empty lines with single spaces. A box or an answer tag becomes a line `answer: ...`."""
    text = text.translate(_PUNCTUATION)
    text = _LETTER_VARIANT.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    text = _ANSWER_TAG.sub("\nanswer: ", text)
    text = _LINE_BREAK_TAG.sub("\n", text)
    text = _CROSS_MARK.sub(" wrong ", text)
    text = _QUESTION_MARK.sub("?", text)
    text = _SYMBOL.sub(f" {BULLET} ", text)
    text = _MARKUP.sub("", _LATEX_SPACE.sub(" ", text))
    return "\n".join(filter(None, map(_normalize_line, text.splitlines())))


def _normalize_line(line: str) -> str:
    line = _REDUNDANT_BULLETS.sub("", " ".join(line.split()))
    return _PADDING.sub("", line).strip(f" {BULLET}").lstrip("> ")
