"""A domain's cases include draws that recur whole, and not only ties within one argument."""

import numpy as np

from autograder.rule import Domain
from autograder.rule.domain import reals, size


def test_a_row_recurs_in_all_arguments_at_once_under_every_secret():
    domain = Domain(n=size(1, 50), mu=reals(-9, 9, "n", 6), sigma=reals(1, 9, "n"))
    for seed in range(20):
        tables = [np.column_stack(case) for case in domain.cases(np.random.default_rng(seed))]
        assert any(1 < len(np.unique(table, axis=0)) < len(table) for table in tables)
