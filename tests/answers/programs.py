"""Seeded programs such as a model might write, sound or not, and ones made to be costly."""

import json
import math

ODD = [0, -1, 1e-9, 1e-6, 1e-3, 1e4, 1e9, -1e9, 1e300, "5", None, [], {}, True]


def fuzzed(rng):
    oddness, coarse = rng.choice([0, 0, 0.02, 0.1]), rng.random() < 0.5

    def number(low=-40, high=40):
        if rng.random() < oddness:
            return ODD[rng.integers(len(ODD))]
        value = rng.uniform(low, high)
        return 10 * math.ceil(value / 10) if coarse else value  # so that faces coincide

    def point():
        return [number(), number()]

    def item(at):
        forms = [at, at, at, {"at": at, "round": number(0, 3)}, {"through": at}]
        return forms[rng.integers(len(forms))]

    def shape():
        turns = sorted(rng.uniform(0, math.tau, rng.integers(3, 8)))
        loop = [item([round(25 + 25 * math.cos(t)), round(25 * math.sin(t))]) for t in turns]
        loop = [point() for _ in loop] if rng.random() < 0.1 else loop
        kinds = {
            "box": {"size": [number(1, 90) for _ in range(3)], "angle": rng.choice([0, 0, 45.0])},
            "sphere": {"radius": number(1, 50)},
            "cylinder": {"radius": number(1, 50), "height": number(1, 90)},
            "cone": {
                "radius": number(21, 50),
                "top_radius": number(0, 20),
                "height": number(1, 90),
            },
            "torus": {"radius": number(21, 50), "tube_radius": number(1, 20)},
            "extrude": {"profile": loop, "height": number(1, 90)},
            "revolve": {"profile": loop},
        }
        kind = rng.choice(list(kinds))
        centre = [number() for _ in range(3)]
        return {"kind": kind, "centre": centre, "axis": rng.choice(list("xyz")), **kinds[kind]}

    def step():
        copies = [
            *[{}] * 4,
            {"mirror": {"x": number()}},
            {"pattern": {"count": int(rng.integers(1, 9)), "axis": "z"}},
            {"pattern": {"count": 3, "spacing": [number(), 0, number()]}},
        ]
        op = rng.choice(["union", "union", "difference", "difference", "intersection"])
        return {"op": op, "primitive": shape(), **copies[rng.integers(len(copies))]}

    program = {"base": shape(), "steps": [step() for _ in range(rng.integers(6))]}
    text = json.dumps(program, default=lambda value: value.item())
    return text[: rng.integers(len(text))] if rng.random() < 0.03 else text


def _program(*steps, base=None):
    return json.dumps({"base": base or {"kind": "box", "size": [100] * 3}, "steps": steps})


def _cut(primitive, op="difference", **copies):
    return {"op": op, "primitive": primitive, **copies}


def _slabs(axis, count):
    size, spacing, centre = [120] * 3, [0] * 3, [0] * 3
    size[axis], spacing[axis], centre[axis] = 50 / count, 100 / count, -49.5
    slab = {"kind": "box", "size": size, "centre": centre}
    return _cut(slab, pattern={"count": count, "spacing": spacing})


def _comb(axis):
    teeth = [[0.4 * i - 50, 60 if i % 2 else -55] for i in range(250)]
    profile = [*teeth, [50, -60], [-50, -60]]
    profile = [point[::-1] for point in profile] if axis == "y" else profile
    comb = {"kind": "extrude", "axis": axis, "height": 120, "profile": profile}
    return _cut(comb, "intersection")


_STAR = [[50 * math.cos(i * 3.12), 50 * math.sin(i * 3.12)] for i in range(499)]
_WAVE = [at for i in range(200) for at in ([2e6, 1e5 * i], {"through": [2.04e6, 1e5 * i + 5e4]})]
_BALL = {"kind": "sphere", "radius": 50, "centre": [0.1, 0, 0]}
_BLADE = {"kind": "box", "size": [140, 0.1, 140]}
COSTLY = {
    "slabs": _program(*(_slabs(axis, 160) for axis in range(3))),
    "fewer slabs": _program(*(_slabs(axis, 35) for axis in range(3))),
    "combs": _program(*map(_comb, "xyz")),
    "blades": _program(*(_cut(_BLADE, pattern={"count": 200, "axis": a}) for a in "xz")),
    "spheres in one place": _program(_cut(_BALL, "union", pattern={"count": 14, "axis": "z"})),
    "many spheres": _program(_cut(_BALL, pattern={"count": 499, "axis": "z"})),
    "a vast sphere": _program(base={"kind": "sphere", "radius": 1e9}),
    "a vast wave": _program(base={"kind": "revolve", "profile": [*_WAVE, [2e6, 2e7], [0, 0]]}),
    "stars": _program(*[_cut({"kind": "extrude", "height": 1, "profile": _STAR})] * 5),
    "holes": _program(
        base={"kind": "extrude", "height": 1, "profile": _STAR, "holes": [_STAR] * 4}
    ),
    "copies": _program(_cut(_BALL, pattern={"count": 5000, "axis": "z"})),
    "steps": _program(*[_cut(_BALL)] * 5000),
    "nesting": '{"base": ' + "[" * 2500,
    "openings": '{"base":' * 500_000,
    "fences": "```" * 1_000_001,
}
