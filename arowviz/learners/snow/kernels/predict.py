"""From an example to each node's activation, each cloud's score and the winner."""

import numpy as np

from arowviz.compiled import helper, kernel
from arowviz.compiled.lanes import AHEAD, add_rows, fetch_span, prefetch
from arowviz.data.labels import NO_LABEL
from arowviz.data.rows import Rows
from arowviz.learners.snow.kernels.layout import BAYES, LISTED, SPREAD, Batch, Clouds, Predictions, Reading, Work
from arowviz.learners.snow.kernels.links import BY_NODE, ELIGIBLE, FIXED_SLOT, ROOM, SIZE, START, Links, extent

NEVER_SEEN = -1e8  # naive Bayes' log prior for a target without examples
REST = -2  # a single target's "no"


@helper
def _copy_entries(entries: Rows, start: int, stop: int, work: Work, to: int) -> None:
    for i in range(np.uint64(stop - start)):
        work.slots[np.uint64(to) + i] = entries.columns[np.uint64(start) + i] + np.uint32(1)
        work.strengths[np.uint64(to) + i] = entries.values[np.uint64(start) + i]


@helper
def gather(clouds: Clouds, reading: Reading, batch: Batch, row: int, work: Work) -> int:
    """Lay out a row's entries, labels and candidates. Returns the number of entries."""
    start, stop = np.int64(batch.entries.starts[row]), np.int64(batch.entries.starts[row + 1])
    fixed_at = batch.fixed_places[row] if len(batch.fixed_places) else 0
    _copy_entries(batch.entries, start, start + fixed_at, work, np.int64(0))
    _copy_entries(batch.entries, start + fixed_at, stop, work, fixed_at + reading.fixed)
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
def _sort_entries(links: Links, work: Work, n: int) -> None:
    """Part the entries into spread and listed ones, without a branch that the processor could not foresee."""
    spread = listed = np.uint64(0)
    directory, n_nodes = links.directory, len(work.sums)
    for entry in range(np.uint64(n)):
        prefetch(directory, 3 * np.int64(work.slots[entry]))
    for entry in range(np.uint64(n)):
        slot, whole = work.slots[entry], False
        if slot < len(directory):
            work.firsts[spread] = first = directory[slot, START]
            whole = (directory[slot, SIZE] == BY_NODE) & (directory[slot, ROOM] >= n_nodes)
        work.spread[spread], work.factors[spread], work.listed[listed] = entry, work.strengths[entry], entry
        spread, listed = spread + np.uint64(whole), listed + np.uint64(not whole)
    work.sizes[SPREAD], work.sizes[LISTED] = spread, listed
    for i in range(listed):
        if work.slots[work.listed[i]] < len(directory):
            first = directory[work.slots[work.listed[i]], START]
            prefetch(links.weight, first)
            prefetch(links.node, first)
    for i in range(min(spread, AHEAD)):
        fetch_span(links.weight, np.int64(work.firsts[i]), n_nodes)


@helper
def sum_links(links: Links, work: Work, n: int, with_strengths: bool) -> None:
    """Every node's sum at once, in the order of the entries."""
    sums, linked, done = work.sums, work.linked, np.uint64(0)
    for node in range(len(sums)):
        sums[node] = linked[node] = 0.0
    _sort_entries(links, work, n)
    shape = np.int64(0), np.int64(1), len(sums)
    for i in range(work.sizes[LISTED]):
        entry = work.listed[i]
        if work.slots[entry] >= len(links.directory):
            continue
        start, stop = extent(links, work.slots[entry])
        for link in range(start, stop):
            if links.weight[link] != 0:
                if done < entry - i:  # that many spread entries come before it
                    add_rows(
                        sums,
                        links.weight,
                        shape,
                        work.firsts,
                        work.factors,
                        (done, np.uint64(entry - i), np.uint64(entry - i)),
                    )
                    done = entry - i
                sums[np.uint32(links.node[link])] += links.weight[link] * work.strengths[entry]
    add_rows(sums, links.weight, shape, work.firsts, work.factors, (done, work.sizes[SPREAD], work.sizes[SPREAD]))
    for entry in range(n if with_strengths else 0):
        if work.slots[entry] < len(links.directory):
            start, stop = extent(links, work.slots[entry])
            for link in range(start, stop):
                if links.state[link] == ELIGIBLE:
                    linked[links.node[link]] += work.strengths[entry]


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
    best = second = np.int64(NO_LABEL)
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
    return prediction >= 0 and is_right(reading, batch, row, work, np.int64(prediction))


@kernel
def predict(
    links: Links, clouds: Clouds, reading: Reading, batch: Batch, order: np.ndarray, work: Work, out: Predictions
) -> None:
    """Leaves the last row's workings in `work`."""
    activation, score, winners, right = out
    for t in range(len(order)):
        activate(links, clouds, reading, batch, work, gather(clouds, reading, batch, order[t], work))
        vote(clouds, work)
        winners[t] = winner(clouds, reading, work)
        right[t] = correct(clouds, reading, batch, order[t], work, winners[t])
        for target in range(len(work.allowed)):
            activation[t, target], score[t, target] = work.activation[target], work.score[target]
