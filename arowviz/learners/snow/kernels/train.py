"""SNoW's training round: predict, count, then promote or demote."""

from typing import Any

import numpy as np

from arowviz.compiled import helper, kernel
from arowviz.learners.snow.kernels.count import count
from arowviz.learners.snow.kernels.layout import (
    BAYES,
    CONSERVATIVE,
    GRADIENT,
    LISTED,
    WINNOW,
    Batch,
    Clouds,
    Reading,
    Training,
    Work,
)
from arowviz.learners.snow.kernels.links import ELIGIBLE, Links, find, most_growth
from arowviz.learners.snow.kernels.moves import carry_out, plan, plan_update
from arowviz.learners.snow.kernels.predict import activate, correct, gather, is_right, lead, vote, winner


@helper
def _margin(clouds: Clouds, reading: Reading, batch: Batch, row: int, work: Work) -> float:
    """The best right target's lead over the best wrong one. NaN if either is missing."""
    if reading.single_target:
        node = clouds.nodes[0]
        return (work.outputs[0] - node.threshold) * (1 if work.is_label[node.target] else -1)
    right = wrong = np.int64(-1)
    for target in range(len(work.allowed)):
        if not work.allowed[target]:
            continue
        if is_right(reading, batch, row, work, target):
            right = target if right < 0 or lead(clouds, work, target, right) > 0 else right
        elif wrong < 0 or lead(clouds, work, target, wrong) > 0:
            wrong = target
    return lead(clouds, work, right, wrong) if right >= 0 and wrong >= 0 else np.nan


@helper
def _blame(clouds: Clouds, training: Training, node: Any) -> None:
    node.mistakes += 1
    if training.voting and clouds.starts[node.target + 1] - clouds.starts[node.target] > 1:
        node.confidence /= 1 + 2 / (100 + node.mistakes)


@helper
def _each_for_itself(clouds: Clouds, training: Training, work: Work, size: int, entry: Any) -> None:
    for index in range(len(clouds.nodes)):
        node = clouds.nodes[index]
        positive, total = work.is_label[node.target], work.sums[index]
        wrong = total < node.threshold + training.above if positive else total >= node.threshold - training.below
        if wrong and work.allowed[node.target] and node.rule != BAYES:
            plan_update(work, node, index, training.relative, size, positive)
            _blame(clouds, training, node)
            entry.promotions += positive
            entry.demotions += not positive


@helper
def _descend(clouds: Clouds, training: Training, batch: Batch, row: int, work: Work, entry: Any) -> None:
    """Move each label's nodes towards the label's strength."""
    for item in range(batch.labels.starts[row], batch.labels.starts[row + 1]):
        target = batch.labels.columns[item]
        if not (work.allowed[target] and work.is_label[target]):
            continue
        work.is_label[target] = False  # a repeated label is taught once
        for member in range(clouds.starts[target], clouds.starts[target + 1]):
            index = clouds.members[member]
            node = clouds.nodes[index]
            if node.rule != BAYES:
                step = node.promotion * (batch.labels.values[item] - work.sums[index])
                winnow = node.rule == WINNOW
                plan(work, index, winnow, np.exp(step) if winnow else step, True)
                _blame(clouds, training, node)
                entry.promotions += step >= 0
                entry.demotions += step < 0


@helper
def _cloud_sum(clouds: Clouds, work: Work, target: int) -> float:
    total = 0.0
    for member in range(clouds.starts[target], clouds.starts[target + 1]):
        total += work.sums[clouds.members[member]]
    return total


@helper
def _constrain(
    links: Links,
    clouds: Clouds,
    reading: Reading,
    training: Training,
    conservative: bool,
    batch: Batch,
    row: int,
    work: Work,
    sizes: tuple[int, int],
    entry: Any,
) -> None:
    """Enforce each label over the next, then the last over every other target."""
    labels = batch.labels.columns[batch.labels.starts[row] : batch.labels.starts[row + 1]]
    if not len(labels):
        return
    strongest = np.int64(-1)
    if conservative:
        for target in range(len(work.allowed)):
            if work.allowed[target] and (
                strongest < 0 or _cloud_sum(clouds, work, target) > _cloud_sum(clouds, work, strongest)
            ):
                strongest = target
        labels = labels[:1]
    chain = len(labels) - 1
    for pair in range(chain + len(work.allowed)):
        upper = np.int64(labels[min(pair, chain)])
        lower = np.int64(labels[pair + 1]) if pair < chain else pair - chain
        if pair >= chain and (lower != strongest or lower == upper if conservative else work.is_label[lower]):
            continue
        if not (work.allowed[upper] and work.allowed[lower]):
            continue
        if _cloud_sum(clouds, work, lower) < _cloud_sum(clouds, work, upper):
            continue
        for target, promote in ((lower, False), (upper, True)):
            for member in range(clouds.starts[target], clouds.starts[target + 1]):
                index = clouds.members[member]
                plan_update(work, clouds.nodes[index], index, training.relative, sizes[1], promote)
                clouds.nodes[index].mistakes += 1
                entry.promotions += promote
                entry.demotions += not promote
            carry_out(links, work)
        for target in (lower, upper):
            for member in range(clouds.starts[target], clouds.starts[target + 1]):
                index = clouds.members[member]
                work.sums[index] = _smoothed_sum(links, reading, index, batch.own_slots[target], work, sizes[0])


@helper
def _smoothed_sum(links: Links, reading: Reading, index: int, own: int, work: Work, n: int) -> float:
    total = 0.0
    for entry in range(n):
        link = find(links, work.slots[entry], index)
        if link >= 0 and links.state[link] == ELIGIBLE:
            total += links.weight[link] * work.strengths[entry]
        elif work.slots[entry] != own:
            total -= reading.smoothing * work.strengths[entry]
    return total


@kernel
def learn(
    links: Links,
    clouds: Clouds,
    reading: Reading,
    training: Training,
    aim: int | None,
    batch: Batch,
    order: np.ndarray,
    work: Work,
    trace: np.ndarray,
) -> tuple[int, int]:
    """Returns the rounds played and, if it stopped for want of room, the pool that it needs.

    `aim` is None where each node goes by its threshold, and Numba then leaves the other ways uncompiled.
    """
    for t in range(len(order)):
        row, entry = order[t], trace[t]
        n = gather(clouds, reading, batch, row, work)
        # The prediction comes before counting, which would tell it the label.
        activate(links, clouds, reading, batch, work, n)
        needed = links.used[0] + np.int64(work.sizes[LISTED]) * most_growth(len(clouds.nodes))
        if training.counting and needed > len(links.node):
            return t, needed
        for index in range(len(clouds.nodes)):
            if not np.isfinite(work.outputs[index]):
                return t, 0
        if not clouds.alike or reading.least_gap > 0:
            vote(clouds, work)
        entry.prediction = winner(clouds, reading, work)
        entry.margin = _margin(clouds, reading, batch, row, work)
        entry.mistake = entry.margin <= 0 or not correct(clouds, reading, batch, row, work, entry.prediction)

        entry.promotions = entry.demotions = 0
        entry.new_links = count(links, clouds, training, batch, work, n) if training.counting else 0
        n_labels = np.int64(batch.labels.starts[row + 1] - batch.labels.starts[row])
        sizes = (n, n if reading.labels_are_features else n + n_labels)
        if aim is None:
            if training.updating:
                _each_for_itself(clouds, training, work, sizes[1], entry)
        elif aim == GRADIENT:
            _descend(clouds, training, batch, row, work, entry)
        else:
            _constrain(links, clouds, reading, training, aim == CONSERVATIVE, batch, row, work, sizes, entry)
        carry_out(links, work)
        entry.update = entry.promotions + entry.demotions > 0 or (clouds.has_bayes and training.counting)
    return len(order), 0
