"""A tip about the raw data, passed on by a classmate, must not solve a case."""

from collections import Counter

import numpy as np
import pandas as pd

import reference
from autograder.labs.lab00_prediction import test_case as lab00
from autograder.labs.lab04_bayes_factors import test_case as lab04
from autograder.labs.lab05_waic import case_solutions as lab05
from autograder.labs.lab06_rolling_forecasts import case_solutions as lab06
from labkit import lab00_case, lab04_case, lab05_case, lab06_case
from labkit.cases import Stream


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


def test_striking_out_the_wildest_priors_does_not_leave_the_adviser():
    left, places = 0, []
    for entry in lab00_case.BANK:
        city = lab00_case.dealt(entry, Stream("any"))
        adviser = lab00_case.ADVISERS.index(lab00.analyse(city).adviser)
        wild = np.array(
            [(abs(b[2]), V[2, 2] * d / (a - 1), d / (a - 1)) for b, V, a, d in city.priors.values()]
        )
        spared = set(range(len(wild))) - set(wild.argmax(axis=0))
        left += (adviser in spared) / max(len(spared), 1)
        places.append(np.sum(wild > wild[adviser], axis=0))
    assert left < 0.4 * len(places)
    assert all(np.bincount(one).max() < 0.45 * len(places) for one in np.transpose(places))


def test_the_winning_depot_has_no_usual_place_by_trials_share_or_p_value():
    places = []
    for entry in lab04_case.BANK:
        y, n, (sure, reach) = entry["successes"], entry["trials"].astype(float), entry["statement"]
        assert n.max() <= 5000  # the range of the tasks, whose functions the case uses
        a = lab04.matching_a(0.5 - reach / 100, sure / 100)
        tips = np.array([n, abs(y / n - 0.5), (y - n / 2) ** 2 / n]).T
        places.append(np.sum(tips > tips[reference.log_bayes_factor(y, n, a).argmax()], axis=0))
    assert all(np.bincount(one).max() < 0.35 * len(places) for one in np.transpose(places))
