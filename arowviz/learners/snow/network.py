"""A SNoW network: its nodes, its links, and its place in the schedule of passes."""

import copy
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from arowviz.data.plain import require
from arowviz.learners.model import Model, with_room
from arowviz.learners.snow.algorithm import RULES, Algorithm
from arowviz.learners.snow.kernels import links as pool
from arowviz.learners.snow.kernels import train
from arowviz.learners.snow.kernels.layout import BAYES, NODE, PERCEPTRON, Batch, Clouds, Reading, Training, Work
from arowviz.learners.snow.kernels.links import DISCARDED, ELIGIBLE, PENDING, Links

FIRST_POOL, MAX_POOL = 2**20, 2**31 - 1
_COUNTERS = ("pass_length", "rounds", "mistakes_before_pass", "finished", "single_target", "ids_from_file")


class Network(Model):
    def __init__(self, algorithms: Sequence[Algorithm], n_features: int, n_classes: int, pass_length: int) -> None:
        """`pass_length` is 0 for a stream, which is learned in incremental mode."""
        self.algorithms = tuple(algorithms)
        self.n_features, self.n_classes = n_features, n_classes
        self.pass_length, self.rounds, self.mistakes_before_pass = pass_length, 0, 0
        self.single_target = False
        self.ids_from_file = False  # whether features are named by the ids of SNoW's files
        self.nodes = np.zeros(0, NODE)
        self.links = Links(
            np.zeros((n_features + 1, 3), np.int32),
            np.zeros(1, np.int64),
            *(np.zeros(0, kind) for kind in (np.int32, np.float64, np.uint32, np.uint32, np.int8)),
        )
        self._index_clouds()

    @property
    def scheduled(self) -> bool:
        """Whether passes remain. Otherwise the network learns incrementally."""
        return self.pass_length > 0 and not self.finished

    @property
    def left_in_pass(self) -> int:  # type: ignore[override]
        return self.pass_length - self.rounds % self.pass_length if self.scheduled else Model.left_in_pass

    def state(self) -> dict[str, Any]:
        nodes = {name: self.nodes[name] for name in NODE.names or ()}
        counters = {name: getattr(self, name) for name in _COUNTERS}
        return {"algorithms": self.algorithms, "nodes": nodes, "links": self.in_use()._asdict(), **counters}

    @classmethod
    def restored(cls, state: dict[str, Any], n_features: int, n_classes: int) -> Self:
        network = cls([Algorithm(**algorithm) for algorithm in state["algorithms"]], n_features, n_classes, 0)
        for name in _COUNTERS:
            setattr(network, name, type(getattr(network, name))(state[name]))
        network.nodes = nodes = np.zeros(len(state["nodes"]["target"]), NODE)
        for name in NODE.names or ():
            nodes[name] = state["nodes"][name]
        network.links = links = Links(
            *(state["links"][name].astype(own.dtype) for name, own in network.links._asdict().items())
        )
        starts, sizes, rooms = links.directory.astype(np.int64).T
        require(len(starts) == n_features + 1 and all(field.shape == (links.used.item(),) for field in links[2:]))
        require(((starts >= 0) & (sizes >= pool.BY_NODE) & (sizes <= rooms) & (starts + rooms <= links.used)).all())
        require(len(nodes) or not network.single_target)
        require(
            ((links.node >= 0) & (links.node < len(nodes))).all() and np.isin(nodes["target"], range(n_classes)).all()
        )
        network._index_clouds()
        return network

    def retune(self, algorithms: Sequence[Algorithm]) -> None:
        """Give the nodes new rates and thresholds."""
        self.algorithms = tuple(algorithms)
        for node in self.nodes:
            self._tune(node)
        self._index_clouds()

    def _tune(self, node: Any) -> None:
        algorithm = self.algorithms[node["algorithm"]]
        node["rule"], node["initial_weight"] = RULES[algorithm.rule], algorithm.initial_weight or 0.0
        node["promotion"] = algorithm.learning_rate if node["rule"] == PERCEPTRON else algorithm.promotion
        node["demotion"], node["threshold"] = algorithm.demotion, algorithm.threshold

    @property
    def nbytes(self) -> int:
        return self.nodes.nbytes + sum(array.nbytes for array in self.in_use())

    def in_use(self) -> Links:
        directory, used, *fields = self.links
        return Links(directory[: self.n_features + 1], used, *(field[: used[0]] for field in fields))

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin.links = Links(*(array.copy() for array in self.in_use()))
        twin.nodes = self.nodes.copy()
        twin.clouds = self.clouds._replace(nodes=twin.nodes)
        return twin

    def round_cost(self, row_length: float) -> float:
        return 100 + 20 * len(self.nodes) + row_length * (10 + len(self.nodes) / 2)

    def widen(self, n_features: int) -> None:
        self.links = self.links._replace(directory=with_room(self.links.directory, n_features + 1))
        self.n_features = n_features

    def resize(self, n_features: int, n_classes: int, new_codes: np.ndarray) -> None:
        self.widen(n_features)
        self.n_classes = n_classes
        self.nodes["target"] = new_codes[self.nodes["target"]]
        if len(new_codes) < n_classes:
            self.add_nodes(self.default_nodes(np.setdiff1d(np.arange(n_classes), new_codes)))

    def default_nodes(self, targets: np.ndarray) -> list[tuple[int, int]]:
        """(target, algorithm) for each algorithm that takes every class."""
        open_ended = [index for index, algorithm in enumerate(self.algorithms) if algorithm.targets is None]
        return [(target, index) for target in targets.tolist() for index in open_ended]

    def add_nodes(self, pairs: Sequence[tuple[int, int]]) -> None:
        """A late node starts as if every example so far had been a negative one."""
        counted = (self.nodes["positives"] + self.nodes["negatives"]).max(initial=0)
        nodes = np.zeros(len(pairs), NODE)
        for node, (target, index) in zip(nodes, pairs, strict=True):
            node["target"], node["algorithm"] = target, index
            self._tune(node)
        nodes["confidence"], nodes["negatives"] = 1, counted
        self.nodes = np.concatenate((self.nodes, nodes), dtype=NODE)
        self._index_clouds()

    def _index_clouds(self) -> None:
        nodes = self.nodes
        sizes, bayes = np.bincount(nodes["target"], minlength=self.n_classes), nodes["rule"] == BAYES
        lone = sizes.max(initial=0) <= 1
        logarithmic = bool(lone and bayes.all())
        alike = logarithmic or bool(lone and not bayes.any() and len(set(nodes["threshold"])) == 1)
        members = np.lexsort((nodes["algorithm"], nodes["target"]))
        starts = np.concatenate(([0], np.cumsum(sizes)))
        self.clouds = Clouds(nodes, starts, members, alike, logarithmic, bool(bayes.any()))

    def reserve(self, size: int) -> None:
        if size > MAX_POOL:
            raise ValueError(f"the network needs room for more than the limit of {MAX_POOL:,} links")
        _, used, *fields = self.in_use()
        if size > len(self.links.node):
            size = -(-max(size, len(self.links.node) * 3 // 2) // 64) * 64
            # One allocation is quicker to get, and to use again, than five.
            widths = [field.itemsize * size for field in fields]
            parts = np.split(np.zeros(sum(widths), np.uint8), np.cumsum(widths[:-1]))
            grown = [part.view(field.dtype) for part, field in zip(parts, fields, strict=True)]
            for part, field in zip(grown, fields, strict=True):
                part[: len(field)] = field
            self.links = Links(self.links.directory, used, *grown)

    def add_links(self, columns: np.ndarray, nodes: np.ndarray) -> np.ndarray:
        """Link each of `columns` to its node, and return the links' places."""
        slots, added = columns.astype(np.int64) + 1, 0
        while added < len(slots):
            self.reserve(self.links.used[0] + len(slots) - added + 8 * len(self.nodes))
            added += pool.add_all(self.links, slots[added:], nodes[added:], len(self.nodes))
        return pool.find_all(self.links, slots, nodes)

    def play(
        self, reading: Reading, training: Training, aim: int | None, batch: Batch, rows: np.ndarray, trace: np.ndarray
    ) -> int:
        played, needed, work = 0, 0, Work.blank(self.clouds, batch, rows)
        if not self.rounds:  # room in advance spares copying, and memory that is never written costs nothing
            needed = min(len(batch.entries.columns), self.n_features * len(self.nodes), FIRST_POOL)
        while played < len(rows):
            self.reserve(needed)
            done, needed = train.learn(
                self.links, self.clouds, reading, training, aim, batch, rows[played:], work, trace[played:]
            )
            played += done
            if not needed:
                break
        self.rounds += played
        return played

    def keep_commonest(self, share: float) -> None:
        """In each node, keep the links counted most often: `share` of them, then one more count's worth."""
        links = self.in_use()
        places = np.flatnonzero((links.state == ELIGIBLE) & (self.nodes["rule"] != BAYES)[links.node])
        places = places[np.argsort(links.node[places], kind="stable")]
        for own in np.split(places, np.flatnonzero(np.diff(links.node[places])) + 1):
            counts, sizes = np.unique(links.seen[own], return_counts=True)
            wanted = int(share * len(own))
            groups = np.searchsorted(np.concatenate(([0], np.cumsum(sizes[::-1]))), wanted) + 1
            if groups < len(counts):
                dropped = own[links.seen[own] < counts[-groups]]
                links.state[dropped], links.weight[dropped] = PENDING, 0

    def discard_light(self, share: float) -> None:
        """Drop the eligible links lighter than `share` of their initial weight."""
        links = self.in_use()
        light = (links.state == ELIGIBLE) & (links.weight < share * self.nodes["initial_weight"][links.node])
        links.state[light], links.weight[light] = DISCARDED, 0

    def discard_weakest(self) -> None:
        pool.discard_weakest(self.in_use())

    def normalise_confidences(self) -> None:
        totals = np.bincount(self.nodes["target"], self.nodes["confidence"])
        self.nodes["confidence"] /= totals[self.nodes["target"]]

    def links_of(self, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The links of `columns` (-1 is the fixed feature): each one's index in `columns`, and its place."""
        return pool.list_links(self.links, columns.astype(np.int64) + 1)

    def weights(self, places: np.ndarray) -> np.ndarray:
        """The weights at `places`; for naive Bayes, the log share of positive examples."""
        nodes = self.links.node[places]
        offsets = np.where(self.nodes["rule"] == BAYES, np.log(self.nodes["positives"].clip(min=1)), 0)
        return self.links.weight[places] - offsets[nodes]

    def means(self, columns: np.ndarray) -> np.ndarray:
        """Weights by column and class, summed over each cloud."""
        owners, places = self.links_of(columns)
        table = np.zeros((len(columns), self.n_classes))
        np.add.at(table, (owners, self.nodes["target"][self.links.node[places]]), self.weights(places))
        return table

    def eligible_links(self) -> np.ndarray:
        """How many each class has."""
        links = self.in_use()
        by_node = np.bincount(links.node[links.state == ELIGIBLE], minlength=len(self.nodes))
        return np.bincount(self.nodes["target"], by_node, self.n_classes).astype(np.int64)
