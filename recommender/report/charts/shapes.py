"""The distribution of the datasets' shapes."""

from collections.abc import Collection

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from recommender.data.profile import Profile
from recommender.report.charts.canvas import COUNTS, Chart, panels, to_chart
from recommender.report.study import LARGE_ROWS, MANY_FEATURES

_KINDS = {"real": "#0072b2", "generated": "#e69f00"}
_CLASSES = {"2": 2, "3": 3, "4–5": 4, "6–10": 6, "11+": 11}
_RAREST = {"<1%": 0, "1–5%": 0.01, "5–20%": 0.05, "20–40%": 0.2, "40%+": 0.4}


def shapes_chart(profiles: Collection[Profile]) -> Chart:
    figure, (plane, classes, rarest) = panels(1, 3, height=3.5, gap=0.2)
    kinds = {kind: [p for p in profiles if p.real == (kind == "real")] for kind in _KINDS}
    for kind, group in kinds.items():
        if group:
            x, y = COUNTS.place([(profile.rows, profile.features) for profile in group]).T
            label = f"{kind} ({len(group):,})"
            plane.plot(
                x, y, "o", color=_KINDS[kind], markersize=4.5, markeredgewidth=0, alpha=0.7, label=label
            )
    COUNTS.apply(plane.xaxis, COUNTS.limits([profile.rows for profile in profiles]))
    COUNTS.apply(plane.yaxis, COUNTS.limits([profile.features for profile in profiles]))
    plane.axvline(np.log10(LARGE_ROWS), color="#888888", linestyle=":", linewidth=1)
    plane.axhline(np.log10(MANY_FEATURES), color="#888888", linestyle=":", linewidth=1)
    plane.set(xlabel="rows", ylabel="features")
    plane.legend(loc="lower left", bbox_to_anchor=(0, 0.98), ncols=2, handletextpad=0)
    _histogram(classes, "classes", _CLASSES, [[p.classes for p in group] for group in kinds.values()])
    shares = [[profile.minority_share for profile in group] for group in kinds.values()]
    _histogram(rarest, "share of the rarest class", _RAREST, shares)
    return to_chart(
        figure, "The datasets by rows and features, by classes, and by the share of the rarest class"
    )


def _histogram(
    axes: Axes, label: str, bins: dict[str, float] | dict[str, int], kinds: list[list[float]]
) -> None:
    axes.set_autoscale_on(True)
    below = np.zeros(len(bins))
    for values, colour in zip(kinds, _KINDS.values(), strict=True):
        counts = np.histogram(values, [*bins.values(), np.inf])[0]
        axes.bar(list(bins), counts, bottom=below, color=colour)
        below = below + counts
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.xaxis.grid(False)
    axes.set(xlabel=label, ylabel="datasets", ylim=(0, below.max() * 1.05))
