"""Aliases for the array types in signatures. Docstrings give the shapes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Ints = NDArray[np.integer[Any]]
type Floats = NDArray[np.floating[Any]]
type Bools = NDArray[np.bool_]
type Hashes = NDArray[np.uint64]
