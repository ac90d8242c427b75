import os
from itertools import count
from pathlib import Path

import pytest
from hypothesis import settings

import spare3d
from spare3d.sources.families import proportions, shape_split
from tests import support

EXTRA_FIXTURES = {"occt", "h5py"}

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--core", action="store_true", help="no extra is installed (make test-core)")


def pytest_collection_modifyitems(config, items):
    """With --core, deselect the tests that need an extra."""
    if config.getoption("core"):
        deselected = [item for item in items if EXTRA_FIXTURES & set(item.fixturenames)]
        config.hook.pytest_deselected(items=deselected)
        items[:] = [item for item in items if item not in deselected]


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """No test reads or fills the user's own caches."""
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("user-cache"))
    os.environ.pop("SPARE3D_CACHE", None)


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    """All five tasks from CSG: 32, 4 and 4 questions each in the splits. Do not change it."""
    folder = tmp_path_factory.mktemp("csg") / "release"
    return spare3d.build(folder, questions=40, points=500, shard_size=30, jobs=1)


@pytest.fixture(scope="session")
def occt():
    """Tests that need OCCT ask for this."""
    support.require_library("OCP", "libGL (Debian: libgl1)")


@pytest.fixture(scope="session")
def h5py():
    support.require_library("h5py", "the challenge extra")


@pytest.fixture(scope="session")
def cairo():
    support.require_library("cairocffi", "Cairo (Debian: libcairo2)")


@pytest.fixture(scope="session")
def corpus(occt):
    folder = Path(__file__).parents[2] / "shared" / "corpus"
    if not folder.is_dir():
        pytest.skip("the corpus of real files is not at ../shared/corpus")
    return folder


@pytest.fixture(scope="session")
def step_folder(occt, tmp_path_factory):
    """40 STEP files of random parts, some in each split. Do not change it."""
    folder, seeds = tmp_path_factory.mktemp("parts"), count()
    for number, split in enumerate((["train"] * 6 + ["validation", "test"]) * 5):
        sampled = map(support.sampled, seeds)
        program = next(each for each, solid in sampled if shape_split(proportions(solid)) == split)
        (folder / f"part{number}.step").write_bytes(support.program_step(program))
    return folder


@pytest.fixture(scope="session")
def step_release(step_folder, tmp_path_factory):
    """All five tasks from `step_folder`, 20 questions each. Do not change it."""
    folder = tmp_path_factory.mktemp("step") / "release"
    return spare3d.build(folder, solids=step_folder, questions=20, points=500, jobs=1)
