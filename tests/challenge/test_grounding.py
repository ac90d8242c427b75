import zlib

import h5py
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spare3d import Spare3dError
from spare3d.challenge.grounding import shares
from spare3d.challenge.scoring import score_submission
from tests.challenge.forms import h5, true_parts

# Two shapes. Each has part 0 in material 3 on one half of its points, and part 7 in 4 on the other.
TRUTH = {
    "shape_label": np.array([1, 2]),
    "points_part_labels": np.tile(np.repeat([0, 7], 1024), (2, 1)),
    "points_mat_labels": np.tile(np.repeat([3, 4], 1024), (2, 1)),
}


@pytest.fixture
def truth(tmp_path):
    return h5(tmp_path / "truth.hdf5", TRUTH)


@pytest.fixture
def answer():
    return true_parts(TRUTH)


def scored(truth, answer, **options):
    """accuracy, value, value_all, grounded_value and grounded_value_all."""
    metrics = score_submission(truth, h5(truth.with_name("a.h5"), answer, **options))
    assert metrics.pop("grader_version") == 1
    return list(metrics.values())


def test_the_class_is_scored_apart_from_the_pairs(truth, answer):
    answer["shape_preds"][0] = 9
    assert scored(truth, answer) == [0.5, 1, 1, 1, 1]


def test_a_wrong_material_loses_its_pair(truth, answer):
    answer["part_mat_pairs"][0, 1] = 7, 5
    assert scored(truth, answer) == [1, 0.75, 0.5, 0.75, 0.5]


@pytest.mark.parametrize(("kind", "none"), [(np.int16, -1), (np.uint8, 255)])
def test_half_an_overlap_is_enough_and_a_point_less_is_not(truth, answer, kind, none):
    grouping = answer["point_grouping"] = answer["point_grouping"].astype(kind)
    grouping[0, :512], grouping[1, :513] = none, none
    assert scored(truth, answer) == [1, 1, 1, 0.75, 0.5]


def test_a_group_with_no_points_does_not_count(truth, answer):
    answer["point_grouping"][:] = 0  # which overlaps part 0 at exactly a half
    assert scored(truth, answer) == [1, 0.5, 0, 0.5, 0]


@pytest.mark.parametrize("filler", [0, 255, 77])
def test_with_no_pairs_points_group_by_part_and_vote_on_the_material(truth, answer, filler):
    answer["part_mat_pairs"][:], answer["point_grouping"][:] = -1, filler
    answer["mat_labels"][0, :500], answer["mat_labels"][1, :600] = 9, 9
    assert scored(truth, answer) == [1, 0.75, 0.5, 0.75, 0.5]


def test_each_shape_may_give_pairs_or_not(truth, answer):
    answer["part_mat_pairs"][0], answer["point_grouping"][0], answer["part_labels"][1] = -1, 0, 5
    assert scored(truth, answer) == [1, 1, 1, 1, 1]


@given(st.integers(0, 2**32))
def test_shares_match_a_count_by_sets(seed):
    rng = np.random.default_rng(seed)
    parts, materials = rng.integers(2, size=(2, 8))
    pairs, grouping = rng.integers(-1, 2, (3, 2)), rng.integers(-1, 3, 8)
    true = {}
    for point, pair in enumerate(zip(parts, materials, strict=True)):
        true.setdefault(pair, set()).add(point)
    groups = [(tuple(pairs[g]), set(np.flatnonzero(grouping == g))) for g in set(grouping) - {-1}]
    named = {pair for pair, _ in groups if pair in true}
    met = {p for p, at in groups if p in true and 2 * len(at & true[p]) >= len(at | true[p])}
    assert shares(parts, materials, pairs, grouping) == (
        len(named) / len(true),
        len(met) / len(true),
    )


@pytest.mark.parametrize(
    "options",
    [
        {"compression": "gzip", "shuffle": True, "fletcher32": True},
        {"compression": "lzf"},
        {"chunks": True},
    ],
)
def test_usual_compression_changes_nothing(truth, answer, options):
    assert scored(truth, answer, **options) == [1, 1, 1, 1, 1]


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("mat_labels", None, "no dataset 'mat_labels'"),
        ("shape_preds", np.zeros(3, np.uint8), "shape_preds has shape 3, not 2"),
        ("part_labels", np.full((2, 2048), np.nan), "part_labels has type float64, not an integer"),
        ("shape_preds", np.array([b"a", b"b"]), "shape_preds has type"),
        ("point_grouping", np.full((2, 2048), 30, np.uint8), "unknown group 30"),
        ("point_grouping", np.full((2, 2048), -2, np.int16), "unknown group -2"),
        ("part_mat_pairs", np.full((2, 30, 2), -5, np.int16), "unknown id -5"),
    ],
)
def test_bad_datasets_are_named(truth, answer, name, value, cause):
    answer = {key: array for key, array in (answer | {name: value}).items() if array is not None}
    with pytest.raises(Spare3dError, match=cause):
        scored(truth, answer)


def external_link(file, other):
    file["part_labels"] = h5py.ExternalLink(other, "part_labels")


def soft_link(file, other):
    file["outside"], file["part_labels"] = (
        h5py.ExternalLink(other, "/"),
        h5py.SoftLink("/outside/part_labels"),
    )


def virtual(file, other):
    layout = h5py.VirtualLayout((2, 2048), np.int16)
    layout[:] = h5py.VirtualSource(other, "part_labels", (2, 2048))
    file.create_virtual_dataset("part_labels", layout)


def external_storage(file, other):
    file.create_dataset("part_labels", (2, 2048), np.int16, external=[(other, 0, 8192)])


def chunked(file, chunks, **options):
    return file.create_dataset("part_labels", (2, 2048), np.int16, chunks=chunks, **options)


def overfull_chunk(file, other):
    chunk = zlib.compress(bytes(2**22))
    chunked(file, (2, 2048), compression="gzip").id.write_direct_chunk((0, 0), chunk)


@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (external_link, "links are not followed"),
        (soft_link, "links are not followed"),
        (virtual, "in other files"),
        (external_storage, "in other files"),
        (overfull_chunk, "does not unpack to its 8192 bytes"),
        (lambda file, _: file.create_group("part_labels"), "not a dataset"),
        (
            lambda file, _: file.create_dataset("part_labels", (10**9, 2048), "i2", chunks=True),
            "shape",
        ),
        (lambda file, _: chunked(file, (10**5, 2048), maxshape=(None, 2048)), "far larger"),
        (lambda file, _: chunked(file, (1, 1)), "4096 chunks"),
        (
            lambda file, _: chunked(file, True, compression=32001, allow_unknown_filter=True),
            "filter",
        ),
    ],
)
def test_data_from_elsewhere_or_past_its_size_is_not_read(truth, answer, tmp_path, write, cause):
    other = h5(tmp_path / "other.h5", {"part_labels": answer.pop("part_labels")})
    with h5py.File(h5(tmp_path / "team.h5", answer), "a") as file:
        write(file, str(other))
    with pytest.raises(Spare3dError, match=cause):
        score_submission(truth, tmp_path / "team.h5")


def test_a_cut_or_foreign_file_is_named(truth, answer, tmp_path):
    path = h5(tmp_path / "team.h5", answer)
    for content, cause in ((path.read_bytes()[:5000], "damaged"), (b"id,answer", "not an HDF5")):
        path.write_bytes(content)
        with pytest.raises(Spare3dError, match=cause):
            score_submission(truth, path)


def test_a_test_set_with_no_labels_is_no_truth(challenge, answer, tmp_path):
    with pytest.raises(Spare3dError, match="no dataset 'shape_label'"):
        score_submission(
            challenge / "public/part-recognition/final.h5", h5(tmp_path / "a.h5", answer)
        )
