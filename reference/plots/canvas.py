"""What all the plots share: colours, panels and safe text."""

from typing import TYPE_CHECKING, Any

from reference import validation as check

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Okabe and Ito's colours, which stay distinct under colour blindness.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"]
MAIN, ALERT, GREY = COLOURS[0], COLOURS[1], "#888888"


def panels(
    count: int, columns: int = 1, size: tuple[float, float] = (3.8, 2.8)
) -> tuple["Figure", list[Any]]:
    try:
        from matplotlib import pyplot
    except ImportError as error:
        raise ImportError("plots need Matplotlib: pip install matplotlib") from error

    columns = min(columns, check.count("the number of panels", count))
    rows = -(-count // columns)
    figure = pyplot.figure(figsize=(size[0] * columns, size[1] * rows + 0.4), layout="constrained")
    axes = [figure.add_subplot(rows, columns, place + 1) for place in range(count)]
    for ax in axes:
        ax.set_prop_cycle(color=COLOURS)
        ax.spines[["top", "right"]].set_visible(False)
    return figure, axes


def plain(name: Any) -> str:
    """Matplotlib would read text between dollar signs as mathematics."""
    return str(name).replace("$", r"\$")
