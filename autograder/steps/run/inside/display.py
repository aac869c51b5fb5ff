"""An IPython shell whose printed text, rich displays and figures become notebook outputs."""

import base64
import io
from typing import Any

import matplotlib.pyplot as plt
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from matplotlib.figure import Figure
from traitlets.config import Config

FIGURE_DPI = 80
QUICK_PNG = {"compress_level": 2}
TRIMMED = "\n[The rest of this cell's output was trimmed.]\n"


class Outputs:
    """The outputs of the running cell, as [kind, content] pairs, within a size limit."""

    def __init__(self) -> None:
        self.start(0, 0)

    def start(self, text_room: int, total_room: int) -> None:
        self.items: list[list[Any]] = []
        self.text_room = text_room
        self.total_room = total_room

    @property
    def wanted(self) -> bool:
        return self.total_room > 0

    def write(self, stream: str, text: str) -> None:
        if self.text_room <= 0 or not self.wanted:
            return
        kept = text[: self.text_room]
        self.text_room -= len(kept)
        self.total_room -= len(kept)
        if not self.items or self.items[-1][0] != stream:
            self.items.append([stream, ""])
        self.items[-1][1] += kept + (TRIMMED if self.text_room <= 0 else "")

    def show(self, bundle: dict[str, Any]) -> None:
        data = {
            mime: base64.b64encode(content).decode() if isinstance(content, bytes) else content
            for mime, content in bundle.items()
            if isinstance(content, str | bytes)
        }
        if not data or not self.wanted:
            return
        self.total_room -= 100 + sum(map(len, data.values()))
        self.items.append(["display", data] if self.wanted else ["stderr", TRIMMED])


OUTPUTS = Outputs()


class Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, name: str) -> None:
        self.name = name

    def write(self, text: str) -> int:
        OUTPUTS.write(self.name, text)
        return len(text)


class Publisher(DisplayPublisher):
    def publish(self, data: Any, *args: Any, **kwargs: Any) -> None:
        OUTPUTS.show(data)

    def clear_output(self, wait: bool = False) -> None:
        OUTPUTS.items.clear()


class Shell(InteractiveShell):
    def enable_matplotlib(self, gui: str | None = None) -> tuple[None, str]:
        """Figures are always inline, whatever `%matplotlib` asks for."""
        return None, "inline"

    def system(self, cmd: str) -> None:
        OUTPUTS.write("stderr", "[Shell commands are not run during grading.]\n")

    def getoutput(self, cmd: str, *args: Any, **kwargs: Any) -> list[str]:
        self.system(cmd)
        return []


def _png(figure: Figure) -> bytes | None:
    if not OUTPUTS.wanted:
        return None
    buffer = io.BytesIO()
    # Cropping draws the figure twice. One with a layout engine, or from labkit, has no need of it.
    crop = None if figure.get_layout_engine() or figure.get_label() == "laid out" else "tight"
    figure.savefig(buffer, format="png", dpi=FIGURE_DPI, bbox_inches=crop, pil_kwargs=QUICK_PNG)
    return buffer.getvalue()


def show_figures(*args: Any, **kwargs: Any) -> None:
    try:
        for number in plt.get_fignums():
            OUTPUTS.show({"image/png": _png(plt.figure(number))})
    finally:
        plt.close("all")


def make_shell() -> Any:
    config = Config({"HistoryManager": {"enabled": False}})
    shell: Any = Shell.instance(config=config, display_pub_class=Publisher)
    shell.display_formatter.formatters["image/png"].for_type(Figure, _png)
    plt.show = show_figures
    return shell
