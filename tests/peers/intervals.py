"""95% confidence intervals for ratios of paired runs, from the standard library alone."""

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple


class Interval(NamedTuple):
    value: float
    low: float
    high: float


def f_quantile(probability: float, above: int, below: int) -> float:
    """The quantile of Fisher's F with these degrees of freedom."""
    # With F = (below / above) * tan(angle)^2 the density is smooth on a finite range.
    steps = 20000
    angles = [(i + 0.5) * math.pi / 2 / steps for i in range(steps)]
    weights = [math.sin(a) ** (above - 1) * math.cos(a) ** (below - 1) for a in angles]
    left = probability * sum(weights)
    for angle, weight in zip(angles, weights):
        left -= weight
        if left <= 0:
            return below / above * math.tan(angle) ** 2
    return math.inf


def paired_ratio(ours: Sequence[float], theirs: Sequence[float]) -> Interval:
    """The geometric mean of the pairs' ratios, with Student's interval."""
    logs = [math.log(a / b) for a, b in zip(ours, theirs, strict=True)]
    student = math.sqrt(f_quantile(0.95, 1, len(logs) - 1))
    half = student * statistics.stdev(logs) / math.sqrt(len(logs))
    mean = statistics.fmean(logs)
    return Interval(math.exp(mean), math.exp(mean - half), math.exp(mean + half))


def spread(values: Sequence[float]) -> float:
    """The standard deviation in logarithms: near enough, as a share of the mean."""
    return statistics.stdev(math.log(value) for value in values)


def spread_ratio(ours: Sequence[float], theirs: Sequence[float]) -> Interval:
    ratio = spread(ours) / max(spread(theirs), 1e-12)
    factor = math.sqrt(f_quantile(0.975, len(ours) - 1, len(theirs) - 1))
    return Interval(ratio, ratio / factor, ratio * factor)
