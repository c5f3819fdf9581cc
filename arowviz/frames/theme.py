"""The colour of each tone, in the light theme and the dark."""

from pathlib import Path

import numpy as np

STATIC = Path(__file__).parents[1] / "static"
FONT = 'Inter, "Segoe UI", system-ui, -apple-system, "Helvetica Neue", Arial, sans-serif'

# Classes follow Okabe and Ito's palette for colour-blind readers. Shape or dash backs every colour.
TONES = {
    "page": ("#f3f4f7", "#101218"),
    "card": ("#ffffff", "#1a1d26"),
    "rule": ("#e2e4eb", "#2d3140"),
    "grid": ("#eff0f4", "#232733"),
    "ink": ("#1c2030", "#e8eaf2"),
    "muted": ("#656c82", "#9aa1b6"),
    "accent": ("#5b46e0", "#9d8cff"),
    "mistake": ("#d6331f", "#ff7561"),
    "learner0": ("#5b46e0", "#9d8cff"),
    "learner1": ("#00897f", "#35cdbd"),
    "learner2": ("#b9398a", "#f283c7"),
    "learner3": ("#8a6300", "#dcb955"),
    "learner4": ("#2f6f9f", "#7ab8e6"),
    "learner5": ("#587a12", "#a9cf58"),
    "class0": ("#0072b2", "#56b4e9"),
    "class1": ("#dd9000", "#f0b030"),
    "class2": ("#cc79a7", "#e598c2"),
    "class3": ("#009e73", "#3dcba3"),
    "class4": ("#56b4e9", "#3d82e0"),
    "class5": ("#8c5a2b", "#c48f5c"),
    "class6": ("#8f8a00", "#e6dc4a"),
    "class7": ("#5c6070", "#b4b8c8"),
    "term0": ("#3d94cc", "#69b5e6"),
    "term1": ("#cf8400", "#e8ad45"),
    "term2": ("#8e95a8", "#7d849a"),
}
_VARIABLES = "".join(f"--{tone}: light-dark({light}, {dark});" for tone, (light, dark) in TONES.items())


def colour(tone: str, dark: bool) -> str:
    return TONES[tone][dark]


def shaded_pixels(shares: np.ndarray, tone: str, opposite: str, dark: bool) -> np.ndarray:
    """RGBA bytes for shares from −1 to 1."""
    palette = np.array([list(bytes.fromhex(colour(one, dark)[1:] + "00")) for one in (tone, opposite)], np.uint8)
    pixels = palette[(shares < 0).astype(int)]
    pixels[..., 3] = 255 * np.abs(shares)
    return pixels


def stylesheets(*files: Path) -> list[str]:
    """The tones as CSS variables, the shared rules, and a component's own."""
    sheets = [path.read_text(encoding="utf-8") for path in (STATIC / "base.css", *files)]
    return [f":host {{ {_VARIABLES} --font: {FONT}; }}", *sheets]
