"""Simulate the coverage of `score`'s 95% intervals and the false-positive rate of its paired tests.

Each cell gives the rate in % with questions taken as independent, then with solids as clusters.
"""

import argparse
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from tabulate import tabulate

from spare3d.evaluation.intervals import (
    Interval,
    compute_mean_interval,
    compute_paired_p_value,
    compute_proportion_difference_interval,
    compute_proportion_interval,
)

SIGNIFICANCE_LEVEL = 0.05


class Scenario(NamedTuple):
    cluster_sizes: Sequence[int]  # the number of questions on each solid
    accuracy: float
    correlation: float  # between two questions on one solid


class Rates(NamedTuple):
    accuracy_coverage: float
    difference_coverage: float
    false_positive_rate: float
    graded_coverage: float
    graded_false_positive_rate: float


SCENARIOS = {
    "60 × 8": Scenario([8] * 60, 0.6, 0.2),
    "60 × 8, independent": Scenario([8] * 60, 0.6, 0.0),
    "60 × 8, nearly all wrong": Scenario([8] * 60, 0.02, 0.5),
    "20 × 1 to 8": Scenario([1, 2, 4, 6, 8] * 4, 0.6, 0.5),
    "20 × 1 to 8, nearly all right": Scenario([1, 2, 4, 6, 8] * 4, 0.95, 0.5),
    "5 × 8": Scenario([8] * 5, 0.6, 0.5),
    "5 × 8, nearly all right": Scenario([8] * 5, 0.95, 0.5),
    "3 × 8": Scenario([8] * 3, 0.6, 0.9),
    "40 × 1 and 5 × 8": Scenario([1] * 40 + [8] * 5, 0.6, 0.5),
}


def sample_outcomes(scenario: Scenario, labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return (N,) outcomes of 0 or 1. The solids' own accuracies have a beta distribution."""
    concentration = 1 / max(scenario.correlation, 1e-9) - 1
    alpha, beta = concentration * scenario.accuracy, concentration * (1 - scenario.accuracy)
    accuracies = rng.beta(alpha, beta, len(scenario.cluster_sizes))
    return (rng.random(len(labels)) < accuracies[labels]).astype(float)


def sample_scores(scenario: Scenario, labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return (N,) normal scores whose expected value is the scenario's accuracy."""
    solid_effects = rng.normal(0, scenario.correlation**0.5, len(scenario.cluster_sizes))
    noise = rng.normal(0, (1 - scenario.correlation) ** 0.5, len(labels))
    return scenario.accuracy + 0.1 * (solid_effects[labels] + noise)


def contains(interval: Interval | None, value: float) -> bool:
    return interval is not None and interval[0] <= value <= interval[1]


def simulate_rates(scenario: Scenario, trial_count: int, *, clustered: bool) -> Rates:
    """Score two equally accurate runs, each good at different solids, `trial_count` times."""
    rng = np.random.default_rng(0)
    solids = np.repeat(np.arange(len(scenario.cluster_sizes)), scenario.cluster_sizes)
    labels = solids.tolist() if clustered else range(len(solids))
    trials = []
    for _ in range(trial_count):
        outcomes = sample_outcomes(scenario, solids, rng)
        differences = (outcomes - sample_outcomes(scenario, solids, rng)).tolist()
        scores = sample_scores(scenario, solids, rng)
        score_differences = (scores - sample_scores(scenario, solids, rng)).tolist()
        trials.append(
            Rates(
                contains(compute_proportion_interval(outcomes.tolist(), labels), scenario.accuracy),
                contains(compute_proportion_difference_interval(differences, labels), 0),
                compute_paired_p_value(differences, labels) < SIGNIFICANCE_LEVEL,
                contains(compute_mean_interval(scores.tolist(), labels), scenario.accuracy),
                compute_paired_p_value(score_differences, labels) < SIGNIFICANCE_LEVEL,
            )
        )
    return Rates(*np.mean(trials, axis=0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=4000)
    trial_count = parser.parse_args().trials
    rows = []
    for name, scenario in SCENARIOS.items():
        independent = simulate_rates(scenario, trial_count, clustered=False)
        clustered = simulate_rates(scenario, trial_count, clustered=True)
        rate_pairs = zip(independent, clustered, strict=True)
        cells = [f"{100 * before:.1f} → {100 * after:.1f}" for before, after in rate_pairs]
        rows.append([name, scenario.accuracy, scenario.correlation, *cells])
    rate_names = [field.replace("_", " ") for field in Rates._fields]
    print(tabulate(rows, ["solids × questions", "accuracy", "correlation", *rate_names], "github"))


if __name__ == "__main__":
    main()
