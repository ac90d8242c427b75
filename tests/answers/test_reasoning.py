"""Reasoning is never graded. The replies here are model-written and model-labelled."""

import pytest

from spare3d.answers.delimiters import restore_delimiters
from spare3d.answers.reading import after_thinking, read_choice

OPTIONS = [f"Drawing {letter}" for letter in "ABCD"]
DRAFT = "From the top view:\nAnswer: B\nThe right view has a step."
DELIMITERS = [
    ("<think>", "</think>"),
    ("<Thinking>", "</Thinking>"),
    ('<think signature="x">', "</think>"),
    ("<thought>", "</thought>"),
    ("<seed:think>", "</seed:think>"),
    ("<longcat_think>", "</longcat_think>"),
    ("&lt;think&gt;", "&lt;/think&gt;"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<|begin_of_thought|>", "<|end_of_thought|><|begin_of_solution|>"),
    ("<|START_THINKING|>", "<|END_THINKING|><|START_RESPONSE|>"),
    ("<|inner_prefix|>", "<|inner_suffix|>"),
    ("<|channel>thought\n", "<channel|>"),
    ("<unused94>thought\n", "<unused95>"),
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
    ("analysis", "assistantfinal"),
    ("<reasoning>", "</reasoning>"),
    ("<REASONING>", "</REASONING>"),
    ("<analysis>", "</analysis>"),
    ("<scratchpad>", "</scratchpad>"),
]


@pytest.mark.parametrize(("opening", "closing"), DELIMITERS)
def test_only_the_text_after_the_reasoning_is_read(opening, closing):
    for start in (opening, ""):  # the chat template may have opened it
        assert read_choice(f"{start}{DRAFT}{closing}The answer is C.", OPTIONS) == 2
        assert read_choice(f"{start}{DRAFT}{closing}C", OPTIONS) == 2
        assert read_choice(f"{start}{DRAFT}{closing}", OPTIONS) is None
    assert read_choice(f"{opening}{DRAFT}", OPTIONS) is None


@pytest.mark.parametrize(
    "reply",
    [
        f"Here is my thought process:\n{DRAFT}\nHere is my response:\nC",
        f"{DRAFT}\n[BEGIN FINAL RESPONSE]\nC\n[END FINAL RESPONSE]",
        f"Thinking...\n{DRAFT}\n...done thinking.\nC",
        "Here is my thought process:\nThe rib is low.\nAnswer: C",
        f"<answer>C</answer><reasoning>{DRAFT}</reasoning>",
        f"<reasoning><analysis>A</analysis>{DRAFT}</reasoning>C",
        f"<think>Hm</think><think>{DRAFT}</think>C",
        "Analysis\nThe rib is low.\nAnswer: C",
    ],
)
def test_the_answer_outside_the_reasoning_is_read(reply):
    assert read_choice(reply, OPTIONS) == 2


def test_a_closed_section_does_not_end_the_thinking_around_it():
    assert after_thinking(f"<think><reflection>Hm</reflection>{DRAFT}") == ""


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("assistant\n<think>\n", None),
        ("[/INST][THINK]", None),
        ("assistant\n<think>\n\n</think>\n\n", 1),
        ("Reason inside <think> tags.\nassistant\n", 1),
    ],
)
def test_a_delimiter_that_ends_the_prompt_must_be_closed(prompt, expected):
    assert read_choice(restore_delimiters(DRAFT, DRAFT, prompt), OPTIONS) == expected
