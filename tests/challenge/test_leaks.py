import hashlib
import json
import re
from zipfile import ZipFile

import h5py
import numpy as np
import pytest

from spare3d.challenge import questions
from spare3d.challenge.kit import make_challenge
from spare3d.challenge.plan import DETECTION, PARTS, PHASES, TRACKS, Plan, read_secret
from spare3d.drawing.raster import digest
from spare3d.generator.settings import Settings
from spare3d.outputs.release.rows import read_rows
from tests.challenge.forms import arrays_in, tar_members
from tests.support import contents

TESTS = ("development", "final")


def published(challenge):
    """Every public byte, with what the zips hold unpacked."""
    files = contents(challenge / "public")
    for path in (challenge / "public").rglob("*.zip"):
        with ZipFile(path) as archive:
            files |= {f"{path}/{name}": archive.read(name) for name in archive.namelist()}
    return b"".join(name.encode() + content for name, content in files.items())


def private_rows(challenge):
    for path in (challenge / "private").glob("*/*.parquet"):
        yield from ((path.parent.name, row) for row in read_rows(path))


def test_no_secret_seed_family_recipe_or_answer_is_public(challenge):
    plan = Plan(Settings(), TRACKS, read_secret(challenge / "private/secret.txt"))
    seeds = [plan.seed("tasks", phase) for phase in PHASES]
    seeds += [plan.seed(track, number) for track in (DETECTION, PARTS) for number in range(20)]
    assert len(set(seeds)) == len(seeds) and max(seeds).bit_length() > 120
    needles = [plan.secret, plan.secret.hex().encode()]
    for seed in seeds:
        needles += [b"%d" % seed, b"%x" % seed, seed.to_bytes(16), seed.to_bytes(16, "little")]
    for task, row in private_rows(challenge):
        needles += [row["family"].removeprefix("csg-").encode(), row["recipe"].encode()]
        if task == "isometric-generation":
            needles += [row["isometric"]["bytes"], row["isometric_svg"].encode()]
        if task == "point-cloud-generation":
            needles.append(row["points"][:4].tobytes())
    for path in (challenge / "private" / PARTS).iterdir():
        truth = arrays_in(path)
        needles += [truth[name][0].tobytes() for name in truth if name.startswith("points_")]
    public = published(challenge)
    assert b"points_part_labels" in public  # the search does see the training data
    assert not [needle[:40] for needle in needles if needle in public]
    assert not re.findall(rb"seed|secret|family|recipe|witness|were right|csg-[0-9a-f]{4}", public)


@pytest.mark.parametrize("task", TRACKS[:5])
def test_a_test_question_holds_only_what_is_given(challenge, task):
    options = {f"option_{i}.png" for i in range(4)}
    endings, facts = {
        "three-view-to-isometric": (options, set()),
        "isometric-to-pose": ({"isometric.png"}, {"poses"}),
        "pose-to-isometric": (options, {"pose"}),
    }.get(task, (set(), set()))
    for phase in TESTS:
        members = tar_members(challenge / "public" / task / f"{phase}-00000.tar")
        given = {"front.png", "top.png", "right.png", "json"} | endings
        assert {name.partition(".")[2] for name in members} == given
        for name in filter(lambda name: name.endswith(".json"), members):
            assert set(json.loads(members[name])) == {"id"} | facts


def test_test_images_and_clouds_come_with_no_labels(challenge):
    for phase in TESTS:
        listed = json.loads((challenge / f"public/{DETECTION}/template-{phase}.json").read_text())
        assert listed["annotations"] == []
        assert {*map(tuple, listed["images"])} == {("id", "file_name", "width", "height")}
        with h5py.File(challenge / f"public/{PARTS}/{phase}.h5") as file:
            assert set(file) == {"points", "shape_id", "style_id"} and not file.attrs
            assert set(file["style_id"]) == {b"0"}


def test_the_order_of_points_says_nothing_of_their_parts(challenge):
    for labels in arrays_in(challenge / f"private/{PARTS}/final-fine.h5")["points_mat_labels"]:
        by_chance = np.square(np.bincount(labels) / len(labels)).sum()
        assert np.mean(labels[1:] == labels[:-1]) == pytest.approx(by_chance, abs=0.06)


def test_only_its_owner_can_read_the_private_bundle(challenge):
    assert (challenge / "private").stat().st_mode & 0o077 == 0


def test_a_drawing_of_a_test_set_is_kept_out_of_the_training_data(tmp_path, monkeypatch):
    built = questions._built

    def same_solids(out, phase, *arguments):
        return built(out, "final", *arguments)

    monkeypatch.setattr(questions, "_built", same_solids)
    monkeypatch.setattr(Plan, "seed", lambda *_: 7)
    tracks = ["isometric-generation", DETECTION]
    counts = make_challenge(tmp_path / "out", tracks=tracks, questions=3, split="1:1:1", jobs=1)
    assert counts == {track: {"train": 0, "development": 1, "final": 1} for track in tracks}


@pytest.mark.slow
def test_step_sources_are_listed_for_training_only_and_never_copied(step_folder, tmp_path):
    out, tracks = tmp_path / "out", ["three-view-to-isometric", "isometric-generation"]
    make_challenge(out, solids=step_folder, tracks=tracks, questions=3, split="1:1:1", jobs=1)
    listed = json.loads((out / "public/training-files.json").read_text())
    assert listed
    for file in listed:
        assert (
            hashlib.sha256((step_folder / file["name"]).read_bytes()).hexdigest() == file["sha256"]
        )
    public, rows = published(out), [row for _, row in private_rows(out)]
    sources = [json.loads(row["recipe"])["file"] for row in rows]
    assert len({file["sha256"] for file in sources}) == len(sources) == 4  # each serves once
    assert not [
        f for f in sources if f["sha256"].encode() in public or f["name"].encode() in public
    ]
    assert b"ISO-10303" not in public and str(step_folder).encode() not in public
    shards = [tar_members(path) for path in (out / "public").glob("*/train-*.tar")]
    trained = {digest(shard[name]) for shard in shards for name in shard if name.endswith(".png")}
    assert trained.isdisjoint(digest(row["front"]["bytes"]) for row in rows)
