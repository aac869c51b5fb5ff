"""A tip about the raw data, passed on by a classmate, must not solve a case."""

from collections import Counter

import numpy as np
import pandas as pd

from autograder.labs.lab05_waic import case_solutions as lab05
from autograder.labs.lab06_rolling_forecasts import case_solutions as lab06
from labkit import lab05_case, lab06_case


def test_the_twins_have_no_usual_rank_by_correlation():
    ranks = Counter()
    for entry in lab05_case.BANK:
        feeds = pd.DataFrame(entry["readings"].T, columns=lab05_case.FEEDS)
        city = lab05_case.City(feeds.assign(orders=entry["orders"]))
        twins, alike = lab05.by_dropping(lab05.least_squares(city))[1], feeds.corr().abs()
        ranks[np.sum(np.triu(alike, 1) > alike.loc[twins] + 1e-12) + 1] += 1
    assert max(ranks.values()) < 0.4 * ranks.total(), ranks


def test_raw_orders_show_neither_the_changed_district_nor_its_night():
    ranks = Counter()
    for entry in lab06_case.BANK:
        rows = zip(lab06_case.DISTRICTS, entry["orders"], entry["subsidy"], strict=True)
        nights = {d: lab06_case.history(y, entry["temp_c"], entry["rain"], s) for d, y, s in rows}
        district, night = lab06.by_residuals(lab06_case.City(nights))
        raw = {d: lab06.largest_jump(table["orders"].to_numpy()) for d, table in nights.items()}
        assert abs(raw[district][1] - night) > 10
        ranks[sum(jump >= raw[district] for jump in raw.values())] += 1
    assert max(ranks.values()) < 0.4 * ranks.total(), ranks
