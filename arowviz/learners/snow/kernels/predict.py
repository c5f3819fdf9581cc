"""From an example to each node's activation, each cloud's score and the winner."""

import numba
import numpy as np

from arowviz.compiled import helper, kernel
from arowviz.compiled.vectors import add_run, prefetch
from arowviz.data.labels import NO_LABEL
from arowviz.learners.snow.kernels.layout import BAYES, Batch, Clouds, Reading, Work
from arowviz.learners.snow.kernels.links import BY_NODE, ELIGIBLE, FIXED_SLOT, SIZE, START, Links, extent

NEVER_SEEN = -1e8  # naive Bayes' log prior for a target without examples
REST = -2  # a single target's "no"


@numba.njit(no_cpython_wrapper=True)
def scratch(clouds: Clouds, batch: Batch, order: np.ndarray) -> Work:
    longest, starts = 1, batch.entries.starts
    for row in order:
        longest = max(longest, 1 + np.int64(starts[row + 1] - starts[row]))
    nodes, classes = len(clouds.nodes), len(clouds.starts) - 1
    by_node, by_class, flags = np.zeros((4, nodes)), np.zeros((2, classes)), np.zeros((2, classes), np.bool_)
    slots, strengths, found = np.empty(longest, np.uint32), np.empty(longest), np.empty(longest, np.int64)
    sums, linked, outputs, votes = by_node[0], by_node[1], by_node[2], by_node[3]
    return Work(slots, strengths, found, sums, linked, outputs, votes, by_class[0], by_class[1], flags[0], flags[1])


@helper
def gather(clouds: Clouds, reading: Reading, batch: Batch, row: int, work: Work) -> int:
    """Lay out a row's entries, labels and candidates. Returns the number of entries."""
    start, stop = np.int64(batch.entries.starts[row]), np.int64(batch.entries.starts[row + 1])
    fixed_at = batch.fixed_places[row] if len(batch.fixed_places) else 0
    for i in range(stop - start):
        to = np.uint64(i + (reading.fixed and i >= fixed_at))
        work.slots[to] = batch.entries.columns[np.uint64(start + i)] + 1
        work.strengths[to] = batch.entries.values[np.uint64(start + i)]
    if reading.fixed:
        work.slots[fixed_at], work.strengths[fixed_at] = FIXED_SLOT, 1.0

    lists = batch.candidates
    listed = lists.starts[row + 1] > lists.starts[row]
    for target in range(len(work.allowed)):
        work.is_label[target] = False
        work.allowed[target] = not listed and clouds.starts[target + 1] > clouds.starts[target]
    if listed:
        for item in range(lists.starts[row], lists.starts[row + 1]):
            target = np.int64(lists.columns[item])
            if target < len(work.allowed):
                work.allowed[target] = clouds.starts[target + 1] > clouds.starts[target]
    for item in range(batch.labels.starts[row], batch.labels.starts[row + 1]):
        if batch.labels.columns[item] < len(work.is_label):
            work.is_label[batch.labels.columns[item]] = True
    return stop - start + reading.fixed


@helper
def sum_links(links: Links, work: Work, n: int, with_strengths: bool) -> None:
    """Every node's sum at once, feature by feature."""
    sums, linked = work.sums, work.linked
    for node in range(len(sums)):
        sums[node] = linked[node] = 0.0
    for entry in range(n):
        if work.slots[entry] < len(links.directory):
            first = links.directory[work.slots[entry], START]
            prefetch(links.weight, first)
            prefetch(links.node, first)
    for entry in range(n):
        slot, strength = work.slots[entry], work.strengths[entry]
        if slot >= len(links.directory):
            continue
        start, stop = extent(links, slot)
        if links.directory[slot, SIZE] == BY_NODE:
            add_run(sums, strength, links.weight, np.int64(start), min(np.int64(stop - start), len(sums)))
        else:
            for link in range(start, stop):
                sums[np.uint32(links.node[link])] += links.weight[link] * strength
        if with_strengths:
            for link in range(start, stop):
                if links.state[link] == ELIGIBLE:
                    linked[links.node[link]] += strength


@helper
def activate(links: Links, clouds: Clouds, reading: Reading, batch: Batch, work: Work, n: int) -> None:
    """Fill in each node's sum and output, and each allowed cloud's activation."""
    smoothed = reading.smoothing != 0 or clouds.has_bayes
    sum_links(links, work, n, smoothed)
    total = 0.0
    if smoothed:
        for entry in range(n):
            total += work.strengths[entry]
    for target in range(len(work.allowed)):
        work.activation[target] = 0.0 if work.allowed[target] else -np.inf
    for index in range(len(clouds.nodes)):
        node, output = clouds.nodes[index], work.sums[index]
        if smoothed:
            unlinked = total - work.linked[index]
            if reading.labels_are_features:
                for entry in range(n):
                    unlinked -= work.strengths[entry] * (work.slots[entry] == batch.own_slots[node.target])
            if node.rule != BAYES:
                output -= reading.smoothing * unlinked
            else:
                output -= reading.bayes_smoothing * unlinked
                if node.positives:
                    seen = np.log(node.positives)
                    output += seen - np.log(node.positives + node.negatives) - seen * work.linked[index]
                else:
                    output += NEVER_SEEN
        work.outputs[index] = output
        work.activation[node.target] += np.exp(output) if node.rule == BAYES and not clouds.logarithmic else output


@helper
def vote(clouds: Clouds, work: Work) -> None:
    """Each cloud's score: its nodes' sigmoids, weighted by confidence."""
    for target in range(len(work.allowed)):
        score = confidence = 0.0
        for member in range(clouds.starts[target], clouds.starts[target + 1]):
            index = clouds.members[member]
            node, output = clouds.nodes[index], work.outputs[index]
            work.votes[index] = np.exp(output) if node.rule == BAYES else 1 / (1 + np.exp(node.threshold - output))
            score += node.confidence * work.votes[index]
            confidence += node.confidence
        work.score[target] = score / confidence if work.allowed[target] else 0.0


@helper
def lead(clouds: Clouds, work: Work, one: int, other: int) -> float:
    """How far `one` ranks above `other`: by score and then by activation."""
    by_score = 0.0 if clouds.alike else work.score[one] - work.score[other]
    return by_score if by_score != 0 else work.activation[one] - work.activation[other]


@helper
def winner(clouds: Clouds, reading: Reading, work: Work) -> int:
    """The best allowed target, lowest first on ties; NO_LABEL if it leads by too little."""
    if reading.single_target:
        return clouds.nodes[0].target if work.outputs[0] >= clouds.nodes[0].threshold else REST
    best = second = NO_LABEL
    for target in range(len(work.allowed)):
        if work.allowed[target]:
            if best < 0 or lead(clouds, work, target, best) > 0:
                best, second = target, best
            elif second < 0 or lead(clouds, work, target, second) > 0:
                second = target
    if reading.least_gap > 0 and second >= 0 and work.score[best] - work.score[second] < reading.least_gap:
        return NO_LABEL
    return best


@helper
def is_right(reading: Reading, batch: Batch, row: int, work: Work, target: int) -> bool:
    """Any label counts, unless the others are features: then only the first does."""
    return work.is_label[target] and (
        not reading.labels_are_features or batch.labels.columns[batch.labels.starts[row]] == target
    )


@helper
def correct(clouds: Clouds, reading: Reading, batch: Batch, row: int, work: Work, prediction: int) -> bool:
    if reading.single_target:
        return (prediction != REST) == work.is_label[clouds.nodes[0].target]
    return prediction >= 0 and is_right(reading, batch, row, work, prediction)


@kernel
def predict(
    links: Links, clouds: Clouds, reading: Reading, batch: Batch, order: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, Work]:
    """By row: activations, scores, the winner and whether it is right. Also the last row's workings."""
    work = scratch(clouds, batch, order)
    activation, score = np.empty((len(order), len(work.allowed))), np.empty((len(order), len(work.allowed)))
    winners, right = np.empty(len(order), np.int32), np.empty(len(order), np.bool_)
    for t in range(len(order)):
        activate(links, clouds, reading, batch, work, gather(clouds, reading, batch, order[t], work))
        vote(clouds, work)
        winners[t] = winner(clouds, reading, work)
        right[t] = correct(clouds, reading, batch, order[t], work, winners[t])
        for target in range(len(work.allowed)):
            activation[t, target], score[t, target] = work.activation[target], work.score[target]
    return activation, score, winners, right, work
