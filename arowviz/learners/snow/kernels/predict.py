"""From an example to each node's activation, each cloud's score and the winner."""

import numpy as np

from arowviz.compiled import frugal, helper
from arowviz.compiled.memory import LINE, prefetch
from arowviz.data.labels import NO_LABEL
from arowviz.learners.snow.kernels.layout import BAYES, FIXED_SLOT, SPARE, Batch, Clouds, Predictions, Reading, Work
from arowviz.learners.snow.kernels.stores import Store, sum_links

NEVER_SEEN = -1e8  # naive Bayes' log prior for a target without examples
REST = -2  # a single target's "no"


@helper
def _copy_slots(columns: np.ndarray, start: int, length: int, slots: np.ndarray, to: int) -> None:
    """Whole blocks are quickest, even if they run on into later rows."""
    for i in range(np.uint64(min(length, len(columns) - start))):
        slots[np.uint64(to) + i] = columns[np.uint64(start) + i] + np.uint32(1)


@helper
def _lay_out_entries(fixed: bool, batch: Batch, order: np.ndarray, t: int, work: Work) -> int:
    (starts, columns, values), row, last = batch.entries, order[t], len(order) - 1
    following, coming = np.int64(starts[order[min(t + 1, last)]]), order[min(t + 2, last)]
    first, end = np.int64(starts[coming]), np.int64(starts[coming + 1])
    for line in range(8):  # a fixed number, so that there is no branch. The processor follows a longer row by itself
        prefetch(columns, min(first + 2 * LINE * line, end))
    for entry in range(first, first if batch.boolean else end, LINE):
        prefetch(values, entry)
    start, stop = np.int64(starts[row]), np.int64(starts[row + 1])
    n = stop - start + fixed
    _copy_slots(columns, start, (stop - start + SPARE - 1) // SPARE * SPARE, work.slots, np.int64(fixed))
    _copy_slots(columns, following, np.int64(SPARE), work.slots, n)
    for i in range(np.uint64(0 if batch.boolean else stop - start)):  # the strengths start as ones
        work.strengths[i + np.uint64(fixed)] = values[np.uint64(start) + i]
    if fixed:
        fixed_at = batch.fixed_places[row] if len(batch.fixed_places) else 0
        for i in range(fixed_at):
            work.slots[i], work.strengths[i] = work.slots[i + 1], work.strengths[i + 1]
        work.slots[fixed_at], work.strengths[fixed_at] = FIXED_SLOT, 1.0
    return n


@helper
def gather(clouds: Clouds, reading: Reading, batch: Batch, order: np.ndarray, t: int, work: Work) -> int:
    """Lay out the entries, labels and candidates of row `order[t]`. Returns the number of entries."""
    row, lists = order[t], batch.candidates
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
    return _lay_out_entries(reading.fixed, batch, order, t, work)


@helper
def activate(links: Store, clouds: Clouds, reading: Reading, batch: Batch, work: Work, n: int, counter: int) -> None:
    """Fill in each node's sum and output, and each allowed cloud's activation."""
    smoothed = reading.smoothing != 0 or clouds.has_bayes
    sum_links(links, work, n, smoothed, counter)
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
        work.activation[np.uint32(node.target)] += (
            np.exp(output) if node.rule == BAYES and not clouds.logarithmic else output
        )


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
def best_of(clouds: Clouds, work: Work, among: np.ndarray) -> int:
    """The target that leads the others of those marked, lowest first on ties, or NO_LABEL."""
    best = np.int64(0)
    while best < len(among) and not among[best]:
        best += 1
    if best == len(among):
        return NO_LABEL
    if clouds.alike:  # the usual case, without branches that the processor could not foresee
        top = work.activation[best]
        for target in range(np.uint64(best + 1), np.uint64(len(among))):
            activation = work.activation[target] if among[target] else -np.inf
            best, top = np.int64(target) if activation > top else best, activation if activation > top else top
    else:
        for other in range(best + 1, len(among)):
            best = other if among[other] and lead(clouds, work, other, best) > 0 else best
    return best


@helper
def winner(clouds: Clouds, reading: Reading, work: Work) -> int:
    """The best allowed target; NO_LABEL if it leads by too little."""
    if reading.single_target:
        return clouds.nodes[0].target if work.outputs[0] >= clouds.nodes[0].threshold else REST
    best = best_of(clouds, work, work.allowed)
    if reading.least_gap > 0:
        for target in range(len(work.allowed)):
            if work.allowed[target] and target != best and work.score[best] - work.score[target] < reading.least_gap:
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
    return prediction >= 0 and is_right(reading, batch, row, work, np.int64(prediction))


@frugal
def predict(
    links: Store, clouds: Clouds, reading: Reading, batch: Batch, order: np.ndarray, work: Work, out: Predictions
) -> None:
    """Leaves the last row's workings in `work`."""
    activation, score, winners, right = out
    for t in range(len(order)):
        activate(links, clouds, reading, batch, work, gather(clouds, reading, batch, order, t, work), np.int64(-1))
        vote(clouds, work)
        winners[t] = winner(clouds, reading, work)
        right[t] = correct(clouds, reading, batch, order[t], work, winners[t])
        for target in range(len(work.allowed)):
            activation[t, target], score[t, target] = work.activation[target], work.score[target]
