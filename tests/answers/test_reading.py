"""The replies here are model-written and model-labelled."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spare3d.answers.reading import LETTERS, read_choice, read_number

DRAWINGS = [f"Drawing {letter}" for letter in "ABCD"]
POSES = ["Pose 1", "Pose 2", "Pose 5", "Pose 6"]

MEANS_C = [
    "C", "c", " (c) ", "C.", "**C**", "[C]", "'C'", "Option C", "Answer: C", "answer: c",
    "ANSWER: C", "The answer is (C).", "Final answer:\n\n**C**", r"So $\boxed{\text{C}}$",
    "<think>A? B?</think><answer>C</answer>", "<answer>\nC\n</answer>", "## Answer\nC",
    "A has no hole, and B is too tall.\nC", "The answer is C, not B.", "I choose C.", "I think C",
    "Answer: C, since the hole is missing in D.", "Answer: C. It cannot be A.",
    "Option C is correct.", "Option C is correct, as the slot shows.",
    "The answer is C because it has a slot.", "The slot is at the back, so it must be C.",
    "C) the one with the slot", "C. A small block with a slot", "Answer: C<|im_end|>",
    "The answer is C, and D is mirrored.", "Answer: C\nThe number of holes is 2",
    "**C**\n\nThe hole is missing in drawing A.", "\x1b[32mAnswer: C\x1b[0m", "<b>C</b>&nbsp;",
    "Answer: C\nThe closest distractor is B", "Answer: C\n\nThe runner-up would be A.",
    "**Answer:** C\n\nExplanation: choice A has no hole, and B actually lacks the slot.",
    '{"answer": "C"}', '{"answer":"C","reasoning":"Choice A has no hole."}',
    '```json\n{"reasoning": "Answer: A is tempting.", "final_answer": "C"}\n```',
    '{"answer": "C", "confidence": 3}', "{'answer': 'C', 'confidence': 3}",
    '{"reasoning": "A is mirrored", "answer": "C"',
    "Answer: A\nWait, that lacks the hole.\nAnswer: C",
    "A: no hole.\nB: mirrored.\nC: fits.\nD: extra notch.\n\nAnswer: C",
    "Answer: C\n\n" + "A is wrong because of the slot. " * 400,
    "Based on the three views, the correct answer is C.", "Answer: C.\nWrong answer: A",
    "Answer: C\nIf the hole were blind, the answer: B", "Answer: (C) A block with a slot",
    "Answer: C - the slot is at the back", "Answer: C (the slot is at the back)", "Answer:C",
    "I first thought of A. Answer: C", "Answer: C\n\nNo other option has the hole.",
    "Let me look at the front view first, then the top.\n\n**Final Answer: C**",
    "Answer: C\nConfidence: high", "The final answer is $\\boxed{C}$.", "Answer: C\r\n",
    "Answer: [C]", "Answer - C", "- **Answer**: C", "Answer: Option C", "答案是\nAnswer：C",
    # Emoji and other symbols
    "✅ Answer: C", "👉 **Answer: C**", "The rib is hidden ✔️ Answer: C", "Answer: C ✅",
    "Answer: ✅ C", "## 🎯 Final Answer\n**C**", "### ✅ Final Answer:\n> **C** 🎉", "→ Answer: C",
    "=> Answer: C", "• Answer: C", "🧑‍🔬✨ Answer: C", "✅ The answer is C.", "The answer is 👉 C",
    "A ❌\nB ❌\nC ✅\nD ❌\n\n✅ Answer: C", "Answer → C", "∴ Answer: C", "3) Answer: C",
    "4️⃣ Answer: C", "(Answer: C)", "[Answer]: C", "Answer — C", "+ Answer: C", "✅ C",
    # LaTeX
    r"Answer: \(C\)", r"Answer: \( C \).", r"The answer is \( \mathbf{C} \).", r"\(\boxed{C}\)",
    "The answer is:\n\\[\n\\boxed{C}\n\\]", r"\[ \boxed{\textbf{(C)}} \]", r"$$\boxed{\,C\,}$$",
    r"\boxed{\text{Answer: C}}", r"\boxed{\text{Option C}}", r"\( \displaystyle \boxed{\bf C} \)",
    r"\fbox{C}", r"\boxed{ C }.", r"If we look from above we get \boxed{C}",
    "The answer is <|begin_of_box|>C<|end_of_box|>.", "<p>Done</p><p>Answer: C</p>",
    # Full-width characters and Chinese punctuation
    "Answer: Ｃ", "Ａｎｓｗｅｒ：Ｃ", "Answer：（Ｃ）", "Answer: C。", "Ｃ", "C。",
    "Answer:\u3000C",
    "Answer: C！", "Answer: 𝐂", "Answer: Ⓒ", "Answer: 「C」", "Answer: 【C】", "答案：C",
    "【答案】C",
    "孔在后面。Answer: C。", "槽在左侧，所以答案是C。", "因此，正确答案为：选项C",
    "答案：C，因为孔在后面。",
    "Answer:\u00a0C", "Answer: C<｜end▁of▁sentence｜>", "Answer: C<end_of_turn>",
    # Words that only resemble a supposition
    "In first-angle projection the top view is below, so the answer is C.",
    "Looking at first-angle views, the answer is C.", "First, the answer is C.",
    "The first view has a slot, so the answer is C.", "The initial block is cut, so it must be C.",
    "In the first image the hole is hidden; Answer: C", "Only C could give it, so the answer is C.",
    "At first glance A fits, but it lacks the hole, so the answer is C.",
    "Check whether it is hidden or not\nAnswer: C", "Step 5: Final Answer: C",
    # A last line that is an answer, and not a heading
    "A: no hole.\nB: mirrored.\nC: fits.\nD: extra notch.\n\n**C**",
    "The hole is low.\n**Option C**",
    "Option A: no hole.\nOption B: mirrored.\nOption C: fits.\n\n**Option C**",
    # Other options, which are named but not offered
    "Answer: C\nThe hole is missing in A or B.", "Answer: C\nB also matches the front view only.",
    "Answer: C\nA, B and D lack the hole.", "Answer: C\n1. The hole is low.\n2. So is the slot.",
    "Answer: C\n**Option A**\nNo hole.", "Answer: C\nA. No hole.\nB) Mirrored.",
    "Answer: C\nA and B lack the hole.", "Answer: C\nLet me know if you need more",
    "Answer: C\nLet me verify: the slot matches.", "Answer: C\nAnswer: C", "Answer: C\n\nC",
]  # fmt: skip
UNCLEAR = [
    "", "E", "9", "AB", "A or B", "A, B, C, D", "A B C D", "The answer is A or B.", "Answer: A/B",
    "Answer: A, B", "Answer: A and C", "Answer: B (or maybe C)", "Answer: A, B, C, D", "Answer: B?",
    "Answer: A. Or C.", "Answer: A\nAnswer: B\nAnswer: C\nAnswer: D", "Answer: not A", "Answer: E",
    "It is not A.", "I cannot tell between C and D", "A cylinder is cut from it.", "It is 3-D",
    "The answer is a cylinder", "Answer: A cylinder with two flats", "It is drawn in 3D",
    "The number of holes is 2", "I don't know.", "We can rule out D.", "Answer: 12", "Answer: 2.5",
    "<think>The answer is A.</think>I give up", "A or B is correct", "Is it B?", "Answer: X",
    "<think>The top view settles it.\nAnswer: C", "<think>" + "Hmm. " * 2000 + "\nAnswer: C",
    "A. Pose 1\nB. Pose 2\nC. Pose 5\nD. Pose 6", "A. Drawing A\nB. Drawing B\nC. Drawing C",
    "A\nB\nC\nD", 'End your reply with a line "Answer: X", where X is A, B, C or D.',
    "Answer: A. Wait, the hole is hidden, so it's C.", "Answer: A\n\nActually, C fits better.",
    "The answer is A. However, C matches the top view better.", "Answer: A\nCorrection: B",
    "If the hole is blind, the answer is A.", "I don't think the answer is A.",
    "Answer: A is wrong",
    "The answer is A. The answer is B.", "Choice A: lacks the hole.", "A: no hole.", "Answer:",
    '{"answer": null, "reasoning": "Answer: A or B"}', '{"answer": ["A", "B"]}',
    "Option A is incorrect.",
    "Which can be ruled out?\nD", "Answer: A\nAnswer: I cannot tell",
    "A. The hole is missing here.",
    "Answer: A\n\nNo, that is mirrored. It has to be D.", "Answer: A B", "Answer: either A or B",
    # Hedges
    "✅ Answer: A or B", "Answer: A ✅ B ✅", "Answer: A → B", "Answer: Ａ／Ｂ", "Answer: A、B",
    "Answer: A，B。", "答案：A或B", "答案是A，或者B。", "答案：A，也可能是B",
    r"Answer: \(A\) or \(B\)",
    r"\boxed{A} or \boxed{B}", r"\boxed{A}, \boxed{B}", r"\boxed{A} and \boxed{B}",
    r"A or \boxed{B}",
    r"\boxed{A}, not \boxed{B}", r"\boxed{A} if it is blind, otherwise \boxed{B}", r"\boxed{A, B}",
    "<answer>A</answer><answer>B</answer>", "Answer: A\nor\nAnswer: B", "Answer: A, and B",
    "Answer: A; B", "Answer: A\nB", "Answer: A, also B", "Answer: A as well as B", "A or\nB",
    "Answer: A (B is also possible)", "Answer: A. It could also be B.", "Answer: A, probably B",
    "Answer: A. B also fits.", "Answer: A. Option B is equally likely.",
    "Answer: A. Alternatively, B",
    "Answer: Option A\nAnswer: Option B", "Answer: A\nAnswer: B\nAnswer: B", '{"answer": "A"} or B',
    "Answer: A - possibly B", "Answer: A ❓", "Answer: A ❌", "❌ Answer: A", "Answer: A (and B)",
    "Answer: A. If that is wrong, then B.", r"$\boxed{A}$, not $\boxed{B}$",
    # Suppositions and retractions
    "At first, the answer is A.", "My first guess, the answer is A", "Initially, I think A",
    "如果是通孔，答案是A。", "答案：A\n等等，孔在后面。", "Answer: A\n⚠️ Wait, the hole is hidden.",
    "Answer: B\nThe right view has a step.\nThe answer is A.",
    "If it is blind (answer: A) we stop.",
    # Replies that were cut off
    "**Option A**: the slot is too deep.\n\n**Option B**", "Option A has no hole.\nOption B",
    "### Option A\nNo hole.\n### Option B", "I will go through the options.\n\n**Option A**",
    "Let's check each one.\n**A**", "## Options\n**A.**", "A: no hole.\nB: mirrored.\nC",
    "- **A**: no hole.\n- **B**: mirrored.\n**C**:", "The hole is low.\n**Option B:**",
    "**Option D**: no boss.\n**Option B**", "1. **Option A** - no hole\n**Option B**",
    "A. Pose 1\nB. Pose 2\nC. Pose 5\nD. Pose 6\nOption A: no hole.\nOption B",
    "3. The slot is low.\n4. The hole is blind.\n5.", "**Option A**\nThe slot is too deep",
    "From the front view:\nAnswer: B\nNext I compare the hidden", "A is mirrored.\nB",
    "So the answer is B. Let me check the top view again, the slot",
    "Answer: &#" + "9" * 5000 + ";",
]  # fmt: skip


@pytest.mark.parametrize("options", [DRAWINGS, POSES])
def test_a_plain_choice_is_read(options):
    assert {reply[:80]: got for reply in MEANS_C if (got := read_choice(reply, options)) != 2} == {}


@pytest.mark.parametrize("options", [DRAWINGS, POSES])
def test_no_choice_is_guessed(options):
    read = {reply[:80]: read_choice(reply, options) for reply in UNCLEAR}
    assert {reply: got for reply, got in read.items() if got is not None} == {}


@pytest.mark.parametrize(
    ("reply", "place"),
    [
        ("Answer: 2", 1),
        ("2", 1),
        ("Answer: Pose 5", 2),
        ("pose 6", 3),
        ("Answer: Pose 2 (B)", 1),
        ("Answer: C. Pose 5", 2),
        ("Answer: C (pose 5)", 2),
        ('{"answer": 5}', 2),
        ("Answer: C (Pose 2)", None),
        ("Answer: 3", None),
        ("Answer: Pose 1 or Pose 2", None),
        ("Answer: Pose 1 or 2", None),
    ],
)
def test_an_options_own_text_names_it(reply, place):
    assert read_choice(reply, POSES) == place


def test_a_number_names_no_drawing_unless_it_stands_alone():
    replies = "Answer: 2", "Answer: Pose 2", "2", "Answer: Drawing C", "Answer: C. Drawing C"
    assert [read_choice(reply, DRAWINGS) for reply in replies] == [None, None, 2, 2, 2]


def test_there_are_as_many_letters_as_options():
    assert [read_choice("Answer: F", [""] * count) for count in (4, 6)] == [None, 5]


@pytest.mark.parametrize(
    ("reply", "number"),
    [
        ("42", 42),
        ("The top is 61 px wide.\nAnswer: -3.5", -3.5),
        ('{"answer": 7, "confidence": 3}', 7),
        (r"So \boxed{12}.", 12),
        ("✅ Answer: \\( １２．５ \\)。", 12.5),
        ("Answer: −3", -3),
        ("Answer: 10²", None),
        ("Answer: 12; 13", None),
        ("Answer: 12, and 13", None),
        ("1. The top has a hole.\n2.", None),
        ("Answer: 12 or 13", None),
        ("Answer: 12, 13", None),
        ("Answer: 1,200", None),
        ("Answer: 3/4", None),
        ("Answer: 12 - 14", None),
        ("It has 3 holes", None),
    ],
)
def test_a_number_is_read_as_strictly(reply, number):
    assert read_number(reply) == number


@given(st.text(), st.integers(0, 3))
def test_the_asked_for_last_line_settles_it_whatever_came_before(reasoning, choice):
    assert read_choice(reasoning, POSES) in (None, 0, 1, 2, 3)
    assert read_choice(f"{reasoning}\nAnswer: {LETTERS[choice]}", POSES) == choice


DECORATIONS = st.sampled_from(
    ["{}", "**{}**", r"\( {} \)", r"$\text{{{}}}$", "({})", "（{}）", "`{}`", "Option {}", "✅ {}"]
)
LEAD_INS = st.sampled_from(["Answer: ", "🎯 Final answer：", "So the answer is ", "答案："])
ENDINGS = st.sampled_from(["", ".", "。", " 🎉", "\n"])


@given(LEAD_INS, DECORATIONS, ENDINGS, st.integers(0, 3))
@settings(max_examples=300)
def test_formatting_does_not_change_the_choice(lead_in, decoration, ending, index):
    assert read_choice(lead_in + decoration.format(LETTERS[index]) + ending, POSES) == index


@given(
    LEAD_INS,
    DECORATIONS,
    ENDINGS,
    st.permutations("ABCD"),
    st.sampled_from(
        [" or ", ", ", " and ", "/", "; ", "\n", "、", "或", ", or maybe ", " & ", " "]
    ),
    st.booleans(),
)
@settings(max_examples=600)
def test_two_options_are_never_read(lead_in, decoration, ending, letters, joiner, repeats_lead_in):
    first, second = (decoration.format(letter) for letter in letters[:2])
    reply = lead_in + first + joiner + (lead_in if repeats_lead_in else "") + second + ending
    assert read_choice(reply, POSES) is None


@pytest.mark.parametrize("heading", ["**Option {}**\n", "### Drawing {}\n", "**{}**: ", "{}. "])
def test_no_prefix_of_a_review_of_the_options_is_read(heading):
    items = "".join(f"{heading.format(letter)}Compared with the top view.\n\n" for letter in "ABCD")
    review = f"I will go through the options.\n\n{items}"
    prefixes = (review[:end] for end in range(len(review)))
    assert [prefix for prefix in prefixes if read_choice(prefix, DRAWINGS) is not None] == []


def test_the_shared_sample_of_hard_replies_is_never_misread():
    path = Path(__file__).parents[3] / "shared/faults/replies.jsonl"
    if not path.exists():
        pytest.skip("the sample of replies is not at ../shared/faults")
    for case in map(json.loads, path.read_text("utf-8").splitlines()):
        for options in (DRAWINGS, POSES):
            place = read_choice(case["reply"], options)
            allowed = {case["choice"]} | (set() if case["must_be_read"] else {None})
            assert (None if place is None else LETTERS[place]) in allowed, case["reply"]
