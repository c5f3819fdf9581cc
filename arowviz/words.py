"""Numbers and lists as a sentence spells them."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice
from os.path import commonprefix

import numpy as np

PLAIN_NUMBER = r"[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?"


def number(value: float, digits: int = 3) -> str:
    """`value` to `digits` significant digits, with a true minus sign and whole thousands."""
    if math.isnan(value):
        return "none"
    text = f"{value:,.0f}" if 10**digits - 0.5 <= abs(value) < 1e9 else f"{value + 0.0:,.{digits}g}"
    return text.replace("-", "−")


def count(amount: int | np.integer, noun: str, plural: str | None = None) -> str:
    return f"{amount:,} {noun if amount == 1 else plural or noun + 's'}"


def percent(share: float) -> str:
    return f"{number(100 * share, 2 if share < 0.1 else 3)}%"


def shorten(text: object, width: int = 40) -> str:
    text = str(text)
    return text if len(text) <= width else text[: width - 1] + "…"


def told_apart(names: Sequence[str], width: int) -> list[str]:
    """Shortened names. Those that would then look alike lose the start that they share instead."""
    alike = defaultdict(list)
    for name in names:
        alike[shorten(name, width)].append(name)
    shared = {short: commonprefix(group) for short, group in alike.items() if len(set(group)) > 1}  # noqa: RUF071
    # Whole words are easier to recognise.
    cuts = {short: len(re.sub(r"[^\W_]+$", "", start) or start) for short, start in shared.items()}
    shorts = (shorten(name, width) for name in names)
    return [
        shorten("…" + name[cuts[short] :], width) if short in cuts and name[cuts[short] :] else short
        for name, short in zip(names, shorts, strict=True)
    ]


def fold(name: str) -> str:
    """What is left of a name when case and spacing are set aside."""
    return " ".join(name.casefold().split())


def numbered(names: Sequence[str]) -> list[str]:
    """The names, numbered where they repeat."""
    totals = Counter(names)
    return [f"{name} {names[: i + 1].count(name)}" if totals[name] > 1 else name for i, name in enumerate(names)]


def sentence_case(message: str) -> str:
    return message[:1].upper() + message[1:] + "." * (not message.endswith("."))


def listing(items: Iterable[object], most: int = 6) -> str:
    shown = [shorten(item) for item in islice(items, most + 1)]
    return ", ".join(shown[:most] + ["…"] * (len(shown) > most))
