"""Counting an example's features in the nodes, which makes links and makes them eligible."""

from typing import Any

import numpy as np

from arowviz.compiled import helper
from arowviz.compiled.lanes import prefetch
from arowviz.learners.snow.kernels.layout import BAYES, LISTED, SPREAD, Batch, Clouds, Training, Work
from arowviz.learners.snow.kernels.links import PENDING, Links, find_or_add


@helper
def _find_links(links: Links, index: int, own: int, work: Work, n: int) -> None:
    """Put each entry's link to one node in `work.found`, or -1 for the node's own label."""
    for i in range(work.sizes[SPREAD]):
        work.found[work.spread[i]] = link = np.int64(work.firsts[i]) + index
        prefetch(links.seen, link)
        prefetch(links.state, link)
    for entry in work.listed[: work.sizes[LISTED]]:
        if work.slots[entry] != own:
            work.found[entry] = find_or_add(links, work.slots[entry], index, len(work.sums))
    for entry in range(n if own >= 0 else 0):
        if work.slots[entry] == own:
            work.found[entry] = -1


@helper
def _count_in(links: Links, node: Any, index: int, eligibility: int, work: Work, n: int) -> int:
    """Count the links found. Returns how many that made eligible."""
    found, waiting = work.found, np.uint64(0)
    for entry in range(np.uint64(n)):
        if found[entry] >= 0:
            work.picked[waiting] = link = np.uint64(found[entry])
            links.seen[link] += 1
            waiting += np.uint64(links.state[link] <= PENDING)
    new_links, bayes = 0, node.rule == BAYES
    for place in work.picked[:waiting]:
        ripe = (links.state[place] <= PENDING) & (bayes | (links.seen[place] >= eligibility))
        links.node[place], links.state[place] = index, max(links.state[place], PENDING + ripe)
        links.weight[place] = node.initial_weight if ripe else links.weight[place]
        new_links += ripe
    for entry in range(n if bayes else 0):
        if found[entry] >= 0:
            links.weight[found[entry]] = np.log(np.float64(links.seen[found[entry]]))
    if new_links:  # they take part in this very round
        total = 0.0
        for entry in range(np.uint64(n)):
            if found[entry] >= 0:
                total += links.weight[np.uint64(found[entry])] * work.strengths[entry]
        work.sums[index] = total
    return new_links


@helper
def count(links: Links, clouds: Clouds, training: Training, batch: Batch, work: Work, n: int) -> int:
    """Count the example in each allowed node. Returns how many links it made eligible."""
    new_links = 0
    for index in range(len(clouds.nodes)):
        node = clouds.nodes[index]
        if work.allowed[node.target]:
            positive = work.is_label[node.target]
            node.positives += positive
            node.negatives += not positive
            if positive or (training.full and node.rule != BAYES):
                _find_links(links, index, batch.own_slots[node.target], work, n)
                new_links += _count_in(links, node, index, training.eligibility, work, n)
    return new_links
