"""What every plot needs."""

from importlib.util import find_spec
from pathlib import Path

from pqrig.errors import RequestError

PLOT_SUFFIXES = (".svg", ".png", ".pdf")


def check_plot(path: Path) -> None:
    if path.suffix.lower() not in PLOT_SUFFIXES:
        raise RequestError(f"A plot's name ends in {', '.join(PLOT_SUFFIXES)}; {path} does not.")
    if not find_spec("matplotlib"):
        raise RequestError("Plots need matplotlib. Install it with `pip install 'pqrig[synth]'`.")
