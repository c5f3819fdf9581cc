"""A SNoW network: its nodes, its links, and its place in the schedule of passes."""

import copy
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from arowviz.data.plain import require
from arowviz.learners.model import Model
from arowviz.learners.snow import stores
from arowviz.learners.snow.algorithm import RULES, Algorithm
from arowviz.learners.snow.kernels import discard, train
from arowviz.learners.snow.kernels.layout import (
    BAYES,
    ELIGIBLE,
    NODE,
    PENDING,
    PERCEPTRON,
    Batch,
    Clouds,
    LinkTable,
    Reading,
    Training,
    Work,
)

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
        self.store = stores.blank(n_features + 1, 0)
        self._index_clouds()

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self.nodes = state["clouds"].nodes  # joblib restores one array as two
        if "links" in state:  # pickled by version 0.1
            self.store = stores.Lists(self.n_features + 1, len(self.nodes))
            self.store.arrays = self.__dict__.pop("links")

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
        return {"algorithms": self.algorithms, "nodes": nodes, "links": stores.listed(self.store), **counters}

    @classmethod
    def restored(cls, state: dict[str, Any], n_features: int, n_classes: int) -> Self:
        network = cls([Algorithm(**algorithm) for algorithm in state["algorithms"]], n_features, n_classes, 0)
        for name in _COUNTERS:
            setattr(network, name, type(getattr(network, name))(state[name]))
        network.nodes = nodes = np.zeros(len(state["nodes"]["target"]), NODE)
        for name in NODE.names or ():
            nodes[name] = state["nodes"][name]
        require(len(nodes) or not network.single_target)
        require(np.isin(nodes["target"], range(n_classes)).all())
        network.store = stores.Lists.restored(state["links"], n_features + 1, len(nodes))
        network.widen(n_features)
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
        return self.nodes.nbytes + self.store.nbytes

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin.store = self.store.copy()
        twin.nodes = self.nodes.copy()
        twin.clouds = self.clouds._replace(nodes=twin.nodes)
        return twin

    def halves(self) -> list[Self]:
        """An untrained network as two that have about half of its clouds each, or none if it cannot be parted."""
        cut = int(self.clouds.starts[self.nodes["target"][len(self.nodes) // 2]])
        if not cut:
            return []
        halves = [copy.copy(self), copy.copy(self)]
        for half, nodes, store in zip(halves, np.split(self.nodes, [cut]), self.store.parted(cut), strict=True):
            half.nodes, half.store = nodes.copy(), store  # a view would share a cache line with the other half
            half._index_clouds()
        return halves

    def round_cost(self, row_length: float) -> float:
        return 100 + 20 * len(self.nodes) + row_length * (10 + len(self.nodes) / 2)

    def widen(self, n_features: int) -> None:
        self.store = stores.resized(self.store, n_features + 1, len(self.nodes))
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
        self.widen(self.n_features)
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

    def play(
        self,
        reading: Reading,
        training: Training,
        aim: int | None,
        batch: Batch,
        rows: np.ndarray,
        trace: np.ndarray | None,
    ) -> int:
        """Only a `Fitting` may leave out the trace."""
        played, work, store = 0, Work.blank(self.clouds, batch, rows), self.store
        if training.counting:
            store.expect(min(len(rows) * len(work.slots), len(batch.entries.columns) + 1))
        while played < len(rows):
            rounds = store.arrays, self.clouds, reading, training, batch, rows[played:], work
            done, needed = train.learn_untraced(*rounds) if trace is None else train.learn(*rounds, aim, trace[played:])
            played += done
            if not needed:
                break
            store.reserve(needed)
        self.rounds += played
        return played

    def keep_commonest(self, share: float) -> None:
        """In each node, keep the links counted most often: `share` of them, then one more count's worth."""
        links = self.store.whole()
        places = np.flatnonzero((links.state == ELIGIBLE) & (self.nodes["rule"] != BAYES)[links.node])
        places = places[np.argsort(links.node[places], kind="stable")]
        for own in np.split(places, np.flatnonzero(np.diff(links.node[places])) + 1):
            counts, sizes = np.unique(links.seen[own], return_counts=True)
            wanted = int(share * len(own))
            groups = np.searchsorted(np.concatenate(([0], np.cumsum(sizes[::-1]))), wanted) + 1
            if groups < len(counts):
                dropped = own[links.seen[own] < counts[-groups]]
                links.state[dropped], links.weight[dropped] = PENDING, 0
                self.store.write(links.take(dropped))

    def discard_light(self, share: float) -> None:
        """Drop the eligible links lighter than `share` of their initial weight."""
        discard.lighter_than(self.store.arrays, share * self.nodes["initial_weight"])

    def discard_weakest(self) -> None:
        discard.weakest(self.store.arrays)

    def normalise_confidences(self) -> None:
        totals = np.bincount(self.nodes["target"], self.nodes["confidence"])
        self.nodes["confidence"] /= totals[self.nodes["target"]]

    def links_of(self, columns: np.ndarray) -> LinkTable:
        """The links of `columns` (-1 is the fixed feature). Each one's owner is an index into `columns`."""
        return self.store.read(columns.astype(np.int64) + 1)

    def weights(self, links: LinkTable) -> np.ndarray:
        """For naive Bayes, the log share of positive examples."""
        offsets = np.where(self.nodes["rule"] == BAYES, np.log(self.nodes["positives"].clip(min=1)), 0)
        return links.weight - offsets[links.node]

    def means(self, columns: np.ndarray) -> np.ndarray:
        """Weights by column and class, summed over each cloud."""
        links, table = self.links_of(columns), np.zeros((len(columns), self.n_classes))
        np.add.at(table, (links.owner, self.nodes["target"][links.node]), self.weights(links))
        return table

    def eligible_links(self) -> np.ndarray:
        """How many each class has."""
        return np.bincount(self.nodes["target"], self.store.eligible_by_node(), self.n_classes).astype(np.int64)
