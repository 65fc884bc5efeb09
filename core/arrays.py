"""Names for the NumPy arrays that cross module borders."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

# The element type is left open: NumPy 1 and 2 disagree on what arithmetic returns.
Floats: TypeAlias = NDArray[Any]
Ints: TypeAlias = NDArray[Any]
Mask: TypeAlias = NDArray[Any]
Point: TypeAlias = tuple[float, float, float]
