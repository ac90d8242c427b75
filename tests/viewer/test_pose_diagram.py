import re
from xml.etree import ElementTree

import numpy as np
import pytest

from spare3d.drawing.views import POSES
from spare3d.outputs.figures.poses import poses_figure

CAPTIONS = {2: "from above, front right", 5: "from below, front left", 8: "from below, back left"}


def parse_diagram(pose):
    return ElementTree.fromstring(f"<g>{poses_figure([pose]).markup}</g>")


def parse_points(path):
    return np.array(re.findall(r"[ML]([\d.]+) ([\d.]+)", path.get("d")), float)


@pytest.mark.parametrize("pose", CAPTIONS)
def test_a_marked_pose_is_named_in_words(pose):
    assert CAPTIONS[pose] in [label.text for label in parse_diagram(pose).iter("text")]


@pytest.mark.parametrize("pose", POSES)
def test_an_arrow_is_visible_between_its_corner_and_the_block(pose):
    diagram = parse_diagram(pose)
    (arrow,) = diagram.findall("path[@transform]")
    x, y, degrees = map(float, re.findall(r"-?[\d.]+", arrow.get("transform")))
    length = float(re.search(r"L([\d.]+) 0", arrow.get("d"))[1])
    tip = np.array([x, y]) + length * np.array([np.cos(a := np.radians(degrees)), np.sin(a)])
    assert length > 8 + max(float(badge.get("r")) for badge in diagram.iter("circle"))
    for face in map(parse_points, diagram.findall("path[@stroke]")):
        edges, offsets = np.roll(face, -1, axis=0) - face, tip - face
        sides = np.sign(edges[:, 0] * offsets[:, 1] - edges[:, 1] * offsets[:, 0])
        assert len(set(sides)) > 1, "the tip is inside a face of the block"
