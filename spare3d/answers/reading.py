"""Reading the answer in a model's reply. What is not plain is unclear, and is never guessed.

Exports carry a copy of this module and of those that it imports, so that a harness grades as
`spare3d score` does without having spare3d. They import nothing else but the standard library.
"""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from spare3d.answers.delimiters import remove_reasoning_sections, remove_thinking_phase
from spare3d.answers.markup import BULLET, decode_entities, strip_markup
from spare3d.answers.truncation import TruncatedReply

LETTERS = "ABCDEFGH"
CONTEXT = 300  # characters beside a statement that bear on it, which keeps the time linear

_CLAUSE = (
    rf"(?:^(?:[->+] |\w{{1,2}}\) ){{0,3}}|(?<=[.!?,;{BULLET}] )|\(|\b(?:so|thus|hence|therefore) "
    r"|(?<=answer: )|(?<=conclusion: )|(?<=step \d: )|所以|因此|故)"
)
_ANSWER = r"(?:(?:the|my) )?(?:(?:final|correct|right|best) ){0,2}"
_CHINESE_ANSWER = r"(?:最终|正确){0,2}的?答案"
_MARKED = re.compile(
    rf"{_CLAUSE}(?:\[?{_ANSWER}(?:final ?)?answer\]?(?:(?: is)? ?[:=]\s?| [-–—{BULLET}] |\n)"
    rf"|\[?{_CHINESE_ANSWER}(?:[是为]?:|\]:?)\s?)",
    re.I | re.M,
)
_STATED = re.compile(
    rf"{_CLAUSE}(?:(?:(?:{_ANSWER}answer|(?:the )?(?:correct|right|best) (?:option|choice))"
    r" (?:is|must be)|it must be|i (?:choose|pick|select|think|would say)):?\s"
    rf"|{_CHINESE_ANSWER}(?:应该?)?[是为]\s?)"
    r"|(?<![^\n])(?=option \w is (?:the )?correct)|(?<=\. )(?=option \w is (?:the )?correct)",
    re.I | re.M,
)
# A condition governs the rest of its sentence. A guess or a modal verb ends at a conclusion.
_SUPPOSED = re.compile(
    r"\b(?:if|unless|suppos\w*|assum\w*|maybe|perhaps|otherwise)\b|如果|假设|假如|也许|否则"
    r"|\b(?:whether|might|could|initially|at first(?![- ]angle)|first (?:thought|guessed)"
    r"|(?:first|initial) (?:guess|impression|instinct|glance|sight|attempt|answer|thought))\b"
    r"(?!.*\b(?:but|however|so|thus|hence|therefore)\b)",
    re.I,
)
_RETRACTED = re.compile(
    rf"(?:^|[.!?—…{BULLET}-] ?)(?:(?:but|oh|hm+),? )?(?:wait|no[,.!:]|actually|correction|edit:"
    r"|oops|sorry|hold on|scratch that|on second thought|on reflection)"
    r"|\b(?:i was wrong|i meant?|my mistake|(?:chang|revis|switch)\w* (?:my|it|to)"
    r"|(?:answer|it) (?:is|should be) (?:actually|really))|等等|不对,|更正|改为|我错了",
    re.I | re.M,
)
_DOUBTED = re.compile(
    r"\b(?:but|however|though|although|yet|instead|better|rather)\b|但|不过|然而", re.I
)
_DELIBERATING = re.compile(
    r"\b(?:let me (?!know|explain)|let['’]s |hm+\b|(?:next|now),? (?:i|we)\b"
    r"|(?:i|we) (?:still )?(?:need to|should|must) )",
    re.I,
)
_ENDED = re.compile(
    rf"\Z|\n|[.!:;](?!\S)|[.!]{{1,9}}\Z| {BULLET}| ?选项"
    r"|,? (?:because|since|as(?! well)|which|is (?:the )?(?:correct|right)\b)"
    r"|,(?! ?(?:or|maybe|perhaps|possibly|then|if|unless)\b| ?\S{1,3}(?:\Z|[\n,.]| or| and \w\b))"
    r"| [-–—(](?! ?(?:or|maybe|perhaps|possibly|wrong|incorrect)\b| ?\d{1,15}(?![\d ]{0,30}[a-z]))",
    re.I,
)
_DENIED = re.compile(
    r"\A[^.\n]*(?:\b(?:no|not|wrong|incorrect|lacks|missing|too|extra|mirrored)|n['’]t)\b", re.I
)
_HEDGED = re.compile(
    rf"[\s.,;({BULLET}]*(?:(?:or|maybe|perhaps|alternatively|otherwise)\b|或|也可能|也许)", re.I
)
# What may stand between two answers that are offered together.
_CONNECTIVE = (
    rf"(?:[\s.,;:!()\[\]/|&+~–—{BULLET}-]|[或者和与及答案是]|\b(?:or|and|also|else|maybe|perhaps|possibly"
    r"|probably|alternatively|otherwise|but|though|then|plus|as well as|if not|ou?|oder"
    r"|so|the|final|answer|is)\b){1,20}"
)
_ONLY_CONNECTIVES = re.compile(_CONNECTIVE, re.I)
_ENDS_IN_ALTERNATIVE = re.compile(
    rf"(?:(?a:\b)[{LETTERS}\d]\W{{0,3}}(?:or|or maybe|, not|或者?|不是)|\b[Oo]therwise)\W{{0,3}}\Z"
)
_NUMBER = re.compile(r"[-+]?(?:\d{1,15}(?:\.\d{1,15})?|\.\d{1,15})(?![.,/]?\d)")
_LIST_MARKER = re.compile(r"\A(?:[->+]|\d{1,2}[.)]) ")
_OPTION_NOUN = re.compile(r"(?:option|choice|drawing|pose) ", re.I)
_AFTER_LABEL = re.compile(r"\Z|[.:]| [-–—(•]| (?:is|has|shows|lacks|does|wrong)\b")
_ANNOUNCES_LIST = re.compile(
    r"[:?]\Z|\b(?:let me|let['’]s|let us|(?:i|we)(?: will|['’]ll)|one by one|in turn)\b[^.]*\.?\Z"
    r"|\A(?:\w+ ){0,3}(?:options|choices|analysis)\Z",
    re.I,
)


class _Grammar(NamedTuple):
    """How one type of answer is written."""

    # Takes a text. Gives the answer that it starts with, or None, and the text after that answer.
    parse_prefix: Callable[[str], tuple[float | None, str]]
    mention: re.Pattern[str]  # any reference to an answer
    name: re.Pattern[str]  # one answer, as it is written
    listed: re.Pattern[str]  # further answers, directly after the first
    conceded: re.Pattern[str]  # a later sentence that allows a further answer


def judge(reply: str, truth: str, options: Sequence[str], tolerance: float = 0) -> bool | None:
    """Whether the reply is right, or None if it is unclear. `truth` is a letter or a number."""
    if truth in LETTERS:
        choice = read_choice(reply, options)
        return None if choice is None else LETTERS[choice] == truth
    number = read_number(reply)
    return None if number is None else abs(number - float(truth)) <= tolerance


def after_thinking(reply: str) -> str:
    """`reply` without its reasoning; or "" if it was cut off, or its reasoning never ended."""
    if isinstance(reply, TruncatedReply):
        return ""
    return remove_reasoning_sections(remove_thinking_phase(reply))


def read_number(reply: str) -> float | None:
    """The number that `reply` gives as its answer, or None if that is unclear."""
    return _read_answer(reply, _NUMBER_GRAMMAR)


def read_choice(reply: str, options: Sequence[str]) -> int | None:
    """The index of the option that `reply` names, by its letter or by its text in `options`."""
    if isinstance(reply, TruncatedReply):
        return None
    is_index = re.fullmatch(r"\d(?:[.,]0+)?", bare := reply.strip())
    if is_index and not any(option[-1:].isdigit() for option in options):
        return int(bare[0]) if int(bare[0]) < len(options) else None
    choice = _read_answer(reply, _build_choice_grammar(tuple(options)))
    return None if choice is None else int(choice)


def _build_grammar(
    parse_prefix: Callable[[str], tuple[float | None, str]], mention: str, name: str
) -> _Grammar:
    """`mention` and `name` are the patterns of the fields with those names."""
    name = rf"(?<![a-z\d]){name}"
    end = r"(?: too| also| as well)?(?=[.;!?)\]]|$| if\b)"
    names = rf"{_CONNECTIVE}{name}(?:{_CONNECTIVE}{name}){{0,7}}"
    # On a later line, a name that more text follows is the label of a paragraph.
    listed = rf"(?![^\w\n]*\n){names}{end}|{names}[^\w]*\Z"
    conceded = (
        rf"\b(?:could|might|may|can)(?: also| equally| well)? be {name}{end}|可能是 ?{name}"
        rf"|\bif [^.\n]{{0,40}} then {name}{end}"
        rf"|{name}\)? ?(?:(?:is|seems|would be) (?:also|equally|just as)"
        r"|(?:could|might|may)(?: also)? be) (?:correct|right|possible|plausible|likely|valid)\b"
        rf"(?! (?:in|for|from|at)\b)|{name} also (?:fits|matches|works){end}"
    )
    return _Grammar(
        parse_prefix,
        re.compile(mention, re.M),
        re.compile(name, re.I),
        re.compile(listed, re.I | re.M),
        re.compile(conceded, re.I | re.M),
    )


def _parse_number_prefix(text: str) -> tuple[float | None, str]:
    match = _NUMBER.match(text)
    return (float(match[0]), text[match.end() :]) if match else (None, text)


_NUMBER_GRAMMAR = _build_grammar(_parse_number_prefix, r"\d", _NUMBER.pattern)


@lru_cache(maxsize=4096)
def _build_choice_grammar(options: tuple[str, ...]) -> _Grammar:
    letters = LETTERS[: len(options)]
    indices = {letter.lower(): index for index, letter in enumerate(letters)}
    for index, option in enumerate(map(str.lower, options)):
        indices |= dict.fromkeys(filter(None, [option, *re.findall(r"\d+\Z", option)]), index)
    names = "|".join(map(re.escape, sorted(indices, key=len, reverse=True)))
    noun, boundary = r"(?:(?:option|choice|letter) |选项 ?)?", r"(?!(?!选项)[\w/-]|[.,]\d|['’]\w)"
    name = rf"{noun}[(\['‘]?({names}){boundary}[)\]'’]?"
    first_name, second_name = re.compile(name, re.I), re.compile(rf"[ .:,–—-]{{0,3}}{name}", re.I)

    def parse_prefix(text: str) -> tuple[float | None, str]:
        if not (first := first_name.match(text)):
            return None, text
        index, end = indices.get(first[1].lower()), first.end()
        # In "C. Pose 5" both must name one option. In "C. A small block", the A is a word.
        second = second_name.match(text, end)
        if second and (len(second[1]) > 1 or _ENDED.match(text, second.end())):
            agrees = indices.get(second[1].lower()) == index
            if agrees or not re.match(r" [a-z]", text[second.end() :]):
                return (index if agrees else None), text[second.end() :]
        return index, ("." if text[end - 1] == ")" else "") + text[end:]

    mention = rf"(?a:\b(?:[{letters}]\b(?!(?<=^A) [a-z])|(?i:pose) \d))"
    return _build_grammar(parse_prefix, mention, rf"{noun}\(?(?:{names}){boundary}")


def _read_answer(reply: str, grammar: _Grammar) -> float | None:
    """The last marked answer; or else what all statements agree on; or else a bare answer."""
    text = _normalize_reply(reply)
    if marks := _find_assertions(_MARKED, text):
        return _read_marked_answer(text, marks, grammar)
    if statements := _find_assertions(_STATED, text):
        answer, *others = {_parse_answer(text, match.end(), grammar) for match in statements}
        start = statements[0].end()
        if others or _DOUBTED.search(text, start) or not _is_final(answer, text, start, grammar):
            return None
        return answer
    return _read_bare_answer(text, grammar)


def _find_assertions(lead_in: re.Pattern[str], text: str, start: int = 0) -> list[re.Match[str]]:
    """The matches of `lead_in` in `text`, from `start`, that are not part of a supposition."""
    return [
        match
        for match in lead_in.finditer(text, start)
        if not _SUPPOSED.search(_get_sentence_before(text, match.start()) + match[0])
    ]


def _get_sentence_before(text: str, end: int) -> str:
    """The part of the current sentence that precedes `end`, of at most `CONTEXT` characters."""
    context = text[max(end - CONTEXT, 0) : end]
    return context[max(map(context.rfind, ".!?\n")) + 1 :]


def _parse_answer(text: str, start: int, grammar: _Grammar) -> float | None:
    """The answer at `start`, if its clause ends there and no alternative follows it."""
    answer, rest = grammar.parse_prefix(text[start : start + CONTEXT])
    if not _ENDED.match(rest) or _HEDGED.match(rest):
        return None
    listed = grammar.listed.match(rest)
    return None if listed and _names_another(answer, listed[0], grammar) else answer


def _names_another(answer: float | None, text: str, grammar: _Grammar) -> bool:
    return any(grammar.parse_prefix(name)[0] != answer for name in grammar.name.findall(text))


def _is_final(answer: float | None, text: str, start: int, grammar: _Grammar) -> bool:
    """Whether the text from `start` neither retracts `answer` nor allows another one."""
    if _RETRACTED.search(text, start):
        return False
    if not text.endswith((".", "!")) and _DELIBERATING.search(text, start):
        return False  # it was cut off in reasoning whose opening delimiter is in the prompt
    concessions = grammar.conceded.finditer(text, start)
    return not any(_names_another(answer, match[0], grammar) for match in concessions)


def _read_marked_answer(text: str, marks: list[re.Match[str]], grammar: _Grammar) -> float | None:
    """The answer at the last of `marks`, unless it is one of a list or is contradicted later."""
    last = marks[-1]
    answer = _parse_answer(text, last.end(), grammar)
    if _ENDS_IN_ALTERNATIVE.search(_get_sentence_before(text, max(last.start() - 1, 0))):
        return None
    for index in reversed(range(len(marks) - 1)):
        between = text[marks[index].end() : marks[index + 1].start()]
        previous, rest = grammar.parse_prefix(between)
        if rest and not _ONLY_CONNECTIVES.fullmatch(rest):
            break
        if previous not in (None, answer):
            return None
    later = (match.end() for match in _find_assertions(_STATED, text, last.end()))
    if any(_parse_answer(text, start, grammar) not in (None, answer) for start in later):
        return None
    return answer if _is_final(answer, text, last.end(), grammar) else None


def _read_bare_answer(text: str, grammar: _Grammar) -> float | None:
    """An answer that is alone on the last line, or that starts the reply."""
    lines = text.split("\n")
    parsed = [grammar.parse_prefix(line) for line in lines]
    alone = [index for index, (_, rest) in enumerate(parsed) if not rest.strip(".!:")]
    if alone == [len(lines) - 1]:
        is_heading = len(lines) > 1 and _is_last_line_heading(lines, grammar)
        return None if is_heading else _parse_answer(lines[-1], 0, grammar)
    rest = grammar.parse_prefix(text)[1].lstrip(".: ")
    is_first_line = alone == [0] and all(answer is None for answer, _ in parsed[1:])
    is_only_mention = not grammar.mention.search(rest)
    if not (is_first_line or (is_only_mention and not alone)):
        return None
    if is_only_mention and _OPTION_NOUN.match(text):  # a heading, which its paragraph may rule out
        rest = rest.lstrip("\n")
    if _DOUBTED.search(text) or _DENIED.search(rest):
        return None
    answer = _parse_answer(text, 0, grammar)
    return answer if _is_final(answer, text, 0, grammar) else None


def _is_last_line_heading(lines: list[str], grammar: _Grammar) -> bool:
    """Whether the last of `lines`, which names one answer, starts an item that was cut off."""
    *body, last = lines
    if last.endswith(":") or _ANNOUNCES_LIST.search(body[-1][-CONTEXT:]):
        return True
    if _ENDS_IN_ALTERNATIVE.search(body[-1][-CONTEXT:]):
        return True
    if _LIST_MARKER.fullmatch(f"{last} ") and any(map(_LIST_MARKER.match, body)):
        return True
    labels = []
    for line in (_LIST_MARKER.sub("", line) for line in body):
        label, rest = grammar.parse_prefix(line)
        if label is not None and (_OPTION_NOUN.match(line) or _AFTER_LABEL.match(rest)):
            labels.append(label)
    if not labels:
        return False
    answer = grammar.parse_prefix(last)[0]
    return labels[-1] + 1 == answer or bool(_OPTION_NOUN.match(last) and answer not in labels)


def _normalize_reply(reply: str) -> str:
    """What follows any reasoning, as plain lines. A JSON object is reduced to its answer."""
    text = after_thinking(reply)
    if (decoded := decode_entities(text)) != text:  # which may uncover a delimiter
        text = after_thinking(decoded)
    with suppress(ValueError, RecursionError):
        end = text.rindex("}") + 1
        record = json.loads(text[text.index("{") : end])
        keys = {key.lower().replace("final_", ""): key for key in record}
        if "answer" in keys:
            return _normalize_reply(f"answer: {record[keys['answer']]}\n{text[end:]}")
    return strip_markup(text)
