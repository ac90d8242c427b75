"""The delimiters that models put around their reasoning. Exports carry a copy of this module."""

import re

_THINKING_TAG = r"(?:\w{1,10}[:_])?(?:think|thinking|thought)"
_ATTRIBUTES = r"(?: [^<>\n]{0,200})?"
# A model's own thinking phase: one row a family, as (opening pattern, closing pattern).
_THINKING_PAIRS = (
    (rf"<{_THINKING_TAG}{_ATTRIBUTES}>", rf"</{_THINKING_TAG} ?>"),  # Qwen, DeepSeek, Seed, EXAONE
    (r"\[think\]", r"\[/think\]"),  # Magistral
    (r"◁think▷", r"◁/think▷"),  # Kimi
    (r"<\|begin_of_thought\|>", r"<\|end_of_thought\|>|<\|begin_of_solution\|>"),  # OpenThoughts
    (r"<\|start_thinking\|>", r"<\|end_thinking\|>"),  # Command
    (r"<\|inner_prefix\|>", r"<\|inner_suffix\|>"),  # Apertus
    (r"<\|channel>thought|<unused94>", r"<channel\|>|<unused95>"),  # Gemma, MedGemma
    (r"<\|channel\|>analysis", r"<\|channel\|>final(?:[^\n]{0,40}?<\|message\|>)?"),  # gpt-oss
    (r"\A(?-i:analysis(?=[A-Z]))", r"assistantfinal"),  # gpt-oss, without its special tokens
)
# What opens these is also ordinary prose, so it cannot show that a reply is unfinished.
_CLOSING_ONLY = (
    r"Here is my response:",  # Granite
    r"\[begin final response\]",  # Apriel
    r"\.\.\.done thinking\.",  # Ollama's command line
    r"\[/(?:reasoning|thinking|thought)\]",
)
_OPENING = "|".join(opening for opening, _ in _THINKING_PAIRS)
_CLOSING = "|".join([*(closing for _, closing in _THINKING_PAIRS), *_CLOSING_ONLY])
_THINKING_DELIMITER = re.compile(f"(?P<opening>{_OPENING})|{_CLOSING}", re.I)
_TRAILING_OPENING = re.compile(rf"(?:{_OPENING})(?:<\|message\|>)?\s*\Z", re.I)
# Sections that a prompt asks for. Unlike a thinking phase, one may follow the answer.
_SECTION_TAG = re.compile(
    r"<(/?)(reasoning|reason|thoughts|analysis|reflection|scratchpad|rationale|inner_monologue)>",
    re.I,
)
PROMPT_SUFFIX_LENGTH = 64  # characters that can hold a delimiter which a chat template opened


def remove_thinking_phase(reply: str) -> str:
    """The text after the last thinking delimiter, or "" if that delimiter is an opening one."""
    delimiters = list(_THINKING_DELIMITER.finditer(reply))
    if not delimiters:
        return reply
    return "" if delimiters[-1]["opening"] else reply[delimiters[-1].end() :]


def remove_reasoning_sections(reply: str) -> str:
    """`reply` without sections such as `<reasoning>...</reasoning>`, or "" if one is not closed."""
    retained: list[str] = []
    open_name, start = None, 0
    for tag in _SECTION_TAG.finditer(reply):
        is_closing, name = bool(tag[1]), tag[2].lower()
        if open_name is None and is_closing:  # the prompt opened the section
            retained, start = [], tag.end()
        elif open_name is None:
            retained.append(reply[start : tag.start()])
            open_name = name
        elif is_closing and name == open_name:
            open_name, start = None, tag.end()
    return "" if open_name else "\n".join([*retained, reply[start:]])


def restore_delimiters(reply: str, raw_reply: str, prompt: str) -> str:
    """`reply` with the thinking delimiters that decoding lost.

    `raw_reply` is the same tokens decoded with their special tokens, which some delimiters are.
    `prompt` is the chat template's output, which may end in an opening delimiter.
    """
    opening = _TRAILING_OPENING.search(prompt[-PROMPT_SUFFIX_LENGTH:])
    restored = opening[0] + raw_reply if opening else raw_reply
    return restored if _THINKING_DELIMITER.search(restored) else reply
