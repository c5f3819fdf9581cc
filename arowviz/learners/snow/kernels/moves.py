"""Promotions and demotions. A round's are planned first and made together, so that each link is read once."""

from typing import Any

from arowviz.compiled import helper
from arowviz.learners.snow.kernels.layout import MOVERS, WINNOW, Work


@helper
def plan(work: Work, index: int, multiply: bool, amount: float, scaled: bool) -> None:
    """Plan to multiply a node's links by `amount`, or to add it; `scaled` by each entry's strength."""
    move, work.movers[work.sizes[MOVERS]] = work.moves[index], index
    move.due, move.multiply, move.amount, move.scaled = True, multiply, amount, scaled and not work.boolean
    work.sizes[MOVERS] += 1


@helper
def plan_update(work: Work, node: Any, index: int, relative: bool, size: int, promote: bool) -> None:
    """`size` is the number of entries, with the labels."""
    total, winnow = work.sums[index], node.rule == WINNOW
    amount = node.promotion if promote else node.demotion if winnow else -node.promotion
    relative = relative and total != 0
    if relative:
        amount = amount * node.threshold / total if winnow else (amount + node.threshold - total) / size
    plan(work, index, winnow, amount, not relative)


@helper
def step_of(move: Any) -> tuple[bool, float, bool]:
    """A move as plain numbers, which a loop can hold in registers."""
    return move.multiply, move.amount, move.scaled


@helper
def moved(weight: float, step: tuple[bool, float, bool], strength: float) -> float:
    multiply, amount, scaled = step
    strength = strength if scaled else 1.0
    if not multiply:
        return weight + amount * strength
    return weight * (amount if strength == 1 else amount**strength)
