"""Pix2Pix (Isola et al., CVPR 2017): a U-Net draws, and a critic of patches judges the drawing."""

import math
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.func import functional_call
from torch.nn import functional

from spare3d.answers.image import drawing_metrics
from spare3d.baselines.formulation import Formulation, Output, Tensors
from spare3d.baselines.ink import INKS, pixels_of, scaled, stacked
from spare3d.drawing.raster import png_of

TRUTH_WEIGHT = 100  # beside the critic's opinion
WIDTHS = (1, 2, 4, 8, 8, 8, 8, 8)  # of each level, over the first's
BLANK_LOGIT = -3  # the page starts nearly blank: clearing a grey one saturates the outputs


def _down(inputs: int, outputs: int, normalised: bool, stride: int = 2) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, 4, stride, 1, bias=not normalised),
        nn.BatchNorm2d(outputs) if normalised else nn.Identity(),
        nn.LeakyReLU(0.2),
    )


def _up(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(
        nn.ConvTranspose2d(inputs, outputs, 4, 2, 1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU()
    )


class UNet(nn.Module):
    """(B, panels × INKS, S, S) → (B, INKS, page, page) logits. It halves the image to one pixel.

    Its last layer draws several pixels for each that it sees, since lines that were scaled up
    afterwards would be too faint to count.
    """

    def __init__(self, panels: int, size: int, page: int, width: int) -> None:
        super().__init__()
        widths = [width * each for each in WIDTHS[: (size - 1).bit_length()]]
        self.padding, self.page, self.zoom = -size % 2 ** len(widths), page, math.ceil(page / size)
        inner = len(widths) - 1
        self.downs = nn.ModuleList(
            _down(inputs, outputs, normalised=0 < level < inner)
            for level, (inputs, outputs) in enumerate(pairwise((panels * INKS, *widths)))
        )
        self.ups = nn.ModuleList(
            _up(widths[level] * (1 + (level < inner)), widths[level - 1])
            for level in range(inner, 0, -1)
        )
        self.last = nn.ConvTranspose2d(2 * width, INKS * self.zoom**2, 4, 2, 1)
        nn.init.constant_(self.last.get_parameter("bias"), BLANK_LOGIT)

    def forward(self, given: Tensor) -> Tensor:
        size = given.shape[-1]
        levels = [functional.pad(given, (0, self.padding, 0, self.padding))]
        for down in self.downs:
            levels.append(down(levels[-1]))
        features = levels.pop()
        for up in self.ups:
            features = torch.cat([up(features), levels.pop()], dim=1)
        drawn = functional.pixel_shuffle(self.last(features)[..., :size, :size], self.zoom)
        return scaled(drawn.float(), self.page)


def line_error(logits: Tensor, truth: Tensor) -> Tensor:
    """Cross-entropy and Dice's loss, for (B, INKS, S, S) ink from 0 to 1.

    They stand in for L1, under which a thin line whose place is in doubt is best left out.
    """
    drawn = logits.sigmoid()
    shared, both = (2 * drawn * truth).sum((2, 3)), (drawn**2 + truth**2).sum((2, 3))
    dice = 1 - (shared + 1) / (both + 1)
    return functional.binary_cross_entropy_with_logits(logits, truth) + dice.mean()


class Pix2Pix(Formulation):
    """It sees drawings of `size`, and draws on a `page` of the release's size, as it is scored."""

    measure = "line F1"
    learning_rate = 2e-3
    momentum = 0.5

    def __init__(self, panels: int, size: int, page: int, width: int) -> None:
        super().__init__()
        self.size = size
        self.generator = UNet(panels, size, page, width)
        self.critic = nn.Sequential(  # each output judges a patch of 70 × 70 px
            _down((panels + 1) * INKS, width, normalised=False),
            _down(width, 2 * width, normalised=True),
            _down(2 * width, 4 * width, normalised=True),
            _down(4 * width, 8 * width, normalised=True, stride=1),
            nn.Conv2d(8 * width, 1, 4, 1, 1),
        )

    def forward(self, batch: Tensors) -> Tensor:
        """(B, INKS, page, page) logits of ink."""
        return self.generator(stacked(batch["drawings"][:, :-1]))

    def loss(self, batch: Tensors) -> Tensor:
        """Both players' losses in one sum. Each one's gradient reaches only its own weights."""
        logits = self(batch)
        drawn = 255 * scaled(logits.sigmoid(), self.size)
        fake = stacked(torch.cat([batch["drawings"][:, :-1], drawn[:, None]], dim=1))
        frozen = {name: weight.detach() for name, weight in self.critic.named_parameters()}
        fooling = functional.softplus(-functional_call(self.critic, frozen, (fake,))).mean()
        on_real = functional.softplus(-self.critic(stacked(batch["drawings"]))).mean()
        on_fake = functional.softplus(self.critic(fake.detach())).mean()
        error = line_error(logits, batch["truth"] / 255)
        return TRUTH_WEIGHT * error + fooling + (on_real + on_fake) / 2

    def predict(self, batch: Tensors) -> Tensor:
        return (255 * self(batch).sigmoid()).round().byte()

    def measured(self, batch: Tensors) -> Tensor:
        """The mean of the scorer's two. Pixel error would prefer a blank page to a near miss."""
        pairs = torch.stack([self.predict(batch), batch["truth"]], dim=1).cpu().numpy()
        scores = [drawing_metrics(pixels_of(drawn), pixels_of(true)) for drawn, true in pairs]
        return torch.tensor([(each["visible_f1"] + each["hidden_f1"]) / 2 for each in scores])

    def write(self, path: Path, predictions: Iterable[tuple[str, Output]]) -> None:
        path.mkdir()
        for question, ink in predictions:
            (path / f"{question}.png").write_bytes(png_of(pixels_of(ink)))
