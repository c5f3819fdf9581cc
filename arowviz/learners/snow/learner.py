"""The Sparse Network of Winnows (Carlson, Cumby, Rosen and Roth, 1999)."""

import dataclasses
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from arowviz.data.dataset import Dataset
from arowviz.data.labels import NO_LABEL, class_codes
from arowviz.learners.base import as_dataset
from arowviz.learners.classifier import Activations
from arowviz.learners.model import TRACE_FIELDS
from arowviz.learners.one_row import OneRow, RowByRow
from arowviz.learners.snow import features
from arowviz.learners.snow.algorithm import Algorithm
from arowviz.learners.snow.fitting import Fitting
from arowviz.learners.snow.kernels import predict
from arowviz.learners.snow.kernels.layout import (
    BAYES,
    CONSERVATIVE,
    GRADIENT,
    ORDERED,
    Batch,
    Predictions,
    Reading,
    Training,
    Work,
)
from arowviz.learners.snow.network import Network
from arowviz.learners.snow.row_calls import RowCalls
from arowviz.learners.snow.settings import Settings
from arowviz.words import number

STREAM_WEIGHT = 0.2  # the initial weight where there is no data to scan
DISCARD_EVERY = 1000
AIMS = {"ordered": ORDERED, "conservative": CONSERVATIVE}


class SNoW(RowByRow, Settings):
    """A sparse linear node for each class, linked only to the features it has seen with that class.

    `fit` counts features in the first pass only. `partial_fit` and `learn_one` count and update on
    every row, once any passes that were begun (by `Run.at`) are over.

    >>> rows = [{"is": 1}, {"dog": 1}] * 20
    >>> SNoW().fit(rows, ["there", "their"] * 20).predict_one({"dog": 1})
    'their'
    """

    trace_dtype = np.dtype([*TRACE_FIELDS, ("promotions", "i4"), ("demotions", "i4"), ("new_links", "i4")])
    trace_columns = ("margin", "mistake", "update", "promotions", "demotions", "new_links")
    needs_labels = False  # a row without one is a negative example for every node
    settled = (
        "passes",
        "rule",
        "initial_weight",
        "targets",
        "algorithms",
        "fixed_feature",
        "labels_as_features",
        "conjunctions",
        "gradient_descent",
    )
    model_: Network
    _fitting: Fitting | None = None  # only in the stand-in that learns for `fit`

    @property
    def has_constant(self) -> bool:
        return self.fixed_feature

    def adjust(self, params: Mapping[str, Any]) -> None:
        numbers = ("promotion", "demotion", "learning_rate", "threshold")
        changed = {name: params[name] for name in numbers if params[name] != getattr(self, name)}
        super().adjust(params)
        self._check_bayes(self.model_.algorithms)
        if changed:
            self.model_.retune([dataclasses.replace(algorithm, **changed) for algorithm in self.model_.algorithms])

    def skip_row(self) -> None:
        network = self.model_
        if network.scheduled:
            passes, place = divmod(network.rounds, network.pass_length)
            network.pass_length, network.rounds = network.pass_length - 1, network.rounds - passes
            if place == network.pass_length > 0:
                self._end_pass(first_pass=passes == 0)

    def _restored(self, state: dict[str, Any], n_features: int, n_classes: int) -> Network:
        return Network.restored(state, n_features, n_classes)

    def _check_bayes(self, algorithms: Iterable[Algorithm]) -> None:
        if any(algorithm.rule == "bayes" for algorithm in algorithms):
            for name in ("discard", "constraint"):
                if getattr(self, name) != "none":
                    raise ValueError(f"naive Bayes cannot be trained with {name}={getattr(self, name)!r}")

    @property
    def coef_(self) -> np.ndarray:
        """Link weights by class, summed over its cloud. With two classes, the second's less the first's."""
        return self._contrast(super().coef_)

    @property
    def intercept_(self) -> np.ndarray:
        """The fixed feature's weights, likewise."""
        return self._contrast(super().intercept_)

    def _contrast(self, by_class: np.ndarray) -> np.ndarray:
        return np.diff(by_class, axis=0) if len(self.classes_) == 2 else by_class

    @property
    def separators(self) -> tuple[float, float]:
        """How far above and below its threshold a node must be to be left alone."""
        return float(self.separator), float(self.separator if self.separator_below is None else self.separator_below)

    def activations(self, batch: Batch, rows: np.ndarray | None = None) -> Activations:
        activation, score, winner, _, _ = self.evaluate(batch, rows)
        network = self.model_
        nodes = network.nodes[network.nodes["rule"] != BAYES]
        sizes = np.bincount(nodes["target"], minlength=network.n_classes)
        threshold = np.where(sizes, np.bincount(nodes["target"], nodes["threshold"], network.n_classes), np.nan)
        decision = activation if network.clouds.alike else score
        if network.single_target:  # the rest wins wherever the node is below its threshold
            decision = np.where(sizes, activation, nodes["threshold"][0])
        return Activations(activation, threshold, score, self._name_rest(winner), decision)

    def marks(self, X: Any, y: Any = None) -> tuple[np.ndarray, np.ndarray]:
        _, _, winner, right, _ = self.evaluate(self.encode(as_dataset(X, y)))
        return right, winner != NO_LABEL

    def evaluate(
        self, batch: Batch, rows: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, Work]:
        """By row: activations, scores, the winner and whether it is right. Also the last row's workings."""
        order = np.arange(batch.entries.n_rows, dtype=np.uint32) if rows is None else rows
        network = self.model_
        work, out = Work.blank(network.clouds, batch, order), Predictions.blank(len(order), network.n_classes)
        predict.predict(network.store.arrays, network.clouds, self._reading(), batch, order, work, out)
        return *out, work

    def _name_rest(self, winner: np.ndarray) -> np.ndarray:
        """A single target's "no" is the other class, if there is just one."""
        if not self.model_.single_target:
            return winner
        other = 1 - self.model_.nodes[0]["target"] if len(self.classes_) == 2 else NO_LABEL
        return np.where(winner == predict.REST, other, winner)

    def _reading(self) -> Reading:
        smoothings = float(self.smoothing), float(self.bayes_smoothing)
        gap = float(self.prediction_threshold)
        return Reading(self.fixed_feature, self.labels_as_features, *smoothings, gap, self.model_.single_target)

    def _classes(self, data: Dataset, others: Iterable[Any]) -> np.ndarray:
        lists = [algorithm.targets for algorithm in self.algorithms] if self.algorithms else [self.targets]
        return super()._classes(data, [*others, *(target for targets in lists for target in targets or ())])

    def _new_model(self, data: Dataset, classes: np.ndarray, whole: bool, notes: list[str]) -> Network:
        algorithms = self.algorithms or self._own_algorithms(data, notes)
        self._check_bayes(algorithms)
        settled = [self._with_weight(algorithm, data, whole, notes) for algorithm in algorithms]
        network = Network(settled, data.n_features, len(classes), len(data) * whole)
        pairs = network.default_nodes(np.arange(len(classes)))
        for index, algorithm in enumerate(settled):
            pairs += [(code, index) for code in set(class_codes(algorithm.targets or [], classes).tolist())]
        network.add_nodes(sorted(pairs))
        network.ids_from_file = isinstance(data, features.Arranged) and data.from_file
        # A lone class that merely came first in a stream is no request for a yes-or-no node.
        asked = settled[0].targets is not None or network.ids_from_file
        network.single_target = len(pairs) == 1 and asked and not network.clouds.has_bayes
        return network

    def _own_algorithms(self, data: Dataset, notes: list[str]) -> list[Algorithm]:
        rule = self.rule
        if rule == "auto":
            negative = not data.is_boolean() and data.rows.values.min(initial=0) < 0
            rule = "perceptron" if negative else "winnow"
            reason = "some values are negative, which Winnow cannot use" if negative else "no value is negative"
            notes.append(f"The rule is {rule.title()}: {reason}.")
        numbers = (self.promotion, self.demotion, self.learning_rate, self.threshold, self.initial_weight)
        return [Algorithm(name, *numbers, self.targets) for name in rule.split("+")]

    def _with_weight(self, algorithm: Algorithm, data: Dataset, whole: bool, notes: list[str]) -> Algorithm:
        if algorithm.initial_weight is not None or algorithm.rule == "bayes":
            return algorithm
        written = data.written if isinstance(data, features.Arranged) else data.X.nnz + len(data)
        if whole and written:
            length = written / len(data)
            weight = 3 * algorithm.threshold / length
            reason = f"three thresholds, shared among an example's {number(length)} entries"
        else:
            weight, reason = STREAM_WEIGHT, "a stream cannot be scanned for its example length"
        if (note := f"The initial weight is {number(weight)}: {reason}.") not in notes:
            notes.append(note)
        return dataclasses.replace(algorithm, initial_weight=weight)

    def _prepare(self, data: Dataset) -> Dataset:
        if not (data.examples or self.labels_as_features or self.conjunctions):
            return data
        # A network keeps to the names that it began with, however later rows come.
        from_file = self.model_.ids_from_file if hasattr(self, "model_") else data.examples is not None
        return features.arranged(data, self.fixed_feature, self.labels_as_features, self.conjunctions, from_file)

    def _batch(self, data: Dataset, columns: np.ndarray | None) -> Batch:
        examples, codes = data.as_examples(), class_codes(data.classes, self.classes_)
        labels = examples.labels.renumbered(codes)
        if self.gradient_descent:  # without a written strength, the aim is the label's own number
            aims = data.classes if data.classes.dtype.kind in "iuf" else np.ones(len(data.classes))
            labels = labels._replace(
                values=np.where(np.isnan(labels.values), aims[examples.labels.columns], labels.values)
            )
        own_slots = np.full(len(self.classes_), -1)
        if self.labels_as_features:
            names = [features.label_feature(label, self.model_.ids_from_file) for label in self.classes_.tolist()]
            own = self.vocabulary_.find(names)[0].astype(np.int64)
            own_slots = np.where(own < len(self.vocabulary_), own + 1, -1)
        if isinstance(data, features.Arranged):
            renumber, places = data.rows.renumbered, data.fixed_places
        else:
            renumber, places = data.rows.resorted, np.empty(0, np.int32)
        entries = data.rows if columns is None else renumber(columns)
        return Batch(entries, labels, examples.candidates.renumbered(codes), places, own_slots, data.is_boolean())

    def _buffers(self) -> OneRow | None:
        return None if self.labels_as_features or self.conjunctions or self.gradient_descent else super()._buffers()

    def _row_calls(self, one: OneRow) -> RowCalls:
        if one.prepared is None or not one.prepared.suits(self.model_):
            training = self._training(counting=True, first_pass=False)
            one.prepared = RowCalls(self.model_, self._reading(), training, self._aim(), one)
        return one.prepared

    def _learn_row(self, one: OneRow, target: float) -> None:
        calls = self._row_calls(one)
        calls.batch.labels.columns[0] = target
        if not self.model_.scheduled and calls.learn()[0]:
            self.model_.rounds += 1
        else:
            self.learn(calls.batch, one.order, one.trace)  # which keeps the schedule, makes room or says what is wrong

    def _predict_row(self, one: OneRow) -> Any:
        winner = self._name_rest(self._row_calls(one).winners()).item()
        return None if winner == NO_LABEL else self.classes_.item(winner)

    def _fit(self, data: Dataset, batch: Batch, order: np.ndarray) -> None:
        if self._aim() is not None:
            return super()._fit(data, batch, order)
        self._fitting = Fitting(self.model_, data.X.nnz, self.discard == "none" and self.eligible_share is None)
        super()._fit(data, batch, order)
        return self._fitting.finish()

    def _learn(self, batch: Batch, rows: np.ndarray, trace: np.ndarray) -> int:
        network, played = self.model_, 0
        while played < len(rows):
            scheduled, stop = network.scheduled, len(rows)
            first_pass = scheduled and network.rounds < network.pass_length
            if scheduled:
                stop = min(stop, played + network.left_in_pass)
            if first_pass and self.discard != "none":
                stop = min(stop, played + DISCARD_EVERY - network.rounds % DISCARD_EVERY)
            training = self._training(counting=first_pass or not scheduled, first_pass=first_pass)
            aim = self._aim() if training.updating else None
            if self._fitting:
                played += self._fitting.play(self._reading(), training, batch, rows[played:stop])
            else:
                played += network.play(self._reading(), training, aim, batch, rows[played:stop], trace[played:stop])
            if played < stop:
                break
            if scheduled and network.rounds % network.pass_length == 0:
                self._end_pass(first_pass)
            elif first_pass and network.rounds % DISCARD_EVERY == 0:
                self._discard()
        trace["prediction"][:played] = self._name_rest(trace["prediction"][:played])
        return played

    def _aim(self) -> int | None:
        return AIMS.get(self.constraint, GRADIENT if self.gradient_descent else None)

    def _training(self, counting: bool, first_pass: bool) -> Training:
        return Training(
            counting,
            self.update_first_pass or not first_pass,
            self.network == "full",
            int(self.eligibility) if self.eligible_share is None else 1,
            *self.separators,
            relative=self.threshold_relative,
            voting=not self.model_.finished,
        )

    def _end_pass(self, first_pass: bool) -> None:
        network = self.model_
        if first_pass and self.eligible_share is not None:
            network.keep_commonest(self.eligible_share)
        mistakes = int(network.nodes["mistakes"].sum())
        learned = mistakes == network.mistakes_before_pass and (self.update_first_pass or not first_pass)
        network.mistakes_before_pass = mistakes
        if learned or network.rounds >= self.passes * network.pass_length:
            network.normalise_confidences()
            self._discard()
            network.finished = True

    def _discard(self) -> None:
        if self.discard == "absolute":
            self.model_.discard_light(self.discard_below)
        elif self.discard == "relative":
            self.model_.discard_weakest()
