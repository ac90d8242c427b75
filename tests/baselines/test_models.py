"""Every model trains and predicts, and every formulation can learn."""

import shutil

import numpy as np
import pytest

from spare3d.baselines.settings import formulations
from spare3d.baselines.train import train
from spare3d.evaluation.score import score
from spare3d.tasks import PAPER_TASKS, TASKS
from tests.support import training_of

pytestmark = pytest.mark.baselines

TINY = "resnet10t"
KINDS = [(t.statement.name, kind) for t in PAPER_TASKS for kind in formulations(t.statement)]
CHOICES = [(task, kind) for task, kind in KINDS if TASKS[task].statement.answer.kind == "choice"]
TABLE = [
    *((t, model, kind) for t, kind in CHOICES for model in ("ResNet-50", "VGG-16", "BagNet")),
    *((task, kind, None) for task, kind in KINDS if (task, kind) not in CHOICES),
    ("isometric-to-pose", "vit_tiny_patch16_224", None),  # made for one size of image
]


def first_batch(release, training, count=8):
    import torch

    from spare3d.baselines.batches import Reader, read_batches

    reader = Reader(training, release.statement(training.task), training.size, torch.device("cpu"))
    return next(read_batches(release.questions(training.task, "train"), reader, count, 1))[1]


def fitted(release, training, folder):
    """A model trained on eight questions, and those."""
    import torch

    from spare3d.baselines.loop import Loop
    from spare3d.baselines.models import model_for

    torch.set_num_threads(1)
    torch.manual_seed(0)
    batch, model = first_batch(release, training), model_for(training, release)
    loop = Loop(model, training, training.steps, torch.device("cpu"), folder)
    loop.run(lambda steps: (batch for _ in steps), [batch], progress=False)
    return model.eval(), batch


@pytest.mark.parametrize(("task", "model", "formulation"), TABLE)
def test_each_model_makes_predictions_that_score(release, tmp_path, task, model, formulation):
    settings = {"formulation": formulation, "steps": 1, "batch": 2, "size": 36, "jobs": 1}
    if "vit" in model:
        settings["size"] = 32
    trained = train(release, task, model, out=tmp_path, **settings)
    metrics = score(release, trained.predictions)[task]
    assert (metrics["questions"], metrics["missing"], metrics.get("unclear", 0)) == (4, 0, 0)
    shutil.rmtree(tmp_path)  # VGG's weights take a gigabyte


@pytest.mark.parametrize(("task", "formulation"), CHOICES)
def test_each_choice_formulation_fits_a_small_set(release, tmp_path, task, formulation):
    training = training_of(task, TINY, formulation, steps=80, size=40, learning_rate=2e-3)
    model, batch = fitted(release, training, tmp_path)
    assert model.predict(batch).tolist() == batch["answer"].tolist()


@pytest.mark.parametrize("model", ["foldingnet", "atlasnet"])
def test_each_point_decoder_fits_a_small_set(release, tmp_path, model):
    training = training_of("point-cloud-generation", model, encoder=TINY, steps=80, size=40)
    model, batch = fitted(release, training, tmp_path)
    # One middling cloud for every solid would score alike on both.
    exchanged = batch | {"points": batch["points"].roll(1, 0)}
    assert model.measured(batch).mean() < 0.7 * model.measured(exchanged).mean()


def test_pix2pix_fits_a_small_set_and_validates_as_the_scorer_scores(release, tmp_path):
    from spare3d.baselines.ink import pixels_of

    training = training_of("isometric-generation", "pix2pix-small", steps=150, size=32)
    model, batch = fitted(release, training, tmp_path)
    ids = [question.id for question in release.questions(training.task, "train")[:8]]
    drawn = [pixels_of(ink) for ink in model.predict(batch).numpy()]

    def line_f1(drawings):
        found = score(release, dict(zip(ids, drawings, strict=True)), split="train")
        answered = found[training.task]["answered"]
        return (answered["visible_f1"] + answered["hidden_f1"]) / 2

    assert model.measured(batch).mean().item() == pytest.approx(line_f1(drawn))
    assert line_f1(drawn) > 0.7 > 0.4 > line_f1(drawn[1:] + drawn[:1])


def test_each_pix2pix_player_is_moved_only_by_its_own_loss(release):
    import torch
    from torch.nn.functional import softplus

    from spare3d.baselines.ink import scaled, stacked
    from spare3d.baselines.pix2pix import Pix2Pix, line_error

    batch = first_batch(release, training_of("isometric-generation", size=32), 2)
    model = Pix2Pix(3, 32, 200, 8).eval()
    given, logits = batch["drawings"][:, :3], model(batch)
    drawn = scaled(logits.sigmoid(), 32)[:, None]
    on_fake = model.critic(stacked(torch.cat([given, 255 * drawn], dim=1)))
    on_real = model.critic(stacked(batch["drawings"]))
    critic = (softplus(on_fake).mean() + softplus(-on_real).mean()) / 2
    generator = softplus(-on_fake).mean() + 100 * line_error(logits, batch["truth"] / 255)
    model.loss(batch).backward()
    for own, weight in [(critic, model.critic[-1].weight), (generator, model.generator.last.bias)]:
        torch.testing.assert_close(
            weight.grad, *torch.autograd.grad(own, weight, retain_graph=True)
        )


@pytest.mark.parametrize("formulation", ["binary", "metric"])
def test_scores_follow_their_options_and_depend_on_the_pose(release, formulation):
    import torch

    from spare3d.baselines.models import model_for

    training = training_of("pose-to-isometric", TINY, formulation, size=32)
    batch, model = first_batch(release, training), model_for(training, release).eval()
    reversed_options = batch | {"drawings": batch["drawings"][:, [0, 1, 2, 6, 5, 4, 3]]}
    torch.testing.assert_close(model(reversed_options), model(batch).flip(1))
    assert (model(batch | {"asked": 7 - batch["asked"]}) != model(batch)).all()


@pytest.mark.parametrize("side", [9, 17, 33])
def test_a_bagnet_feature_sees_one_patch(side):
    import torch

    from spare3d.baselines.bagnet import BagNet

    net = BagNet(f"bagnet{side}", 1).double().eval()
    for weight in net.parameters():
        torch.nn.init.constant_(weight, 0.1)  # so that no path is shut
    image = torch.ones(1, 1, 48, 48, dtype=torch.double, requires_grad=True)
    net.patches(image)[0, :, 1, 1].sum().backward()
    rows, columns = image.grad[0, 0].nonzero().T
    assert rows.max() - rows.min() + 1 == columns.max() - columns.min() + 1 == side


def test_the_chamfer_loss_is_the_scorers_distance():
    import torch

    from spare3d.answers.cloud import cloud_metrics
    from spare3d.baselines.clouds import chamfer

    rng = np.random.default_rng(0)
    ours, theirs = rng.random((2, 40, 3), np.float32), rng.random((2, 70, 3), np.float32)
    expected = [cloud_metrics(*pair)["chamfer"] for pair in zip(ours, theirs, strict=True)]
    assert chamfer(torch.tensor(ours), torch.tensor(theirs)).tolist() == pytest.approx(expected)


def test_two_inks_hold_all_of_a_drawing(release):
    from spare3d.baselines.ink import ink_of, pixels_of

    for item in release.questions("isometric-generation", "test"):
        pixels = item.pixels("isometric")
        assert np.array_equal(pixels_of(ink_of(pixels)), pixels)
