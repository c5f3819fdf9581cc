"""The original program's network files: a `target` line for each node, then a line for each of its links."""

import dataclasses
import math
from array import array
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from arowviz.data.dataset import Dataset
from arowviz.data.readers.kernels.snow import LARGEST_ID
from arowviz.data.readers.source import line_blocks
from arowviz.data.vocabulary import Vocabulary
from arowviz.errors import DataError
from arowviz.learners.snow.algorithm import Algorithm
from arowviz.learners.snow.kernels.layout import BAYES, ELIGIBLE, PENDING, LinkTable
from arowviz.learners.snow.kernels.predict import NEVER_SEEN
from arowviz.learners.snow.learner import SNoW
from arowviz.saving import PathLike, replacing
from arowviz.words import shorten

FIXED_ID = 2**32 - 2
NUMBERS = {
    "winnow": ("promotion", "demotion", "threshold", "initial_weight"),
    "perceptron": ("learning_rate", "threshold", "initial_weight"),
    "bayes": (),
}
_BAYES_PLACEHOLDERS = (0.1, 1.0)


def numbers_of(algorithm: Algorithm) -> tuple[float, ...]:
    """An algorithm's parameters, in the order in which the original prints them."""
    return tuple(getattr(algorithm, name) for name in NUMBERS[algorithm.rule]) or _BAYES_PLACEHOLDERS


def write_network(snow: SNoW, path: PathLike, pending: bool = False) -> None:
    """Write the eligible links, and the pending ones if asked. Labels and features must be distinct ids."""
    network = snow.model_
    targets, features = _ids(snow.classes_.tolist(), "label"), _ids(snow.feature_names_, "feature")
    if not network.ids_from_file and (shared := np.intersect1d(targets, features)).size:
        raise ValueError(f"in a network file labels and features share one set of ids, but {shared[0]} is both")
    links = network.links_of(np.append(np.arange(network.n_features), -1))
    links = links.take((links.state == ELIGIBLE) | (pending & (links.state == PENDING)))
    features = np.append(features, FIXED_ID)
    order = np.lexsort((features[links.owner], links.node))
    starts = np.searchsorted(links.node[order], np.arange(len(network.nodes) + 1))
    with replacing(path) as file:
        file.write(b"conjunctions on\n" * snow.conjunctions)
        for cloud in np.split(network.clouds.members, network.clouds.starts[1:-1]):
            for index in cloud:
                node, own = network.nodes[index], links.take(order[starts[index] : starts[index + 1]])
                target = targets[node["target"]]
                columns = features[own.owner], own.seen, own.updates, network.weights(own)
                lines = (
                    f"{target} : {node['algorithm']} : {feature:10} : {seen:10} {updates:10} {weight!r:>24}\n"
                    for feature, seen, updates, weight in zip(*(column.tolist() for column in columns), strict=True)
                )
                file.write((_header(target, node, network.algorithms[node["algorithm"]]) + "".join(lines)).encode())
            file.write(b"\n" * bool(len(cloud)))


def _ids(names: list[Any], kind: str) -> np.ndarray:
    for name in map(str, names):
        if not (name.isascii() and name.isdigit() and int(name) <= LARGEST_ID):
            raise ValueError(f"a network file knows a {kind} by an id up to {LARGEST_ID}, not as {shorten(name)!r}")
    return np.array(list(map(int, names)), np.int64)


def _header(target: int, node: Any, algorithm: Algorithm) -> str:
    positives, negatives, prior = int(node["positives"]), int(node["negatives"]), 1.0
    if node["rule"] == BAYES:
        prior = math.log(positives / (positives + negatives)) if positives else NEVER_SEEN
    rule, numbers = algorithm.rule.replace("bayes", "naivebayes"), " ".join(map(_exact, numbers_of(algorithm)))
    counts = f"{_exact(prior)} {_exact(node['confidence'])} {positives} {negatives}"
    return f"target {target} {counts} {rule} {node['algorithm']} {numbers}\n"


def _exact(value: float) -> str:
    return repr(float(value)).removesuffix(".0")


def read_network(path: PathLike, **settings: Any) -> SNoW:
    """A trained SNoW. The file holds nodes and links only: give other settings, such as `eligibility`, again."""
    file, contents = Path(path).expanduser(), _Contents()
    for line, words in _lines(file):
        try:
            contents.read(words)
        except (ValueError, IndexError, KeyError, OverflowError):
            found = shorten(b" ".join(words).decode(errors="replace"), 60)
            raise DataError(
                f"expected a 'target' line or a link of the target above, not {found!r}", file.name, line
            ) from None
    if not contents.nodes:
        raise DataError("the file has no 'target' line, so it is not a SNoW network", file.name)
    return contents.learner(settings)


def _lines(file: Path) -> Iterator[tuple[int, list[bytes]]]:
    lines = (line for block in line_blocks(file) for line in block.splitlines())
    return ((number, line.replace(b":", b" ").split()) for number, line in enumerate(lines, 1) if line.strip())


class _Contents:
    def __init__(self) -> None:
        self.conjunctions = False
        self.algorithms: dict[int, Algorithm] = {}
        self.nodes: dict[tuple[int, int], tuple[float, int, int]] = {}  # by (target, algorithm)
        self.links, self.weights = array("I"), array("d")  # five whole numbers a link

    def read(self, words: list[bytes]) -> None:
        if words == [b"conjunctions", b"on"]:
            self.conjunctions = True
        elif words[0] == b"target":
            rule, index, target = words[6].decode().replace("naivebayes", "bayes"), int(words[7]), int(words[1])
            numbers: Any = dict(zip(NUMBERS[rule], map(float, words[8:]), strict=rule != "bayes"))
            confidence, counts = float(words[3]), array("I", [int(words[4]), int(words[5]), target, index])
            if (target, index) in self.nodes or not 0 < confidence < math.inf or target > LARGEST_ID:
                raise ValueError
            self.algorithms.setdefault(index, Algorithm(rule, **numbers))
            self.nodes[target, index] = confidence, counts[0], counts[1]
        else:
            *whole, weight = words
            target, index, feature, seen, updates = map(int, whole)
            if (target, index) not in self.nodes or not math.isfinite(float(weight)):
                raise ValueError
            self.links.extend((target, index, feature, seen, updates))
            self.weights.append(float(weight))

    def learner(self, settings: dict[str, Any]) -> SNoW:
        algorithms = [
            dataclasses.replace(algorithm, targets=[target for target, own in self.nodes if own == index])
            for index, algorithm in sorted(self.algorithms.items())
        ]
        targets, indices, features, seen, updates = np.array(self.links, np.int64).reshape(-1, 5).T
        ids, columns = np.unique(features, return_inverse=True)
        ids, columns = ids[ids != FIXED_ID], np.where(features == FIXED_ID, -1, columns)
        snow = SNoW(algorithms=algorithms, **{"conjunctions": self.conjunctions, **settings})
        snow.begin(Dataset.unchecked(sparse.csr_matrix((0, len(ids))), Vocabulary(ids), "named", np.empty(0, int)))
        network, order = snow.model_, sorted(self.nodes)
        network.ids_from_file = network.finished = True
        for place, field in enumerate(("confidence", "positives", "negatives")):
            network.nodes[field] = [self.nodes[key][place] for key in order]
        keys = np.array([target << 32 | index for target, index in order], np.uint64)
        nodes = np.searchsorted(keys, (targets << 32 | indices).view(np.uint64))
        bayes, links = network.nodes["rule"][nodes] == BAYES, LinkTable.blank(len(nodes))
        eligible = bayes | (seen >= (snow.eligibility if snow.eligible_share is None else 1))
        links.owner[:], links.node[:], links.seen[:], links.updates[:] = columns + 1, nodes, seen, updates
        links.state[:] = np.where(eligible, ELIGIBLE, PENDING)
        links.weight[:] = np.where(bayes, np.log(seen.clip(min=1)), self.weights) * eligible
        network.store.write(links)
        if snow.eligible_share is not None:
            network.keep_commonest(snow.eligible_share)
        return snow
