"""Parse an explanation, and check each of its claims against rendered pixels.

Observations are checked in the images that the prompt holds, and predictions in new renderings of
the solid that the option implies. No witness, trace or code that writes explanations is used.
"""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from unittest.mock import patch

import numpy as np
from scipy.ndimage import gaussian_filter, maximum_filter
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from spare3d.drawing.draw import Subject
from spare3d.drawing.picture import Picture
from spare3d.outputs.figures.canvas import Canvas
from spare3d.outputs.figures.composite import composite
from spare3d.outputs.prompts import Manner, prompt_of

PAGE_SIDE = 200
HALF_LINE_WIDTH = 0.65  # page px, of a visible line in either style
CROSSING_RADIUS = 1.5  # page px of a hidden line that a crossing line covers, on each side
DEFINITION = (
    "In each drawing as shown, x runs from 0 at the object's leftmost point to 100 at its"
    " rightmost, and y from 0 at its highest point to 100 at its lowest."
)
POINT = r"\((-?\d+), (-?\d+)\)"
OPTION = r"(?P<option>\w)(?: \(pose (?P<option_pose>\d)\))?"
LABEL = r"(?:the )?(?P<label>\w+ \w+)"
VERDICT = r", so (?P=option) (?P<verdict>fits|is wrong)(?:: it is from pose (?P<actual_pose>\d))?\."
LINE_CLAIM = re.compile(
    rf"If {OPTION} were right, {LABEL} would have (?P<predicted>a|no)"
    r"(?: (?P<direction>horizontal|vertical|slanted))? (?P<layer>visible|hidden) line through"
    rf" (?P<points>{POINT}(?:, {POINT})? and {POINT})(?:, because of (?P=option)'s (?P<cut>[^.]+))?"
    rf"\. (?:The )?(?i:(?P=label)) has (?P<observed>such a|no such) line{VERDICT}"
)
ASPECT_CLAIM = re.compile(
    rf"If {OPTION} were right, {LABEL} would be"
    r" (?P<predicted>wider than it is tall|taller than it is wide)"
    rf"\. It (?P<observed>is|is not){VERDICT}"
)
REGION_CLAIM = re.compile(
    rf"Compare {LABEL} with what {OPTION} implies, in the rectangle from"
    rf" (?P<points>{POINT} to {POINT})\. Their lines (?P<observed>agree|differ) there{VERDICT}"
)
CUT_KINDS = {
    "rectangular cut": "box",
    "slanted cut": "box",
    "cylindrical cut": "cylinder",
    "conical cut": "cone",
    "spherical cut": "sphere",
    "ring-shaped cut": "torus",
}
QUARTER_TURNS = [np.linalg.matrix_power([[0.0, -1, 0], [1, 0, 0], [0, 0, 1]], k) for k in range(4)]


class FalseClaimError(Exception):
    """A sentence of the explanation is malformed, or is not true of the pixels."""


def require_claim(condition, message):
    if not condition:
        raise FalseClaimError(message)


def read_paper_layers(absorption, pixel_size):
    """Return masks of the black and the red pixels, from (H, W, 3) `absorption` in 0 to 1."""
    red, green, blue = np.moveaxis(absorption, -1, 0)
    is_black = np.minimum(red, blue) >= min(0.5, 0.6 / pixel_size)
    return is_black, ~is_black & (green - red >= min(0.5, 0.35 / pixel_size))


def read_drafting_layers(absorption, pixel_size):
    """Return masks of the thick and the thin lines. Only thick lines stay dark under a blur."""
    coverage = absorption[..., 1]
    blurred = gaussian_filter(coverage, 0.3 + 0.35 / pixel_size, truncate=3)
    is_thick = blurred >= 0.7 - 0.26 * pixel_size
    is_line = coverage >= min(0.5, 0.27 / pixel_size)
    return is_thick, is_line & ~maximum_filter(is_thick, 3)


LAYER_READERS = {"paper": read_paper_layers, "drafting": read_drafting_layers}


@dataclass(frozen=True)
class Raster:
    """The line pixels of one drawing. Lengths are in page px."""

    pixel_centers: dict  # (N, 2) for each layer
    pixel_size: float
    dash_gap: float

    @classmethod
    def from_image(cls, image, style, size, origin=(0, 0), zoom=1):
        """Read an RGB `image` that holds the drawing's page at `origin`, magnified by `zoom`."""
        pixel_size = PAGE_SIDE / size
        masks = LAYER_READERS[style.name](1 - image / np.float32(255), pixel_size)
        pixel_centers = {
            layer: ((np.argwhere(mask)[:, ::-1] + 0.5) * pixel_size - origin) / zoom
            for layer, mask in zip(("visible", "hidden"), masks, strict=True)
        }
        return cls(pixel_centers, pixel_size / zoom, style.gap / zoom)

    def crop(self, minimum, maximum, margin):
        """Return the pixels in that rectangle, which excludes dimensions and adjacent drawings."""
        cropped = {
            layer: centers[((centers >= minimum - margin) & (centers <= maximum + margin)).all(1)]
            for layer, centers in self.pixel_centers.items()
        }
        return replace(self, pixel_centers=cropped)

    @cached_property
    def _trees(self):
        return {layer: KDTree(centers) for layer, centers in self.pixel_centers.items()}

    def measure_distances(self, layer, points):
        """Return the distance from each of the (N, 2) `points` to the nearest pixel of `layer`."""
        return self._trees[layer].query(points)[0]

    def has_line(self, layer, points, rounding_error):
        """Return whether a line of `layer` passes within `rounding_error` of every point."""
        tolerance = rounding_error + self.pixel_size * 0.5**0.5
        distances = self.measure_distances(layer, points)
        if layer == "visible":
            is_covered = (distances <= tolerance).all()
            return is_covered and self._is_connected(layer, points, 1.5 * self.pixel_size)
        # A hidden line is interrupted between dashes, and where another line crosses it.
        dash_tolerance = np.hypot(tolerance, self.dash_gap)
        is_hidden = distances <= dash_tolerance
        is_visible = self.measure_distances("visible", points) <= dash_tolerance
        reaches_ends = (distances[[0, -1]] <= tolerance + self.dash_gap + CROSSING_RADIUS).all()
        return reaches_ends and (is_hidden | is_visible).all() and is_hidden.mean() >= 0.5

    def _is_connected(self, layer, points, max_step):
        """Return whether pixels of `layer`, at most `max_step` apart, join all `points`."""
        tree = self._trees[layer]
        graph = tree.sparse_distance_matrix(tree, max_step, output_type="coo_matrix")
        labels = connected_components(graph)[1]
        return len(set(labels[tree.query(points)[1]])) == 1

    def lacks_line(self, layer, points):
        """Return whether at least half of the `points` are on no pixel of `layer`."""
        return (self.measure_distances(layer, points) > self.pixel_size * 0.5**0.5).mean() >= 0.5


class ExplanationChecker:
    """Checks explanations of `question` as it is presented with that `rotation` and `manner`."""

    def __init__(self, question, library, rotation=0, manner=None):
        self.question, self.library, self.rotation = question, library, rotation
        self.manner = manner or Manner()
        self.prompt = prompt_of(question, self.manner, rotation)
        self.drawings = {drawing.label: drawing for drawing in self.prompt.drawings}
        self._cache = {}

    def find_errors(self, text):
        """Return a message for each false line of the explanation `text`."""
        definition, *lines = text.splitlines()
        errors = [] if definition == DEFINITION else ["the coordinates are not defined first"]
        if [line[:3] for line in lines] != ["A: ", "B: ", "C: ", "D: "]:
            return [*errors, "the options are not examined once each, in order"]
        return errors + [error for line in lines if (error := self.find_line_error(line))]

    def find_line_error(self, line):
        """Return a message if `line`, which examines one option, is false; otherwise None."""
        try:
            self._check_option(line[0], line[3:])
        except FalseClaimError as error:
            return f"{error}: {line}"
        return None

    def _check_option(self, letter, text):
        checks = {
            LINE_CLAIM: self._check_line,
            ASPECT_CLAIM: self._check_aspect,
            REGION_CLAIM: self._check_region,
        }
        claim = next(filter(None, (pattern.fullmatch(text) for pattern in checks)), None)
        require_claim(claim, "the text does not parse")
        require_claim(claim["option"] == letter, "it examines another option")
        require_claim(claim["label"] in self.drawings, "the prompt has no such drawing")
        option_index = ("ABCD".index(letter) + self.rotation) % 4
        name = self.drawings[claim["label"]].name
        require_claim(name in self.question.views(option_index), "no prediction for that drawing")
        is_consistent = checks[claim.re](claim, option_index, name)
        fits = claim["verdict"] == "fits"
        require_claim(fits == is_consistent, "the verdict does not follow")
        require_claim(fits == (letter == self.prompt.answer), "the verdict is wrong")
        if pose := claim["option_pose"]:
            listed = self.prompt.options["ABCD".index(letter)]
            require_claim(listed == f"Pose {pose}", "the option lists another pose")
        if pose := claim["actual_pose"]:
            expected = self._render(self._get_subject(self.question.answer)[pose])
            shown = self.question.pixels(self.drawings[f"drawing {letter}"].name)
            require_claim(np.array_equal(shown, expected), "the drawing is from another pose")

    def _check_line(self, claim, option_index, name):
        """Check a claim about a line. Return whether the prediction equals the observation."""
        points, layer = self._parse_points(claim["points"], name), claim["layer"]
        minimum, maximum = self._measure_shown_bounds(name)
        rounding_errors = (maximum - minimum) / 200
        if direction := claim["direction"]:
            require_claim(len(points) == 2, "a straight line has two points")
            is_constant = tuple(points[0] == points[1])
            expected = {"horizontal": (False, True), "vertical": (True, False)}
            require_claim(is_constant == expected.get(direction, (False, False)), "wrong direction")
            points = np.linspace(*points, 9)

        def check_raster(raster, is_present, description):
            if is_present:
                found = raster.has_line(layer, points, np.hypot(*rounding_errors))
                require_claim(found, f"{description} lacks the line")
            else:
                require_claim(raster.lacks_line(layer, points), f"{description} has the line")

        is_observed, is_predicted = claim["observed"] == "such a", claim["predicted"] == "a"
        check_raster(self._read_shown(name), is_observed, "the shown drawing")
        check_raster(self._read_implied(option_index, name), is_predicted, "the implied drawing")
        if claim["cut"]:
            uncut = self._read_without_cut(option_index, name, claim["cut"])
            if is_predicted:
                is_cause = any(raster.lacks_line(layer, points) for raster in uncut)
            else:
                tolerance = np.hypot(*rounding_errors)
                is_cause = any(raster.has_line(layer, points, tolerance) for raster in uncut)
            require_claim(is_cause, "no such cut causes the prediction")
        return is_observed == is_predicted

    def _check_aspect(self, claim, option_index, name):
        """Check a claim about width and height. Return whether it is observed to hold."""
        sign = 1 if claim["predicted"].startswith("wider") else -1
        implied = self._measure_bounds(self._draw_implied(option_index, name))
        implied_excess, shown_excess = (
            sign * np.subtract(*(maximum - minimum))
            for minimum, maximum in (implied, self._measure_shown_bounds(name))
        )
        is_observed = claim["observed"] == "is"
        require_claim(implied_excess > 2, "the implied drawing has another aspect")
        require_claim(
            shown_excess > 2 if is_observed else shown_excess < -2,
            "the shown drawing has another aspect",
        )
        return is_observed

    def _check_region(self, claim, option_index, name):
        """Check a claim about a rectangle. Return whether the lines are observed to agree."""
        corners = self._parse_points(claim["points"], name)
        shown = self._read_page(self.question.pixels(name))
        implied = self._read_implied(option_index, name)
        unmatched_count = 0
        for first, second in ((shown, implied), (implied, shown)):
            for layer, centers in first.crop(*corners, margin=0.5).pixel_centers.items():
                unmatched_count += (second.measure_distances(layer, centers) > 1).sum()
        agrees = claim["observed"] == "agree"
        unmatched_length = unmatched_count * shown.pixel_size
        require_claim(
            unmatched_count == 0 if agrees else unmatched_length >= 5, "the lines compare otherwise"
        )
        return agrees

    def _parse_points(self, text, name):
        """Return the (N, 2) page positions of the points in `text`, for the drawing `name`."""
        minimum, maximum = self._measure_shown_bounds(name)
        return minimum + np.array(re.findall(POINT, text), float) / 100 * (maximum - minimum)

    def _memoize(self, key, compute):
        if key not in self._cache:
            self._cache[key] = compute()
        return self._cache[key]

    def _render(self, drawing):
        return Picture(drawing, self.question.size, self.question.style).pixels()

    def _read_page(self, image):
        return Raster.from_image(image, self.question.style, self.question.size)

    def _measure_shown_bounds(self, name):
        drawing = self.question.drawing(name)
        return self._memoize(("bounds", name), lambda: self._measure_bounds(drawing))

    def _measure_bounds(self, drawing):
        """Return the (2, 2) corners of the object, from the anti-aliased pixels of `drawing`."""
        image = self._render(replace(drawing, plane=drawing.plane[:0]))
        coverage = 1 - image[..., 1] / 255
        edges = []
        for profile in (coverage.max(axis=0), coverage.max(axis=1)):
            first, last = np.flatnonzero(profile)[[0, -1]]
            edges.append([first + 1 - profile[first], last + profile[last]])
        inset = HALF_LINE_WIDTH * self.question.style.weight
        return np.transpose(edges) * PAGE_SIDE / len(image) + [[inset], [-inset]]

    def _read_shown(self, name):
        return self._memoize(("shown", name), lambda: self._read_prompt_image(name))

    def _read_prompt_image(self, name):
        """Return the `Raster` of the drawing `name`, from the image that the prompt holds."""
        question = self.question
        if not self.manner.composite:
            return self._read_page(question.pixels(name))
        image, placements = self._composite
        if self.manner.projection:
            origin, zoom = placements[question.drawing(name)]
        else:
            tiles = {drawing.name: drawing.place[::-1] for drawing in self.prompt.drawings}
            origin, zoom = (tiles[name] - np.min([*tiles.values()], axis=0)) * PAGE_SIDE, 1
        raster = Raster.from_image(image, question.style, question.size, origin, zoom)
        return raster.crop(*self._measure_shown_bounds(name), margin=2)

    @cached_property
    def _composite(self):
        """The composite image, and the origin and zoom of each drawing that a sheet holds."""
        placements, draw = {}, Canvas.draw

        def record_placement(canvas, drawing, origin, zoom=1):
            placements[drawing] = origin, zoom
            return draw(canvas, drawing, origin, zoom)

        with patch.object(Canvas, "draw", record_placement):
            image = composite(self.question, self.prompt.drawings, self.manner.projection)
        return image, placements

    def _read_implied(self, option_index, name):
        return self._memoize(
            ("implied", option_index, name),
            lambda: self._read_page(self._render(self._draw_implied(option_index, name))),
        )

    def _draw_implied(self, option_index, name):
        return self._get_subject(option_index)[self.question.views(option_index)[name]]

    def _get_subject(self, option_index):
        return self._memoize(("subject", option_index), lambda: self._build_subject(option_index))

    def _build_subject(self, option_index):
        """Return the solid that the question would show if that option were the answer."""
        question, poses = self.question, self.question.recipe.option_poses
        if not poses or option_index == question.answer:
            return question.subject(self.library, option_index)
        subject = self._get_subject(question.answer)
        if (poses[option_index] < 5) != (poses[question.answer] < 5):
            return subject  # no rotation about z moves the camera between above and below
        views = question.views(option_index)
        [(name, pose)] = [(name, view) for name, view in views.items() if view.isdecimal()]
        shown = question.pixels(name).astype(int)
        rotated = [Subject(subject.solid.turned(matrix)) for matrix in QUARTER_TURNS]
        return min(rotated, key=lambda solid: np.abs(self._render(solid[pose]) - shown).sum())

    def _read_without_cut(self, option_index, name, cut_name):
        """Yield the implied `Raster` with each cut that is called `cut_name` omitted in turn."""
        recipe = self.question.recipe
        cutters = recipe.cutters(option_index)
        for omitted in cutters:
            if omitted.kind == CUT_KINDS.get(cut_name):
                solid = self.library.solid(recipe)
                for cutter in cutters:
                    solid = solid if cutter is omitted else solid.cut(cutter)
                view = self.question.views(option_index)[name]
                yield self._read_page(self._render(Subject(solid, self.question.frame)[view]))
