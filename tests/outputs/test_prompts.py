import re

import numpy as np
import pytest

import spare3d
from spare3d.drawing.views import POSES, VIEWS, camera
from spare3d.outputs.figures.composite import composite
from spare3d.outputs.prompts import IMAGE, Manner, _described, prompt_of
from spare3d.tasks import TASKS

CHOICES = [task for task in list(TASKS)[:5] if TASKS[task].statement.answer.kind == "choice"]
SIDES = {"front": (0, -1, 0), "back": (0, 1, 0), "left": (-1, 0, 0), "right": (1, 0, 0)}


def test_the_standard_pose_in_words():
    assert _described(2) == (
        "Pose 2 is above the front right corner. It shows the object's top, with its front side on"
        " the left of the drawing and its right side on the right."
    )


@pytest.mark.parametrize("pose", POSES)
def test_each_side_is_where_the_prompt_says(pose):
    view, text = VIEWS[str(pose)], _described(pose)
    facing = {name: side for name, side in SIDES.items() if view.axes[2] @ side > 0}
    for name, side in facing.items():
        x, _ = camera(view, 200) @ [*side, 1]
        assert f"its {name} side on the {'left' if x < 100 else 'right'}" in text
    assert len(facing) == 2
    assert ("above" in text) == (pose <= 4)


@pytest.mark.parametrize("task", CHOICES)
def test_the_right_letter_follows_the_right_option_through_the_rotations(release, task):
    question = release.questions(task)[0]
    prompts = [prompt_of(question, Manner(), rotation) for rotation in range(4)]
    assert sorted(prompt.answer for prompt in prompts) == list("ABCD")
    assert prompts[0].answer == "ABCD"[question.answer]
    for prompt in prompts:
        if question.poses:
            assert f"\n{prompt.answer}. Pose {question.poses[question.answer]}\n" in prompt.text
        else:
            names = {each.label: each.name for each in prompt.drawings}
            assert names[f"drawing {prompt.answer}"] == f"option_{question.answer}"


def test_the_text_is_the_same_whatever_the_answer(release):
    for task in CHOICES:
        questions = release.questions(task)
        texts = {prompt_of(question, Manner()).text for question in questions}
        assert len(texts) == len({question.pose for question in questions})


@pytest.mark.parametrize("task", CHOICES)
def test_the_blind_form_has_none_of_the_three_views(release, task):
    prompt = prompt_of(release.questions(task)[0], Manner(blind=True))
    assert [each.name for each in prompt.drawings] == list(TASKS[task].statement.drawings[3:])
    assert prompt.text.count(IMAGE) == len(prompt.drawings)


@pytest.mark.parametrize(("style", "size"), [("paper", 200), ("drafting", 448)])
@pytest.mark.parametrize("task", CHOICES)
def test_a_composite_holds_each_drawing_whole_under_a_label(release, task, style, size):
    question = release.questions(task)[0].styled(style, size)
    shown = prompt_of(question, Manner()).drawings
    sheet = composite(question, shown).astype(int)
    assert sheet.shape[:2] == (2 * size, (4 if question.statement.options else 2) * size)
    for each in shown:
        top, left = np.multiply(each.place, size)
        added = (question.pixels(each.name) - sheet[top:, left:][:size, :size])[2:-2, 2:-2]
        assert added.min() >= -1 and added[: size // 11, : size // 2].max() > 150
        assert np.abs(added[size // 11 :]).max() <= 1
    sample = spare3d.dataset(release, task, form="composite")[0]
    assert len(sample["images"]) == sample["prompt"].count(IMAGE) == 1


def test_a_prompt_describes_the_style_that_is_shown(release):
    paper, drafting = (
        spare3d.dataset(release, CHOICES[0], form="prompt", style=style)[0]["prompt"]
        for style in ("paper", "drafting")
    )
    assert "Red lines are hidden" in paper and "Dashed lines are hidden" in drafting
    assert not re.search(r"\b(red|black|blue)\b", drafting, re.I)
