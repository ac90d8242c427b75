"""A release states the terms of the solids that it uses, and no others."""

import json
import shutil
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

import spare3d
from spare3d.outputs.release.licensing import Origin, get_origin
from spare3d.sources.recipe import Recipe, SourceFile
from tests import support

ABC_FILE_NAME = f"00000050_{'0123abcd' * 3}_step_000.step"
ABC_PHRASES = ("ABC", "Onshape", "Koch")
SETTINGS = {"tasks": "three-view-to-isometric", "jobs": 1}


def read_documents(release):
    """Return the card, the licence file and the Croissant export's credit."""
    with TemporaryDirectory() as directory:
        exported = spare3d.export(release, Path(directory, "export"), "croissant", jobs=1)
        credit = json.loads((exported / "croissant.json").read_text())["creditText"]
    return [*((release.path / name).read_text() for name in ("README.md", "LICENSE.md")), credit]


@pytest.mark.parametrize(
    ("source", "name", "expected"),
    [
        ("chunks", f"abc_0000_step_v00.7z/00000050/{ABC_FILE_NAME}", Origin.ABC),
        ("models", ABC_FILE_NAME, Origin.ABC),
        ("models", "sample.7z/00008478/00008478.step", Origin.ABC),
        ("00008478", "00008478.step", Origin.ABC),
        ("ABC-sample", "00008478.stp", Origin.ABC),
        (None, "abc.zip/00008478.step", Origin.ABC),
        ("parts", "bracket.step", Origin.USER_STEP),
        ("abc", "bracket.step", Origin.USER_STEP),
        ("parts", "00008478.step", Origin.USER_STEP),
        ("parts", "20240131/20240131.step", Origin.USER_STEP),
        ("abcd", "00008478.step", Origin.USER_STEP),
    ],
)
def test_abc_models_are_recognized_by_their_path(release, source, name, expected):
    recipe = Recipe(file=SourceFile(name=name, sha256="0" * 64, centre=(0, 0, 0), scale=1))
    question = replace(release.questions()[0], truth={"recipe": recipe.to_json(), "source": source})
    assert get_origin(question) is expected


def test_user_step_files_carry_no_abc_terms(step_release):
    for text in read_documents(step_release):
        assert "STEP files supplied by this dataset's author" in text
        assert not any(phrase in text for phrase in (*ABC_PHRASES, "CC0"))


def test_a_mixture_with_user_programs_carries_the_terms_of_both(tmp_path):
    (directory := tmp_path / "programs").mkdir()
    for seed in range(3):
        (directory / f"{seed}.json").write_text(support.sampled(seed)[0].model_dump_json())
    solids = [directory, "csg"]
    release = spare3d.build(tmp_path / "out", solids=solids, questions=2, split="1:0:0", **SETTINGS)
    for text in read_documents(release):
        assert "CSG program stays its author's" in text and "CC0" in text
        assert not any(phrase in text for phrase in (*ABC_PHRASES, "STEP"))


def test_abc_models_carry_abc_terms(step_folder, tmp_path):
    path = shutil.copy(step_folder / "part0.step", tmp_path / ABC_FILE_NAME)
    release = spare3d.build(tmp_path / "out", solids=path, questions=1, all_in="test", **SETTINGS)
    for text in read_documents(release):
        assert all(phrase in text for phrase in ABC_PHRASES)
        assert "supplied by" not in text


def test_a_challenge_from_user_step_files_carries_only_their_terms(step_folder, tmp_path):
    settings = {"tracks": SETTINGS["tasks"], "questions": 3, "split": "1:1:1", "jobs": 1}
    (secret := tmp_path / "secret.txt").write_text(bytes(range(32)).hex())
    spare3d.make_challenge(tmp_path / "out", solids=step_folder, secret=secret, **settings)
    terms, readme = (
        (tmp_path / "out/public" / name).read_text() for name in ("LICENSE.md", "README.md")
    )
    assert "STEP files supplied by this dataset's author" in terms
    assert not any(phrase in terms + readme for phrase in ABC_PHRASES)
