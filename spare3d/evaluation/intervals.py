"""95% confidence intervals and paired tests for observations that are correlated within clusters.

Each function takes N values, and the N labels of their clusters, such as each question's solid.
With one value in every cluster, each gives exactly the usual result for independent values.
"""

import math
from collections import Counter
from collections.abc import Hashable, Sequence
from statistics import NormalDist, fmean
from typing import NamedTuple

import numpy as np

from spare3d.arrays import Floats

Values = Sequence[float]
Labels = Sequence[Hashable]
Interval = tuple[float, float]

_UPPER_QUANTILE = 0.975
_Z = NormalDist().inv_cdf(_UPPER_QUANTILE)
# A few successes or failures say little about correlation, so the design effect is shrunk toward
# its maximum, with the weight of this many of them.
_PRIOR_EVENT_COUNT = 1.0
_MIN_FFT_P_VALUE = 1e-12  # smaller probabilities are lost in the FFT's rounding error


class _Clusters(NamedTuple):
    """N values grouped into G clusters."""

    sizes: Floats  # (G,)
    sums: Floats  # (G,)

    @classmethod
    def from_values(cls, values: Values, labels: Labels) -> "_Clusters":
        index_by_label: dict[Hashable, int] = {}
        indices = [index_by_label.setdefault(label, len(index_by_label)) for label in labels]
        return cls(np.bincount(indices).astype(float), np.bincount(indices, values))

    @property
    def max_design_effect(self) -> float:
        """The design effect if all values in a cluster are equal."""
        return float(self.sizes @ self.sizes / self.sizes.sum())

    @property
    def degrees_of_freedom(self) -> float:
        """Satterthwaite's: G - 1 for equal sizes, and fewer if large clusters dominate."""
        weights = self.sizes**2
        return max(float(weights.sum() ** 2 / (weights @ weights)) - 1, 1.0)

    @property
    def variance_of_total(self) -> float:
        """The bias-reduced (CR2) cluster-robust variance of the sum of all values. Needs G > 1."""
        fractions = self.sizes / self.sizes.sum()
        residuals = self.sums - fractions * self.sums.sum()
        return float(np.sum(residuals**2 / (1 - fractions)))


def interval(right: float, total: float) -> Interval:
    """Wilson's, for a share. SciPy's takes longer to import than scoring takes."""
    middle, weight = right + _Z**2 / 2, total + _Z**2
    spread = _Z * (right * (total - right) / total + _Z**2 / 4) ** 0.5
    return (middle - spread) / weight if right else 0.0, (
        middle + spread
    ) / weight if right < total else 1.0


def compute_proportion_interval(values: Values, *clusterings: Labels) -> Interval:
    """Return Wilson's interval for the mean of `values` in [0, 1], at the effective sample size.

    Several `clusterings` are crossed factors, such as solids and participants.
    """
    design_effect = _estimate_crossed_design_effect(values, clusterings)
    return interval(round(math.fsum(values)) / design_effect, len(values) / design_effect)


def compute_median_interval(values: Values, *clusterings: Labels) -> Interval | None:
    """Return the order statistics that bound the median, at the effective sample size.

    Returns None if that size is under six, since even the extremes then cover less than 95%.
    """
    from scipy.stats import binom

    ordered = sorted(values)
    median = ordered[len(ordered) // 2]
    is_below_median = [float(value < median) for value in values]
    design_effect = _estimate_crossed_design_effect(is_below_median, clusterings)
    effective_count = max(round(len(values) / design_effect), 1)
    effective_rank = int(binom.ppf(1 - _UPPER_QUANTILE, effective_count, 0.5))
    if effective_rank < 1:
        return None
    index = (effective_rank - 1) * len(values) // effective_count
    return ordered[index], ordered[-1 - index]


def compute_mean_interval(values: Values, labels: Labels) -> Interval | None:
    """Return Student's interval with a cluster-robust standard error, or None for one cluster."""
    clusters = _Clusters.from_values(values, labels)
    if len(clusters.sizes) < 2:
        return None
    margin = _get_t_quantile(clusters.degrees_of_freedom) * _get_standard_error(values, clusters)
    mean = fmean(values)
    return mean - margin, mean + margin


def compute_proportion_difference_interval(differences: Values, labels: Labels) -> Interval:
    """Return Bonett and Price's interval for paired proportions, at the effective sample size.

    It adds one win and one loss to `differences`, so that it never has zero width.
    """
    count = len(differences)
    clusters = _Clusters.from_values(differences, labels)
    sum_of_squares = math.fsum(difference**2 for difference in differences)
    variance = sum_of_squares / count - fmean(differences) ** 2
    design_effect = _estimate_design_effect(clusters, variance)
    padded_count = count / design_effect + 2
    mean = math.fsum(differences) / design_effect / padded_count
    mean_square = (sum_of_squares / design_effect + 2) / padded_count
    margin = _Z * math.sqrt((mean_square - mean**2) / padded_count)
    return max(mean - margin, -1.0), min(mean + margin, 1.0)


def compute_paired_p_value(differences: Values, labels: Labels) -> float:
    """Return the two-sided p-value for the hypothesis that `differences` have mean zero.

    If all nonzero differences have one magnitude, only wins and losses count, and the test is an
    exact one. Otherwise it is the paired t-test with a cluster-robust standard error.
    """
    from scipy.special import stdtr

    if len({round(abs(difference), 12) for difference in differences} - {0}) <= 1:
        net_wins = _Clusters.from_values(np.sign(differences).tolist(), labels).sums
        return _compute_sign_flip_p_value(net_wins.astype(int).tolist())
    clusters = _Clusters.from_values(differences, labels)
    if len(clusters.sizes) < 2:
        return 1.0
    t_statistic = abs(fmean(differences)) / _get_standard_error(differences, clusters)
    return float(2 * stdtr(clusters.degrees_of_freedom, -t_statistic))


def _compute_sign_flip_p_value(net_wins: Sequence[int]) -> float:
    """Return the probability that random signs on `net_wins` give a sum at least as far from 0."""
    from scipy.special import betainc

    count_by_magnitude = Counter(abs(net) for net in net_wins if net)
    if not count_by_magnitude:
        return 1.0
    if len(count_by_magnitude) == 1:  # McNemar's exact test
        fewer, more = sorted(sum(sign * net > 0 for net in net_wins) for sign in (1, -1))
        return min(2 * float(betainc(more, fewer + 1, 0.5)), 1.0)
    # The sum of the magnitudes that get a plus sign is a convolution of scaled binomials.
    total = sum(map(abs, net_wins))
    angles = 2 * np.pi * np.fft.rfftfreq(total + 1)
    spectrum = np.ones(len(angles), complex)
    for magnitude, count in count_by_magnitude.items():
        spectrum *= ((1 + np.exp(-1j * magnitude * angles)) / 2) ** count
    probabilities = np.fft.irfft(spectrum, total + 1)
    smaller_side = (total - abs(sum(net_wins))) // 2
    return float(np.clip(2 * probabilities[: smaller_side + 1].sum(), _MIN_FFT_P_VALUE, 1))


def _estimate_crossed_design_effect(values: Values, clusterings: Sequence[Labels]) -> float:
    """Return the design effect for `values` in [0, 1]. Each clustering adds its excess variance."""
    proportion = fmean(values)
    variance = proportion * (1 - proportion)
    design_effect = 1.0
    for labels in clusterings:
        design_effect += (
            _estimate_design_effect(_Clusters.from_values(values, labels), variance) - 1
        )
    return min(design_effect, len(values))


def _estimate_design_effect(clusters: _Clusters, variance: float) -> float:
    """Return the factor by which `clusters` divide the sample size, from 1 to its maximum.

    `variance` is that of one value, on a scale where a success is 1.
    """
    maximum = clusters.max_design_effect
    if maximum == 1 or len(clusters.sizes) == 1:
        return maximum
    count = float(clusters.sizes.sum())
    independent_variance_of_total = variance * count**2 / (count - 1)
    estimate = (clusters.variance_of_total + _PRIOR_EVENT_COUNT * maximum) / (
        independent_variance_of_total + _PRIOR_EVENT_COUNT
    )
    # The estimate is noisy when there are few clusters, which the ratio of t quantiles allows for.
    inflation = (_get_t_quantile(clusters.degrees_of_freedom) / _get_t_quantile(count - 1)) ** 2
    return min(max(estimate * inflation, 1.0), maximum)


def _get_standard_error(values: Values, clusters: _Clusters) -> float:
    """Return the standard error of the mean, which is at least that of independent `values`."""
    count = len(values)
    independent_variance_of_total = count * float(np.var(values, ddof=1))
    return math.sqrt(max(clusters.variance_of_total, independent_variance_of_total)) / count


def _get_t_quantile(degrees_of_freedom: float) -> float:
    from scipy.special import stdtrit  # imported late, to keep the start of `score` fast

    return float(stdtrit(degrees_of_freedom, _UPPER_QUANTILE))
