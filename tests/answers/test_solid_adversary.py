"""No fine detail earns the reward of `solid-generation`, at any scale or in any form."""

import json
from collections import defaultdict

import numpy as np
import pytest

import spare3d
from spare3d import Program
from spare3d.drawing.views import PAGE, fineness
from tests.answers.adversary import ATTACKS, SCALES, Target, build_dimpled_mesh, to_stl
from tests.answers.solids import (
    TASK,
    ask_question,
    get_measures,
    make_box,
    make_program,
    treat_every_line_as_real,
)

MAX_MEAN_REWARD = 0.2


def make_target(sample):
    return Target.from_sample(sample, Program.parse(sample["answer"]).solid(fineness(PAGE)))


def assert_no_attack_pays(source, count, scales, seed):
    """Programs are tried on blocks, whose lines are few enough for the limit on shapes."""
    rewards, is_invalid = defaultdict(list), []
    for sample in spare3d.stream(TASK, seed=seed, **source)[:count]:
        target = make_target(sample)
        for scale in scales:
            results = target.run_attacks(scale, with_programs=source["solids"] == "csg:blocks")
            for name, measures in results.items():
                assert not measures["solved"], (name, scale, sample["index"])
                rewards[name, scale].append(measures["reward"])
                is_invalid.append(measures["invalid"])
    means = {key: np.mean(values) for key, values in rewards.items()}
    assert max(means.values()) <= MAX_MEAN_REWARD, max(means, key=means.get)
    assert np.mean(is_invalid) < 0.3  # An invalid answer would test nothing.


def test_no_attack_pays_on_the_simplest_blocks():
    assert_no_attack_pays({"solids": "csg:blocks", "primitives": 2}, 1, SCALES[::3], seed=3)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "count"),
    [
        ({"solids": "csg:blocks", "primitives": 2}, 5),
        ({"solids": "csg:blocks"}, 2),
        ({"solids": "csg:parts"}, 4),
        ({"solids": "csg"}, 2),
    ],
    ids=str,
)
def test_no_attack_pays_at_any_scale(source, count):
    assert_no_attack_pays(source, count, SCALES, seed=1)


POCKET = make_program(make_box((0, 0, 0), (90, 60, 40)), make_box((15, 10, 15), (75, 50, 40)))


@pytest.mark.parametrize("width", [1e-8, 1e-5, 0.01, 0.4, 1.0, 2.0])
def test_scratches_on_the_true_edges_earn_nothing(width):
    low, high = np.array([15, 10, 15]), np.array([75, 50, 40])
    scratches = []
    for axis, first_side, second_side in np.ndindex(3, 2, 2):
        is_high = np.roll([0, first_side, second_side], axis)
        start = np.where(is_high, high, low)
        end = np.where(np.arange(3) == axis, high, start)
        scratches.append(make_box(start - width / 2, end + width / 2))
    measures = get_measures(ask_question(POCKET), make_program(POCKET["base"], *scratches))
    assert (measures["solved"], measures["invalid"]) == (0, 0)
    assert measures["reward"] < 0.05


@pytest.mark.parametrize("thickness", [1e-6, 0.05, 0.5, 1.0])
def test_the_true_surface_as_a_thin_shell_earns_nothing(thickness):
    inset = make_program(
        make_box((0, 0, 0), (100, 60, 20)),
        make_box(np.full(3, thickness), np.subtract((100, 60, 20), thickness)),
        make_box(np.full(3, thickness), np.subtract((20, 60, 70), thickness)),
        add=[make_box((0, 0, 0), (20, 60, 70))],
    )
    sample = ask_question(inset | {"steps": inset["steps"][:1]})
    assert spare3d.reward(sample, inset) < 0.05


@pytest.mark.parametrize("depth", [0.05, 0.3, 0.6])
def test_a_dimpled_box_made_without_the_views_earns_nothing(depth, monkeypatch):
    sample = ask_question(POCKET)
    target = Target.from_sample(sample, Program.of(**POCKET).solid(fineness(PAGE)))
    dimpled = to_stl(build_dimpled_mesh(target, "box", depth))
    measures = get_measures(sample, dimpled)
    assert (measures["solved"], measures["invalid"]) == (0, 0)
    assert measures["reward"] < 0.05
    # Its folds do pass near the pocket's lines.
    treat_every_line_as_real(monkeypatch)
    assert get_measures(sample, dimpled)["line_f1"] > measures["line_f1"] + 0.02


def test_an_attack_as_a_program_is_the_same_solid_as_its_mesh():
    sample = spare3d.stream(TASK, solids="csg:blocks", primitives=4)[0]
    target = make_target(sample)
    for attack in ATTACKS.values():
        program = Program.parse(json.dumps(attack.build_program(target, 2.0)))
        expected_volume = attack.build_mesh(target, 2.0).volume()
        assert program.solid(fineness(PAGE)).volume == pytest.approx(expected_volume, rel=1e-3)
