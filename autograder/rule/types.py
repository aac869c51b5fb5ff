"""Type names shared by the rule and the labs."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
