"""The course's data."""

from pathlib import Path

import pandas as pd


def load_delivery() -> pd.DataFrame:
    """220 simulated nights of food-delivery orders, from chapter 19 of the course's textbook.

    Columns: day_id (1 to 220), orders, temp_c (degrees above 22 C), and rain, weekend and
    subsidy (each 0 or 1).
    """
    path = Path(__file__).parent / "data" / "delivery.csv"
    return pd.read_csv(path)
