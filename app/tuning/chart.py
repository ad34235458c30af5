"""Score against the number of trajectories, as an SVG file that stands alone."""

import math
from html import escape

from app.evaluation.summary import SCORES
from app.tuning.comparing import Comparison

_WIDTH, _HEIGHT = 640, 380
_LEFT, _RIGHT, _TOP, _BOTTOM = 56, 590, 64, 320
_BLUE, _GREY = "#3f7ad6", "#7a828e"  # both can be read on white and on black


def learning_curve(comparison: Comparison, title: str) -> str:
    points = comparison.points
    most = max(point.trajectories for point in points)
    top = max(20, 20 * math.ceil(max(point.interval[1] for point in points) / 20))

    def x(trajectories: int) -> str:
        return f"{_LEFT + 24 + (_RIGHT - _LEFT - 48) * trajectories / most:.1f}"

    def y(score: float, shift: int = 0) -> str:
        return f"{_BOTTOM - (_BOTTOM - _TOP) * score / top + shift:.1f}"

    measure = SCORES.get(comparison.measure, comparison.measure)
    shapes = [
        f'<text x="{_LEFT}" y="24" font-size="16">{escape(title)}</text>',
        f'<text x="{_LEFT}" y="44">{escape(measure)}, % of {comparison.count:,}, with 95% intervals</text>',
        f'<text x="{(_LEFT + _RIGHT) // 2}" y="{_BOTTOM + 44}" text-anchor="middle">'
        "Trajectories trained on (0 is the base model, prompted with examples)</text>",
    ]
    for tick in range(0, top + 1, top // 4):
        shapes.append(f'<path d="M{_LEFT} {y(tick)}H{_RIGHT}" stroke="{_GREY}" stroke-opacity=".3"/>')
        shapes.append(f'<text x="{_LEFT - 8}" y="{y(tick, 4)}" text-anchor="end">{tick}</text>')
    line = " ".join(f"{x(point.trajectories)},{y(point.score)}" for point in points)
    shapes.append(f'<polyline points="{line}" fill="none" stroke="{_BLUE}" stroke-width="2"/>')
    for point in points:
        at, (low, high) = x(point.trajectories), point.interval
        shapes += [
            f'<path d="M{at} {y(low)}V{y(high)}" stroke="{_BLUE}"/>',
            f'<circle cx="{at}" cy="{y(point.score)}" r="4" fill="{_BLUE}"/>',
            f'<text x="{float(at) + 8:.1f}" y="{y(point.score, 18)}" fill="{_BLUE}">{point.score:.1f}</text>',
            f'<text x="{at}" y="{_BOTTOM + 20}" text-anchor="middle">{point.trajectories:,}</text>',
        ]
    spoken = "; ".join(f"{point.score:.1f} after {point.trajectories}" for point in points)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {_HEIGHT}" width="{_WIDTH}" '
        f'role="img" aria-label="{escape(measure)}: {spoken}" '
        f'font-family="sans-serif" font-size="13" fill="{_GREY}">\n' + "\n".join(shapes) + "\n</svg>\n"
    )
