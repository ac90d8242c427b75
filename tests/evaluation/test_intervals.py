from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from benchmarks.intervals import SCENARIOS, simulate_rates
from spare3d.evaluation.intervals import (
    compute_mean_interval,
    compute_median_interval,
    compute_paired_p_value,
    compute_proportion_difference_interval,
    compute_proportion_interval,
    interval,
)


def without_clusters(function, values):
    return function(values, range(len(values)))


def differences(wins, losses, ties):
    return [1.0] * wins + [-1.0] * losses + [0.0] * ties


@pytest.mark.parametrize(("right", "total"), [(0, 1), (3, 12), (12, 12), (380, 500)])
def test_a_shares_interval_is_wilsons(right, total):
    expected = stats.binomtest(right, total).proportion_ci(method="wilson")
    assert interval(right, total) == pytest.approx(expected)
    outcomes = [1.0] * right + [0.0] * (total - right)
    assert without_clusters(compute_proportion_interval, outcomes) == interval(right, total)


@pytest.mark.parametrize(("wins", "losses"), [(1, 0), (6, 0), (5, 5), (3, 11), (5200, 5000)])
def test_right_and_wrong_are_compared_by_mcnemars_exact_test(wins, losses):
    expected = stats.binomtest(wins, wins + losses).pvalue
    assert without_clusters(compute_paired_p_value, differences(wins, losses, 7)) == pytest.approx(
        expected
    )


@pytest.mark.parametrize("count", [2, 5, 300])
def test_graded_measures_are_compared_by_the_paired_t_test(count):
    first, second = np.random.default_rng(count).random((2, count))
    expected = stats.ttest_rel(first, second)
    assert without_clusters(compute_paired_p_value, list(first - second)) == pytest.approx(
        expected.pvalue
    )
    assert without_clusters(compute_mean_interval, list(first - second)) == pytest.approx(
        expected.confidence_interval()
    )


def test_equal_runs_and_single_questions_show_nothing():
    assert (
        without_clusters(compute_paired_p_value, [0.0] * 9)
        == without_clusters(compute_paired_p_value, [0.3])
        == 1
    )
    assert without_clusters(compute_mean_interval, [0.3]) is None


@pytest.mark.parametrize("count", [12, 50, 200])
@pytest.mark.parametrize("chances", [(0.2, 0.2, 0.6), (0.3, 0.05, 0.65), (0.02, 0.01, 0.97)])
def test_a_difference_of_shares_is_covered_nineteen_times_in_twenty(count, chances):
    drawn = np.random.default_rng(0).multinomial(count, chances, 1000)
    spans = np.array(
        [
            without_clusters(compute_proportion_difference_interval, differences(*each))
            for each in drawn
        ]
    )
    true = chances[0] - chances[1]
    covered = np.mean((spans[:, 0] <= true) & (true <= spans[:, 1]))
    assert covered > 0.93
    assert covered < 0.975 or count * (1 - chances[2]) < 15  # few differences widen it


@pytest.mark.parametrize("name", SCENARIOS)
def test_clustered_intervals_and_tests_keep_their_nominal_level(name):
    rates = simulate_rates(SCENARIOS[name], 400, clustered=True)
    # 92% is three standard errors of the simulation below 95%.
    assert min(rates.accuracy_coverage, rates.difference_coverage, rates.graded_coverage) > 0.92
    assert max(rates.false_positive_rate, rates.graded_false_positive_rate) < 0.08


def test_the_simulation_detects_intervals_that_ignore_clusters():
    rates = simulate_rates(SCENARIOS["60 × 8"], 200, clustered=False)
    assert max(rates.accuracy_coverage, rates.difference_coverage, rates.graded_coverage) < 0.87
    assert min(rates.false_positive_rate, rates.graded_false_positive_rate) > 0.13


def test_uncorrelated_clusters_hardly_widen_an_interval():
    outcomes = np.random.default_rng(0).integers(2, size=800).tolist()
    low, high = compute_proportion_interval(outcomes, [index // 8 for index in range(800)])
    independent_low, independent_high = interval(sum(outcomes), 800)
    assert 1 <= (high - low) / (independent_high - independent_low) < 1.2


@pytest.mark.parametrize("correct_count", [0, 3, 12])
def test_copies_of_an_outcome_count_once(correct_count):
    outcomes = [1.0] * correct_count + [0.0] * (12 - correct_count)
    actual = compute_proportion_interval(outcomes * 8, list(range(12)) * 8)
    assert actual == pytest.approx(interval(correct_count, 12))


def test_copies_of_a_difference_count_once():
    values, labels = differences(7, 1, 4), list(range(12))
    for function in (compute_paired_p_value, compute_proportion_difference_interval):
        assert function(values * 8, labels * 8) == pytest.approx(function(values, labels))


def test_equal_clusters_give_the_t_test_of_their_means():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(9, 1)) + rng.normal(size=(9, 4))
    expected = stats.ttest_1samp(values.mean(axis=1), 0)
    arguments = values.ravel().tolist(), [index // 4 for index in range(36)]
    assert compute_paired_p_value(*arguments) == pytest.approx(expected.pvalue)
    assert compute_mean_interval(*arguments) == pytest.approx(expected.confidence_interval())


@given(st.lists(st.tuples(st.sampled_from([-1, 0, 1]), st.integers(0, 7)), min_size=1, max_size=40))
def test_wins_and_losses_are_tested_by_flipping_whole_clusters(pairs):
    values, labels = zip(*pairs, strict=True)
    net_wins = np.bincount(labels, values)
    totals = np.array(list(product([-1, 1], repeat=len(net_wins)))) @ net_wins
    expected = np.mean(np.abs(totals) >= abs(net_wins.sum()))
    assert compute_paired_p_value(values, labels) == pytest.approx(expected)


def test_one_cluster_gives_no_graded_interval_and_no_significance():
    values, labels = [0.2, 0.5, 0.9, 0.7], "aaaa"
    assert compute_mean_interval(values, labels) is None
    assert compute_paired_p_value(values, labels) == compute_paired_p_value([1] * 4, labels) == 1
    assert compute_proportion_interval([1] * 4, labels) == interval(1, 1)


@pytest.mark.parametrize("count", [6, 8, 31, 200])
def test_the_interval_of_an_independent_median_is_the_binomial_one(count):
    values = np.random.default_rng(count).random(count).tolist()
    expected = tuple(stats.quantile_test(values).confidence_interval())
    assert without_clusters(compute_median_interval, values) == expected
    assert without_clusters(compute_median_interval, values[:5]) is None


def test_crossed_participants_and_solids_keep_the_nominal_coverage():
    rng = np.random.default_rng(0)
    participants, solids = np.indices((12, 10)).reshape(2, -1).tolist()
    covered = []
    for _ in range(300):
        values = (
            rng.normal(size=(12, 1)) + rng.normal(size=10) + rng.normal(size=(12, 10))
        ).ravel()
        outcomes = (values > 0).astype(float).tolist()
        low, high = compute_proportion_interval(outcomes, participants, solids)
        median_bounds = compute_median_interval(values.tolist(), participants, solids)
        covered.append([low < 0.5 < high, median_bounds[0] < 0 < median_bounds[1]])
    assert np.mean(covered, axis=0).min() > 0.92
