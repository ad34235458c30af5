"""Sets straight the lines of a page that was photographed at an angle.

Its rows then meet in a point far to one side, and its columns in one above or below. The slopes of the lines
of text say roughly where the first lies, and both are settled by what then lines up best.
"""

import cmath
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.float64]

_FEWEST_LINES = 4
_CORNER_ERROR = 0.06  # of a line's height
_MOST_TAPER = 0.5  # by which things at one edge are larger than in the middle
_MOST_LEAN = 0.3
_WORTH_OF_A_MATCH = 3  # in log-likelihood, for each two pieces that come to lie in one row
_MOST_JUDGED = 300


def flattening(outlines: list[list[complex]]) -> Callable[[complex], complex]:
    """Maps a point to where it would be in a scan. The lines must run roughly from left to right."""
    if len(outlines) < _FEWEST_LINES:
        return lambda point: point
    corners = np.array(outlines[:_MOST_JUDGED])
    origin = complex(corners.mean())
    corners = corners - origin
    centres, height = corners.mean(axis=1), float(np.median(abs(corners[:, 3] - corners[:, 0])))
    slope, taper = _rows(centres, corners[:, 1] - corners[:, 0], height)

    def level(point: complex) -> complex:
        return complex(point.real, point.imag - slope * point.real) / _scale(taper, point.real)

    starts, ends = (
        np.array([level(point) for point in corners[:, side].mean(axis=1)]) for side in ([0, 3], [1, 2])
    )
    lean, spread = _columns(starts, ends, height)

    def flat(point: complex) -> complex:
        at = level(point - origin)
        return origin + complex(at.real - lean * at.imag, at.imag) / _scale(spread, at.imag)

    return flat


def heading(outlines: list[list[complex]]) -> float:
    """The direction in which most of the text runs, in radians."""
    return cmath.phase(sum((one[1] - one[0]) * abs(one[1] - one[0]) for one in outlines) or 1)


def _scale(taper: float, distance: float) -> float:
    return max(1 + taper * distance, 1 - _MOST_TAPER)


def _rows(
    centres: NDArray[np.complex128], runs: NDArray[np.complex128], height: float
) -> tuple[float, float]:
    """The slope of the middle row, and how much steeper a row is for each pixel further down."""
    weights = abs(runs) / (_CORNER_ERROR * height)
    slopes = runs.imag / np.maximum(runs.real, 1)
    is_text = abs(slopes) < _MOST_LEAN  # and no stamp
    design = (np.stack([np.ones(len(centres)), centres.imag], axis=1) * weights[:, None])[is_text]
    reach = max(float(abs(centres.real).max() + abs(runs).max() / 2), 1)
    precision = design.T @ design + np.diag([1 / _MOST_LEAN, 2 * reach / _MOST_TAPER]) ** 2
    likeliest = np.linalg.solve(precision, design.T @ (slopes * weights)[is_text])
    steps = _grid(np.linspace(-3, 3, 25), np.linspace(-3, 3, 25))
    tried = likeliest + steps @ np.linalg.cholesky(np.linalg.inv(precision)).T
    scales = np.maximum(1 + tried[:, 1:] * centres.real, 1 - _MOST_TAPER)
    gaps = np.diff(np.sort((centres.imag - tried[:, :1] * centres.real) / scales))
    matches = np.exp(-((gaps / (0.15 * height)) ** 2)).sum(axis=1)
    slope, taper = tried[np.argmax(_WORTH_OF_A_MATCH * matches - (steps**2).sum(axis=1) / 2)]
    return float(slope), float(taper)


def _columns(
    starts: NDArray[np.complex128], ends: NDArray[np.complex128], height: float
) -> tuple[float, float]:
    """The same for columns, of which only the lines' ends tell. In doubt they are left as they are."""
    reach = max(float(abs(starts.imag).max()), height)
    tried = _grid(np.linspace(-_MOST_LEAN, _MOST_LEAN, 121), np.linspace(-0.6, 0.6, 61) * _MOST_TAPER / reach)
    matches = np.zeros(len(tried))
    for edge in (starts, ends):
        places = np.sort((edge.real - tried[:, :1] * edge.imag) / (1 + tried[:, 1:] * edge.imag))
        # Neighbours alone would match along a slanted margin too.
        for apart in (2, 4, 8, 16):
            gaps = places[:, apart:] - places[:, :-apart]
            matches += np.exp(-((gaps / (0.25 * height)) ** 2)).sum(axis=1)
    best = int(np.argmax(matches))
    lean, spread = tried[best] if matches[best] > 1.3 * matches[len(tried) // 2] + 3 else (0, 0)
    return float(lean), float(spread)


def _grid(first: Numbers, second: Numbers) -> Numbers:
    return np.stack(np.meshgrid(first, second), axis=-1).reshape(-1, 2)
