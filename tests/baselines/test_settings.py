import subprocess
import sys

import pytest

import spare3d
from spare3d.baselines.run import Run
from spare3d.baselines.train import train
from spare3d.errors import Spare3dError
from spare3d.tasks import TASKS
from tests.support import training_of

POSE = "isometric-to-pose"


def test_every_task_but_a_solids_has_a_default_baseline():
    with pytest.raises(Spare3dError, match="no baseline gives"):
        training_of("solid-generation")
    models = [training_of(task).model for task in TASKS if task != "solid-generation"]
    assert models == [
        "resnet50",
        "resnet50",
        "resnet50",
        "pix2pix",
        "foldingnet",
        "resnet50",
        "resnet50",
    ]


@pytest.mark.parametrize(
    ("task", "typed", "model"),
    [
        ("Isometric to pose", "ResNet-50", "resnet50"),
        (POSE, " VGG-16", "vgg16"),
        (POSE, "BagNet", "bagnet33"),
        (POSE, "ResNet18.a1_in1k", "resnet18.a1_in1k"),
        ("point_cloud_generation", "AtlasNet", "atlasnet"),
    ],
)
def test_names_are_read_as_the_paper_writes_them(task, typed, model):
    assert training_of(task, typed).model == model


@pytest.mark.parametrize(
    ("task", "settings", "cause"),
    [
        (POSE, {"formulation": "metric"}, "choose from classification"),
        (POSE, {"encoder": "resnet18"}, "only point-cloud-generation"),
        (POSE, {"steps": "0"}, "steps"),
        (POSE, {"batch": 1}, "batch"),
        (POSE, {"learning_rate": "nan"}, "learning_rate"),
        (POSE, {"step": 3}, "did you mean 'steps'"),
        ("isometric-generation", {"model": "vgg16"}, "choose from pix2pix"),
        ("isometric-generation", {"formulation": "binary"}, "no formulations"),
        ("isometric-generation", {"pretrained": True}, "no pretrained weights"),
        ("point-cloud-generation", {"blind": True}, "no blind form"),
    ],
)
def test_a_setting_that_does_not_fit_is_named(task, settings, cause):
    with pytest.raises(Spare3dError, match=cause):
        training_of(task, **settings)


def test_the_default_is_twenty_passes_over_the_training_split(release, tmp_path):
    assert Run(release, training_of(POSE, batch=8), tmp_path).steps == 20 * 32 // 8


def test_a_missing_extra_says_how_to_install_it(release, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "timm", None)
    with pytest.raises(Spare3dError, match=r"pip install '.\[train\]'"):
        train(release, POSE, out=tmp_path / "run")
    assert not any(tmp_path.iterdir())


def test_a_folder_that_holds_something_else_is_left_alone(release, tmp_path):
    (tmp_path / "best.pt").write_text("mine")
    with pytest.raises(Spare3dError, match="already holds something else"):
        train(release, POSE, out=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["best.pt"]


def test_a_pure_test_set_cannot_be_trained_on(tmp_path):
    release = spare3d.build(tmp_path / "test", questions=2, tasks=POSE, split="0:0:1", jobs=1)
    with pytest.raises(Spare3dError, match="no train questions"):
        train(release, POSE, out=tmp_path / "run")


def test_two_trainings_do_not_share_a_folder(release, tmp_path):
    run = Run(release, training_of(POSE), tmp_path)
    with run.claimed(), pytest.raises(Spare3dError, match="another training"), run.claimed():
        pass


def test_the_generator_never_imports_pytorch():
    code = (
        "import sys, spare3d, spare3d.cli, spare3d.baselines.train;"
        "[getattr(spare3d, name) for name in spare3d.__all__];"
        "print({'torch', 'timm'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
