"""The peer comparison's statistics and verdicts, on plain numbers."""

import contextlib
import io
import unittest

import compare
from intervals import f_quantile, paired_ratio


def verdict(ours, theirs):
    rounds = {"clbench": [{"h2d": rate} for rate in ours],
              "cuda": [{"h2d": rate} for rate in theirs]}
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        return compare.report(rounds, {})


class Intervals(unittest.TestCase):
    def test_quantiles_match_the_tables(self):
        self.assertAlmostEqual(f_quantile(0.95, 1, 4) ** 0.5, 2.776, places=2)
        self.assertAlmostEqual(f_quantile(0.975, 9, 9), 4.026, places=2)

    def test_drift_that_both_sides_share_cancels(self):
        ratio = paired_ratio([2, 4, 8, 16, 32], [1, 2, 4, 8, 16])
        self.assertAlmostEqual(ratio.low, 2)
        self.assertAlmostEqual(ratio.high, 2)

    def test_a_target_is_missed_only_by_the_whole_interval(self):
        self.assertTrue(verdict([90, 104, 93, 101, 95], [104, 94, 105, 97, 100]))
        self.assertFalse(verdict([90, 91, 89, 90, 91], [100, 101, 99, 100, 100]))
