import pytest

import spare3d


@pytest.fixture(scope="session")
def solid_release(tmp_path_factory):
    """Four test questions of a choice task and of `solid-generation`, built at the default size."""
    directory = tmp_path_factory.mktemp("solids") / "release"
    tasks = ["isometric-to-pose", "solid-generation"]
    return spare3d.build(directory, tasks=tasks, solids="csg:blocks", questions=40, jobs=1)
