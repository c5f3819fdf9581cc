"""SNoW's training round: predict, count, then promote or demote."""

from typing import Any

import numpy as np

from arowviz.compiled import frugal, helper
from arowviz.learners.snow.kernels.layout import (
    BAYES,
    CONSERVATIVE,
    GRADIENT,
    MOVERS,
    WINNOW,
    Batch,
    Clouds,
    Reading,
    Training,
    Work,
)
from arowviz.learners.snow.kernels.moves import plan, plan_update
from arowviz.learners.snow.kernels.predict import activate, best_of, correct, gather, is_right, lead, vote, winner
from arowviz.learners.snow.kernels.stores import (
    Store,
    count_in,
    eligible_link,
    lacks_room,
    make_moves,
    node_sum,
    sum_links,
)


@helper
def _margin(clouds: Clouds, reading: Reading, batch: Batch, row: int, work: Work) -> float:
    """The best right target's lead over the best wrong one. NaN if either is missing."""
    if reading.single_target:
        node = clouds.nodes[0]
        return (work.outputs[0] - node.threshold) * (1 if work.is_label[node.target] else -1)
    right = np.int64(-1)
    for target in range(len(work.allowed)):
        work.ranked[target] = work.allowed[target]
    for item in range(batch.labels.starts[row], batch.labels.starts[row + 1]):
        label = np.int64(batch.labels.columns[item])
        if label < len(work.allowed) and work.allowed[label] and is_right(reading, batch, row, work, label):
            right = label if right < 0 or lead(clouds, work, label, right) > 0 else right
            work.ranked[label] = False
    wrong = best_of(clouds, work, work.ranked)
    return lead(clouds, work, right, wrong) if right >= 0 and wrong >= 0 else np.nan


@helper
def _counter(clouds: Clouds, training: Training, batch: Batch, row: int) -> int:
    """A node of the row's first label that will count it, or -1."""
    if training.counting and batch.labels.starts[row + 1] > batch.labels.starts[row]:
        target = np.int64(batch.labels.columns[batch.labels.starts[row]])
        if target + 1 < len(clouds.starts) and clouds.starts[target + 1] > clouds.starts[target]:
            return clouds.members[clouds.starts[target]]
    return -1


@helper
def _count(
    links: Store, clouds: Clouds, training: Training, batch: Batch, work: Work, n: int, alone: bool, fresh: bool
) -> int:
    """Count the example in each allowed node. Returns how many links it made eligible.

    `alone` says that each node goes by its threshold. `fresh` is as for `count_in`.
    """
    new_links = 0
    for index in range(len(clouds.nodes)):
        node = clouds.nodes[index]
        target = np.uint32(node.target)
        allowed, positive = work.allowed[target], work.is_label[target]
        node.positives += allowed & positive
        node.negatives += allowed & ~positive
        if allowed & (positive | (training.full & (node.rule != BAYES))):
            own, least = batch.own_slots[target], 1 if node.rule == BAYES else training.eligibility
            ripened = count_in(links, node, index, own, least, work, n, fresh)
            # New links take part in this very round, unless they can only add to a sum that is high enough.
            rising = alone & batch.boolean & (node.initial_weight >= 0)
            if ripened and not (rising & positive & (work.sums[index] >= node.threshold + training.above)):
                work.sums[index] = node_sum(links, index, work, n)
            new_links += ripened
    return new_links


@helper
def _size(reading: Reading, batch: Batch, row: int, n: int) -> int:
    """The number of an example's entries, with its labels."""
    return n if reading.labels_are_features else n + np.int64(batch.labels.starts[row + 1] - batch.labels.starts[row])


@helper
def _are_finite(numbers: np.ndarray) -> bool:
    finite = True
    for index in range(len(numbers)):
        finite &= np.isfinite(numbers[index])
    return finite


@helper
def _carry_out(links: Store, work: Work, n: int) -> None:
    if work.sizes[MOVERS]:
        make_moves(links, work, n)
        for index in work.movers[: work.sizes[MOVERS]]:
            work.moves[index].due = False
        work.sizes[MOVERS] = 0


@helper
def _blame(clouds: Clouds, training: Training, node: Any) -> None:
    node.mistakes += 1
    if training.voting and clouds.starts[node.target + 1] - clouds.starts[node.target] > 1:
        node.confidence /= 1 + 2 / (100 + node.mistakes)


@helper
def _each_for_itself(clouds: Clouds, training: Training, work: Work, size: int) -> tuple[int, int]:
    """Returns the promotions and demotions."""
    promotions = demotions = 0
    for index in range(len(clouds.nodes)):
        node = clouds.nodes[index]
        target, total = np.uint32(node.target), work.sums[index]
        positive = work.is_label[target]
        wrong = (positive & (total < node.threshold + training.above)) | (
            ~positive & (total >= node.threshold - training.below)
        )
        if wrong and work.allowed[target] and node.rule != BAYES:
            plan_update(work, node, index, training.relative, size, positive)
            _blame(clouds, training, node)
            promotions, demotions = promotions + positive, demotions + (not positive)
    return promotions, demotions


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
    links: Store,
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
            _carry_out(links, work, sizes[0])
        for target in (lower, upper):
            for member in range(clouds.starts[target], clouds.starts[target + 1]):
                index = clouds.members[member]
                work.sums[index] = _smoothed_sum(links, reading, index, batch.own_slots[target], work, sizes[0])


@helper
def _smoothed_sum(links: Store, reading: Reading, index: int, own: int, work: Work, n: int) -> float:
    total = 0.0
    for entry in range(n):
        link = eligible_link(links, work.slots[entry], index)
        if link >= 0:
            total += links.weight[link] * work.strengths[entry]
        elif work.slots[entry] != own:
            total -= reading.smoothing * work.strengths[entry]
    return total


@frugal
def learn(
    links: Store,
    clouds: Clouds,
    reading: Reading,
    training: Training,
    batch: Batch,
    order: np.ndarray,
    work: Work,
    aim: int | None,
    trace: np.ndarray,
) -> tuple[int, int]:
    """Returns the rounds played and, if it stopped for want of room, the pool that it needs.

    `aim` is None where each node goes by its threshold, and Numba then leaves the other ways uncompiled.
    """
    for t in range(len(order)):
        row, entry = order[t], trace[t]
        n = gather(clouds, reading, batch, order, t, work)
        # The prediction comes before counting, which would tell it the label.
        activate(links, clouds, reading, batch, work, n, _counter(clouds, training, batch, row))
        needed = lacks_room(links, work) * training.counting
        if needed or not _are_finite(work.outputs):
            return t, needed
        if not clouds.alike or reading.least_gap > 0:
            vote(clouds, work)
        entry.prediction = winner(clouds, reading, work)
        entry.margin = _margin(clouds, reading, batch, row, work)
        entry.mistake = entry.margin <= 0 or not correct(clouds, reading, batch, row, work, entry.prediction)

        entry.promotions = entry.demotions = 0
        entry.new_links = (
            _count(links, clouds, training, batch, work, n, aim is None, False) if training.counting else 0
        )
        sizes = n, _size(reading, batch, row, n)
        if aim is None:
            if training.updating:
                entry.promotions, entry.demotions = _each_for_itself(clouds, training, work, sizes[1])
        elif aim == GRADIENT:
            _descend(clouds, training, batch, row, work, entry)
        else:
            _constrain(links, clouds, reading, training, aim == CONSERVATIVE, batch, row, work, sizes, entry)
        _carry_out(links, work, n)
        entry.update = entry.promotions + entry.demotions > 0 or (clouds.has_bayes and training.counting)
    return len(order), 0


@frugal
def learn_untraced(
    links: Store, clouds: Clouds, reading: Reading, training: Training, batch: Batch, order: np.ndarray, work: Work
) -> tuple[int, int]:
    """`learn` without an aim and without predicting, for a network that began empty with these settings."""
    for t in range(len(order)):
        n = gather(clouds, reading, batch, order, t, work)
        sum_links(links, work, n, False, _counter(clouds, training, batch, order[t]))
        needed = lacks_room(links, work) * training.counting
        if needed or not _are_finite(work.sums):
            return t, needed
        if training.counting:
            _count(links, clouds, training, batch, work, n, True, True)
        if training.updating:
            _each_for_itself(clouds, training, work, _size(reading, batch, order[t], n))
            _carry_out(links, work, n)
    return len(order), 0
