import pytest

import spare3d
from spare3d.viewer.app import inspector, quiz_site
from spare3d.viewer.notes import Notes
from spare3d.viewer.study import Study


@pytest.fixture(scope="session")
def section_release(tmp_path_factory):
    """Twelve section questions, six each in train and test. Do not change it."""
    output_directory = tmp_path_factory.mktemp("sections") / "release"
    return spare3d.build(output_directory, tasks="section", questions=12, split="1:0:1", jobs=1)


@pytest.fixture
def notes(release, tmp_path):
    return Notes(release, tmp_path / "notes.sqlite")


@pytest.fixture
def app(release, notes):
    return inspector(release, notes, release.library())


@pytest.fixture
def client(app):
    return app.test_client()


@pytest.fixture
def study(release, notes):
    return Study(release, notes, practice=1, questions=2)


@pytest.fixture
def quiz(study):
    return quiz_site(study).test_client()
