"""Solvers that do no spatial reasoning.

A probe learns from the questions in `train`, and scores each option of those in `test`.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from spare3d.arrays import Floats, Ints
from spare3d.evaluation.audit.features import BAG, DIRECTIONS, GRID, Features


class Probe(NamedTuple):
    kind: str
    name: str
    scores: Callable[[Features, Ints, Ints], Floats]
    applies: Callable[[Features], bool] = lambda seen: True


def _has_options(seen: Features) -> bool:
    return bool(seen.has_options[0])


def _count(seen: Features) -> int:
    return int(seen.poses.shape[1])


def _sees_drawings(seen: Features) -> bool:
    return bool(seen.grids.shape[1])


def _asked(seen: Features) -> Ints:
    return np.unique(seen.asked, return_inverse=True)[1]


def _is_about_poses(seen: Features) -> bool:
    return len(np.unique(seen.poses)) > 1


def _chances(known: Floats, labels: Ints, unknown: Floats, classes: int) -> Floats:
    """(len(unknown), classes) probabilities from gradient boosting."""
    chances, present = np.zeros((len(unknown), classes)), np.unique(labels)
    if len(present) == 1:
        chances[:, present] = 1
        return chances
    leaf = min(20, max(len(known) // 20, 2))
    # No tree can split on a column that is so seldom set, as a page's margins are.
    used = np.count_nonzero(known, axis=0) >= leaf
    if used.any():
        known, unknown = known[:, used], unknown[:, used]
    from sklearn.ensemble import HistGradientBoostingClassifier  # in the audit extra

    model = HistGradientBoostingClassifier(
        learning_rate=0.15,
        max_iter=80,
        max_leaf_nodes=15,
        min_samples_leaf=leaf,
        max_bins=63,
        early_stopping=False,
        random_state=0,
    )
    chances[:, present] = model.fit(known, labels).predict_proba(unknown)
    return chances


def _by_question(features: Floats, seen: Features, train: Ints, test: Ints) -> Floats:
    return _chances(features[train], seen.answers[train], features[test], _count(seen))


def _by_option(own: Floats, shared: Floats, seen: Features, train: Ints, test: Ints) -> Floats:
    """From (N, S, F) numbers for each drawing to choose by, and (N, G) for the question."""
    if not _has_options(seen):
        return _by_question(np.column_stack([own.reshape(len(own), -1), shared]), seen, train, test)
    count = _count(seen)
    own, others = own[:, -count:], own[:, :-count].reshape(len(own), -1)
    shared = np.column_stack([shared, others])
    rows = np.concatenate(
        [own, np.repeat(shared[:, None], count, axis=1)], axis=2, dtype=np.float32
    )
    is_answer = (seen.answers[train, None] == np.arange(count)).ravel().astype(int)
    known, unknown = (rows[part].reshape(-1, rows.shape[2]) for part in (train, test))
    return _chances(known, is_answer, unknown, 2)[:, 1].reshape(-1, count)


def _fact_columns(seen: Features) -> Floats:
    return np.column_stack([_asked(seen), pose := seen.poses[:, 0], pose % 2, pose % 4]) * 1.0


def _among_options(values: Floats) -> Floats:
    """(N, S, F) values, with how far each is from the options' mean, and its rank."""
    ranks = (values[:, :, None] > values[:, None]).sum(axis=2)
    return np.concatenate([values, values - values.mean(axis=1, keepdims=True), ranks], axis=2)


def _distances(seen: Features) -> Floats:
    """(N, S, S) between the options' ink."""
    rows = [np.abs(seen.grids - seen.grids[:, [i]]).sum(axis=2) for i in range(seen.grids.shape[1])]
    return np.stack(rows, axis=1)


def _position(seen: Features, train: Ints, test: Ints) -> Floats:
    return np.tile(np.bincount(seen.answers[train], minlength=_count(seen)), (len(test), 1)).astype(
        float
    )


def _what_is_asked(seen: Features, train: Ints, test: Ints) -> Floats:
    asked = _asked(seen)
    counts = np.zeros((asked.max() + 1, _count(seen)))
    np.add.at(counts, (asked[train], seen.answers[train]), 1)
    return counts[asked[test]]


def _id(seen: Features, train: Ints, test: Ints) -> Floats:
    ids = seen.ids - seen.ids.min()
    digits = [ids // 10**place % 10 for place in range(4)]
    features = np.column_stack([ids, *digits, *(ids % n for n in (2, 3, 4, 8, 16, 32))])
    return _by_question(features.astype(float), seen, train, test)


def _file_sizes(seen: Features, train: Ints, test: Ints) -> Floats:
    """Of every file that a solver is given, the withheld ones too."""
    given, chosen = np.log(seen.withheld_sizes), np.log(seen.sizes)
    against_given = chosen - given.sum(axis=1, keepdims=True) / 3
    own = np.concatenate([_among_options(chosen), against_given], axis=2)
    shared = np.column_stack([given.reshape(len(given), -1), _fact_columns(seen)])
    return _by_option(own, shared, seen, train, test)


def _ink(seen: Features, train: Ints, test: Ints) -> Floats:
    summary = np.concatenate([seen.bags, np.sort(_distances(seen), axis=2)], axis=2)
    own = np.concatenate(
        [seen.grids, _among_options(summary) if _has_options(seen) else summary], axis=2
    )
    return _by_option(own, _fact_columns(seen), seen, train, test)


def _recognised(seen: Features, train: Ints, test: Ints, corner: bool) -> Floats:
    """Learn how a drawing from each side, or each corner, looks, with no idea of the solid."""
    grids = seen.grids[:, -_count(seen) if _has_options(seen) else -1 :]
    shown = seen.answers[train] if _has_options(seen) else 0
    known, poses = grids[train, shown], seen.poses[train, seen.answers[train]] - 1
    unknown, wanted = grids[test].reshape(-1, known.shape[1]), seen.poses[test] - 1
    if corner:
        chances, wanted = _chances(known, poses % 4, unknown, 4), wanted % 4
    else:
        # Upside down, a drawing from above is one of the mirrored solid from below.
        maps = known.reshape(-1, 2, GRID, GRID)
        flips = [maps, maps[..., ::-1], maps[..., ::-1, :], maps[..., ::-1, ::-1]]
        sides = np.concatenate([poses // 4 ^ upside_down for upside_down in (0, 0, 1, 1)])
        chances = _chances(np.concatenate(flips).reshape(len(sides), -1), sides, unknown, 2)
        wanted = wanted // 4
    drawing = np.arange(len(unknown)).reshape(len(test), -1)
    return chances[drawing, wanted]


def _odd_one_out(seen: Features, train: Ints, test: Ints) -> Floats:
    return np.asarray(_distances(seen)[test, -_count(seen) :, -_count(seen) :].sum(axis=2))


def _most_typical(seen: Features, train: Ints, test: Ints) -> Floats:
    return -_odd_one_out(seen, train, test)


def _bags(seen: Features, train: Ints, test: Ints) -> Floats:
    given, chosen = seen.withheld_bags, seen.bags
    ours, theirs = (
        bags[..., 1 : 1 + DIRECTIONS] + bags[..., BAG + 1 : BAG + 1 + DIRECTIONS]
        for bags in (chosen, given)
    )
    # Trees cannot multiply. Which way an isometric drawing leans, times whether the top view is
    # wider than deep, says which diagonal it is seen from.
    lean, width = ours[..., 2] - ours[..., -2], theirs[..., 0] - theirs[..., DIRECTIONS // 2]
    agreement, pose = lean[..., None] * width[:, None], seen.poses[:, :1, None]
    products = np.concatenate([agreement, agreement * (-1.0) ** (pose + (pose > 4))], axis=2)
    excess = given.mean(axis=1, keepdims=True) - chosen.mean(axis=1, keepdims=True)
    offsets = chosen - chosen.mean(axis=1, keepdims=True)
    own = np.concatenate([chosen, offsets, products], axis=2)
    shared = np.column_stack([given.reshape(len(given), -1), excess[:, 0], _fact_columns(seen)])
    return _by_option(own, shared, seen, train, test)


PROBES = (
    Probe("prior", "answer position", _position),
    Probe("prior", "what is asked", _what_is_asked, lambda seen: bool(_asked(seen).any())),
    Probe("prior", "id", _id),
    Probe("prior", "file sizes", _file_sizes, _sees_drawings),
    Probe("blind", "ink grid", _ink, _sees_drawings),
    Probe("blind", "above or below", partial(_recognised, corner=False), _is_about_poses),
    Probe("blind", "which corner", partial(_recognised, corner=True), _is_about_poses),
    Probe("blind", "odd one out", _odd_one_out, _has_options),
    Probe("blind", "most typical", _most_typical, _has_options),
    Probe(
        "local",
        "bags of strokes",
        _bags,
        lambda seen: _sees_drawings(seen) and seen.withheld_bags.size > 0,
    ),
)
