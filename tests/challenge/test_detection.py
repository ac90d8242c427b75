import json
import struct
from zipfile import ZIP_BZIP2

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from spare3d import Spare3dError
from spare3d.challenge import archives, coco
from spare3d.challenge.scoring import rank_submissions, score_submission
from spare3d.challenge.table import ranking_table
from tests.challenge.forms import true_submission, zipped

SMALL = {"image_id": 7, "category_id": 1, "bbox": [0, 0, 10, 10]}
LARGE = {"image_id": 7, "category_id": 5, "bbox": [20, 20, 100, 100]}
TRUTH = {
    "images": [{"id": 7, "file_name": "a.png"}],
    "annotations": [SMALL | {"id": 0}, LARGE | {"id": 1}],  # COCO itself misses a match with id 0
    "categories": [
        {"id": 1, "name": "bore", "supercategory": "hole"},
        {"id": 5, "name": "slot", "supercategory": "hole"},
    ],
}
RIGHT = [SMALL | {"score": 0.9}, LARGE | {"score": 0.8}]


@pytest.fixture(scope="module")
def truth(tmp_path_factory):
    path = tmp_path_factory.mktemp("coco") / "truth.json"
    path.write_text(json.dumps(TRUTH))
    return path


def scored(truth, content, **more):
    return score_submission(truth, zipped(truth.with_name("team.zip"), {"r.json": content} | more))


def test_a_box_counts_at_the_thresholds_that_it_passes(truth):
    # IoU 0.72 passes 0.5, 0.55, 0.6, 0.65 and 0.7: five of the ten.
    result = scored(truth, [RIGHT[0] | {"bbox": [0, 0, 10, 7.2]}, RIGHT[1]])
    wanted = {"map": 0.75, "map_small": 0.5, "map_medium": None, "map_large": 1}
    assert result.items() >= wanted.items()
    assert result["grader_version"] == 1


def test_a_false_box_with_a_higher_score_halves_its_class(truth):
    stray = SMALL | {"bbox": [150, 150, 10, 10], "score": 1}
    assert scored(truth, [*RIGHT, stray])["map"] == 0.75
    assert scored(truth, [*RIGHT, stray | {"score": 0.1}])["map"] == 1


def test_a_sibling_class_is_right_at_the_coarse_level_only(truth):
    result = scored(truth, [RIGHT[0] | {"category_id": 5}, RIGHT[1] | {"category_id": 1}])
    assert (result["map"], result["coarse_map"]) == (0, 1)


def test_no_boxes_score_zero(truth):
    assert scored(truth, [])["map"] == 0


def test_a_submission_cannot_excuse_its_false_boxes(truth):
    stray = SMALL | {"bbox": [150, 150, 10, 10], "score": 1, "area": 1e12, "iscrowd": 1}
    assert scored(truth, [*RIGHT, stray])["map"] == 0.75


def test_every_usual_packing_gives_one_score(truth, tmp_path):
    text = json.dumps(RIGHT)
    (tmp_path / "bare.json").write_text(text)
    for name, files in {
        "whole": {"r.json": TRUTH | {"annotations": RIGHT}},
        "mac": {
            "team/": b"",
            "team/R.JSON": RIGHT,
            "__MACOSX/team/._R.JSON": b"\0",
            ".DS_Store": b"",
        },
        "bom": {"team\\r.json": text.encode("utf-8-sig"), "team\\._r.json": b"", "notes.txt": b""},
        "utf16": {"r.json": text.encode("utf-16")},
        "quoted": {"r.json": [each | {"image_id": "7"} for each in RIGHT]},
        "floats": {"r.json": [each | {"image_id": 7.0} for each in RIGHT]},
    }.items():
        zipped(tmp_path / f"{name}.zip", files)
    assert [(row["rank"], row["map"]) for row in rank_submissions(truth, tmp_path)] == [(1, 1)] * 7


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ([SMALL], r"annotations\.0\.score: field required"),
        ([RIGHT[0] | {"score": float("nan")}], "score: input should be a finite number"),
        ([RIGHT[0] | {"bbox": [0, 0, float("nan"), 1]}], r"bbox\.2: input should be a finite"),
        ([RIGHT[0] | {"bbox": [0, 0, 1]}], "bbox"),
        ([RIGHT[0] | {"bbox": [0, 0, -1, 1]}], "greater than or equal to 0"),
        ([RIGHT[0] | {"score": "high"}], "valid number"),
        ([RIGHT[0], RIGHT[0] | {"image_id": 8}], r"annotations\.1: unknown image_id 8"),
        ([RIGHT[0] | {"category_id": 2}], "unknown category_id 2"),
        ([RIGHT[0] | {"category_id": True}], "category_id"),
        ({"images": []}, "annotations: field required"),
        ({"annotations": RIGHT, "images": [{"id": 7, "file_name": "b.png"}]}, "image 7 is 'b.png'"),
        ({"annotations": RIGHT, "categories": [{"id": 1, "name": "slot"}]}, "category 1 is 'slot'"),
        (3, "neither"),
        (b"[{", "not valid JSON"),
        pytest.param(b"[" * 100_000, "not valid JSON", id="deep"),
    ],
)
def test_bad_content_is_named(truth, content, cause):
    with pytest.raises(Spare3dError, match=cause):
        scored(truth, content)


def test_bad_zips_are_named(truth, tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "MOST_MB", 1)
    monkeypatch.setattr(coco, "MOST_VALUES", 1000)
    vast = {"r.json": b"[]" + b" " * 2**21}
    liar = zipped(tmp_path / "liar.zip", vast)
    liar.write_bytes(liar.read_bytes().replace(struct.pack("<I", 2**21 + 2), struct.pack("<I", 2)))
    for path, cause in {
        zipped(tmp_path / "none.zip", {"r.txt": RIGHT}): "no JSON file",
        zipped(tmp_path / "two.zip", {"a.json": RIGHT, "b/a.json": RIGHT}): "several JSON files",
        zipped(tmp_path / "vast.zip", vast): "past the limit of 1 MB",
        zipped(tmp_path / "busy.zip", {"r.json": [[]] * 1000}): "limit of 1,000 JSON values",
        zipped(tmp_path / "bzip.zip", {"r.json": RIGHT}, ZIP_BZIP2): "other than deflate",
        liar: "not a sound zip",
    }.items():
        with pytest.raises(Spare3dError, match=cause):
            score_submission(truth, path)


@given(st.lists(st.tuples(st.integers(0, 10**6), st.integers(0, 255)), min_size=1, max_size=4))
def test_a_damaged_zip_is_refused_or_scores_as_before(truth, damage):
    path = zipped(truth.with_name("damaged.zip"), {"r.json": RIGHT})
    content = bytearray(path.read_bytes())
    for place, byte in damage:
        content[place % len(content)] = byte
    path.write_bytes(content)
    try:
        assert score_submission(truth, path)["map"] == 1
    except Spare3dError as error:
        assert "damaged.zip" in str(error)


def test_ties_share_a_rank_and_a_name_cannot_forge_a_row(truth, tmp_path):
    for name, results in {"a": RIGHT[:1], "b": RIGHT, "c": RIGHT, "d\n1 me\x1b": [SMALL]}.items():
        zipped(tmp_path / f"{name}.zip", {"r.json": results})
    (tmp_path / ".DS_Store").touch()
    rows = rank_submissions(truth, tmp_path)
    assert [(r["rank"], r["submission"][0]) for r in rows] == [
        (1, "b"),
        (1, "c"),
        (3, "a"),
        (None, "d"),
    ]
    assert ranking_table(rows).splitlines()[-1].startswith("d?1 me?.zip is refused")


@pytest.mark.slow
def test_odor_scores_as_coco_itself_scores_it(corpus, tmp_path):
    truth, rng = corpus / "odor/annotations_validation.json", np.random.default_rng(0)
    reference = COCO(truth)
    results = [
        {"image_id": each["image_id"], "category_id": each["category_id"]}
        | {
            "bbox": (each["bbox"] * rng.uniform(0.95, 1.05, 4)).tolist(),
            "score": rng.integers(9) / 9,
        }
        for each in reference.dataset["annotations"][::2]
    ]
    ours = score_submission(truth, zipped(tmp_path / "team.zip", {"r.json": results}))
    evaluation = COCOeval(reference, reference.loadRes(results), "bbox")
    evaluation.evaluate()
    evaluation.accumulate()
    evaluation.summarize()
    assert 0.05 < ours["map"] < 0.5
    assert list(ours.values())[:4] == pytest.approx(
        evaluation.stats[[0, 3, 4, 5]].tolist(), abs=1e-9
    )


@pytest.mark.slow
def test_odors_truth_scores_one_and_its_test_template_is_not_taken_for_it(corpus, tmp_path):
    truth = corpus / "odor/annotations_validation.json"
    assert set(score_submission(truth, true_submission(truth, tmp_path)).values()) == {1}
    with pytest.raises(Spare3dError, match="in the truth it is"):
        score_submission(truth, corpus / "odor/template_test.json")
