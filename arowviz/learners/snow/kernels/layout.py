"""What SNoW's loops are given: nodes, settings, examples and scratch space."""

from typing import Any, NamedTuple

import numpy as np

from arowviz.data.rows import Rows

WINNOW, PERCEPTRON, BAYES = range(3)
ORDERED, CONSERVATIVE, GRADIENT = range(3)
ABSENT, PENDING, ELIGIBLE, DISCARDED = range(4)
SPARE = 64  # entries that may be laid out after an example's own; at least AHEAD
FIXED_SLOT = 0  # feature j is slot j + 1
SPREAD, LISTED, MOVERS = range(3)

NODE = np.dtype(
    [
        ("promotion", "f8"),  # Winnow's alpha, or the Perceptron's learning rate
        ("demotion", "f8"),
        ("threshold", "f8"),
        ("initial_weight", "f8"),
        ("confidence", "f8"),
        ("positives", "i8"),
        ("negatives", "i8"),
        ("mistakes", "i8"),
        ("target", "i4"),  # a class code
        ("algorithm", "i4"),
        ("rule", "i4"),
    ],
    align=True,
)
MOVE = np.dtype([("amount", "f8"), ("due", "?"), ("multiply", "?"), ("scaled", "?")], align=True)


class LinkTable(NamedTuple):
    """Some links, copied out of a network or to be written into one."""

    owner: np.ndarray  # int64: says which feature
    node: np.ndarray  # int32
    weight: np.ndarray  # float64; for naive Bayes, the logarithm of the count
    seen: np.ndarray  # uint32: occurrences counted
    updates: np.ndarray  # uint32
    state: np.ndarray  # int8

    @classmethod
    def blank(cls, n: int) -> "LinkTable":
        return cls(*(np.zeros(n, kind) for kind in (np.int64, np.int32, np.float64, np.uint32, np.uint32, np.int8)))

    def take(self, which: Any) -> "LinkTable":
        return LinkTable(*(field[which] for field in self))


class Clouds(NamedTuple):
    """The nodes of class k are `members[starts[k]:starts[k + 1]]`, in algorithm order."""

    nodes: np.ndarray
    starts: np.ndarray
    members: np.ndarray
    alike: bool  # one node a target, all with the same sigmoid, so activations rank as votes would
    logarithmic: bool  # every node is naive Bayes, whose activation is then its logarithm
    has_bayes: bool


class Reading(NamedTuple):
    """The settings that bear on a prediction."""

    fixed: bool
    labels_are_features: bool
    smoothing: float
    bayes_smoothing: float
    least_gap: float
    single_target: bool


class Training(NamedTuple):
    counting: bool
    updating: bool
    full: bool
    eligibility: int
    above: float  # the thick separator's two sides
    below: float
    relative: bool
    voting: bool  # whether mistakes still lower a node's confidence


class Batch(NamedTuple):
    entries: Rows
    labels: Rows  # class codes, with the outputs that gradient descent aims for
    candidates: Rows  # an empty row allows every class
    fixed_places: np.ndarray  # where the fixed feature stands in each row; empty if always first
    own_slots: np.ndarray  # by class: the slot of its label as a feature, or -1
    boolean: bool = False  # whether every strength is known to be 1


class Work(NamedTuple):
    """One example, as the network sees it."""

    slots: np.ndarray  # by entry, and then some that are likely to come next
    strengths: np.ndarray
    found: np.ndarray
    picked: np.ndarray  # room to list some entries or links, so that a loop over them need not branch
    spread: np.ndarray  # the entries whose features have a place for every node, with `firsts` and `factors`
    firsts: np.ndarray  # where those places start; in a grid, every entry's row
    factors: np.ndarray  # the entries' strengths
    listed: np.ndarray  # the other entries
    sizes: np.ndarray  # how many there are of SPREAD, LISTED and MOVERS
    movers: np.ndarray  # the nodes that are about to be updated
    moves: np.ndarray  # by node, of MOVE
    amounts: np.ndarray  # by node: the moves' amounts, side by side
    ones: np.ndarray
    sums: np.ndarray  # by node: the sum over eligible links
    linked: np.ndarray  # by node: the total strength on eligible links
    outputs: np.ndarray  # by node: the activation, with smoothing
    votes: np.ndarray  # by node: the sigmoid
    activation: np.ndarray  # by class
    score: np.ndarray
    is_label: np.ndarray
    allowed: np.ndarray
    ranked: np.ndarray  # room to mark the classes among which to find the best
    boolean: bool  # as in the Batch

    @classmethod
    def blank(cls, clouds: Clouds, batch: Batch, order: np.ndarray) -> "Work":
        """With room for any of the rows in `order`."""
        starts = batch.entries.starts
        return cls.sized(clouds, int((starts[1:][order] - starts[order]).max(initial=0)), batch.boolean)

    @classmethod
    def sized(cls, clouds: Clouds, n_entries: int, boolean: bool) -> "Work":
        longest, nodes, classes = 1 + SPARE + n_entries, len(clouds.nodes), len(clouds.starts) - 1
        return cls(
            **{name: np.zeros(longest, np.uint32) for name in ("slots", "picked", "spread", "firsts", "listed")},
            **{name: np.ones(longest) for name in ("strengths", "factors")},
            **{name: np.zeros(nodes) for name in ("amounts", "sums", "linked", "outputs", "votes")},
            **{name: np.zeros(classes) for name in ("activation", "score")},
            **{name: np.zeros(classes, bool) for name in ("is_label", "allowed", "ranked")},
            boolean=boolean,
            ones=np.ones(nodes),
            found=np.zeros(longest, np.int64),
            sizes=np.zeros(3, np.uint64),
            movers=np.zeros(nodes, np.uint32),
            moves=np.zeros(nodes, MOVE),
        )


class Predictions(NamedTuple):
    """By row."""

    activation: np.ndarray  # and by class
    score: np.ndarray
    winner: np.ndarray
    right: np.ndarray

    @classmethod
    def blank(cls, n_rows: int, n_classes: int) -> "Predictions":
        activation, score = np.empty((2, n_rows, n_classes))
        return cls(activation, score, np.empty(n_rows, np.int32), np.empty(n_rows, bool))
