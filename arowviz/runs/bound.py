"""Upper bounds on a run's mistakes, round by round.

Both have the shape M ≤ √norm · √potential + hinge − U, with sums over the update rounds.

Theorem 2 of the AROW paper has potential = log det(I + X/r) + U. It holds for the full and kernel
forms only: each diagonal form can break it. The certificate holds for any learner, but only after
the fact: it is the Cauchy–Schwarz inequality on the rounds that were played.
"""

import math
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from arowviz.learners.gaussian.forms import Diagonal, Full
from arowviz.learners.gaussian.kernel_form import Dual
from arowviz.learners.gaussian.kernels.rules import AROWRule
from arowviz.runs.comparators import COMPARATORS, comparator_weights
from arowviz.runs.constraints import Constraints, has_bound
from arowviz.runs.kernels.certificate import certificate_steps
from arowviz.runs.tape import Tape

if TYPE_CHECKING:
    import pandas as pd

THEOREM, CERTIFICATE = "Theorem 2", "certificate"


@dataclass(frozen=True, eq=False)
class Bound:
    kind: str
    comparator: str
    r: float
    length: float  # of the comparator
    columns: dict[str, np.ndarray]  # each has an item for round 0 too
    product: np.ndarray  # of the two square roots
    moments: tuple[np.ndarray, np.ndarray] | None  # for the certificate: by weight, Σyx and Σx²

    def table(self) -> "pd.DataFrame":
        import pandas as pd

        table = pd.DataFrame({name: column[1:] for name, column in self.columns.items()})
        table.index = pd.RangeIndex(1, len(table) + 1, name="round")
        table.attrs = {"kind": self.kind, "comparator": self.comparator, "r": self.r, "length": self.length}
        return table


def mistake_bound(run: Tape, u: Any = None, scale: float = 1.0) -> Bound:
    if not has_bound(run):
        raise ValueError(f"{run.final.title} has no mistake bound here; AROW and its baselines do")
    if run.forgotten.rounds:
        raise ValueError(f"the bound needs every round, and those before {run.forgotten.rounds + 1:,} are gone")
    if not (isinstance(scale, Real) and math.isfinite(scale)):
        raise ValueError(f"scale must be a finite number, not {scale!r}")
    learner: Any = run.final
    model, r = learner.model_, float(getattr(learner, "r", 1.0))
    u = "final" if u is None else u
    mistake = run.rounds["mistake"]
    active = mistake | run.rounds["update"]
    constraints = Constraints(run, active)

    def running(steps: np.ndarray, start: float = 0) -> np.ndarray:
        """The total after each round, from what each update round adds."""
        total = np.zeros(len(run) + 1, np.result_type(steps, np.int64))
        total[0], total[1:][active] = start, steps
        return np.cumsum(total, out=total)

    first = run.phases[0]
    steady = not len(run.batch.importance) and all(
        p.params == first.params and len(p.classes) == len(first.classes) for p in run.phases
    )
    if isinstance(model, Dual) and not steady:
        raise ValueError("the kernel form has no bound once its r or its classes have changed")
    if isinstance(model, Dual) and isinstance(u, str) and u == "final":
        margins, square = scale * constraints.margins(model), scale**2 * model.squared_length(r)
    else:
        weights = scale * comparator_weights(run, u, r)
        margins, square = constraints.margins(Diagonal.fixed(weights, model.task)), float((weights**2).sum())

    mistakes, updates = running(mistake[active]), running(~mistake[active])
    sums = None
    if theorem := steady and isinstance(learner.rule(), AROWRule) and isinstance(model, Full | Dual):
        variance, loss = run.rounds["variance"][active], 1 - run.rounds["margin"][active]
        norm, log_det = running(margins**2, r * square), running(np.log1p(variance / r))
        potential, reached = log_det + updates, running(1 - r * loss**2 / (variance + r)).clip(min=0)
    else:
        *steps, moments = certificate_steps(
            run.batch.rows, model.task.bias, constraints.order, constraints.vectors, constraints.signs, weights, r
        )
        norm, log_det = running(steps[0], r * square), running(steps[2])
        potential = reached = running(steps[1]).clip(min=0)
        sums = moments[..., 0].ravel(), moments[..., 1].ravel() - r
    hinge, product, tight = running(np.maximum(0, 1 - margins)), np.sqrt(norm * potential), np.sqrt(norm * reached)
    gaps = {
        "gap_hinge": running(np.maximum(0, margins - 1)),
        "gap_cauchy_schwarz": (tight - running(margins)).clip(min=0),
        "gap_potential": product - tight,
    }
    columns = {
        "mistakes": mistakes,
        "margin_updates": updates,
        "norm": norm,
        "log_det": log_det,
        "hinge": hinge,
        "bound": product + hinge - updates,
        "potential": potential,
    }
    name = COMPARATORS[u] if isinstance(u, str) else "Your weights"
    if run.planned is None and name == COMPARATORS["final"]:
        name = f"Mean at round {len(run):,}"
    return Bound(THEOREM if theorem else CERTIFICATE, name, r, math.sqrt(square), columns | gaps, product, sums)


def roots_against_r(run: Tape, bound: Bound, r: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The two square roots after the last round, for each of `r`, with the update rounds and u held fixed."""
    model, last = run.final.model_, {name: column[-1] for name, column in bound.columns.items()}
    norm = last["norm"] + (r - bound.r) * bound.length**2
    if bound.moments is not None:
        totals, squares = bound.moments
        potential = np.array([totals**2 @ (1 / (value + squares)) for value in r])
    else:
        # The eigenvalues of the updates' second moments, from whichever factor the form keeps.
        roots = np.linalg.svd(model.root if isinstance(model, Full) else model.factor(), compute_uv=False)
        moments = bound.r * (roots**-2.0 - 1) if isinstance(model, Full) else roots**2 - bound.r
        potential = np.log1p(moments.clip(min=0) / r[:, None]).sum(axis=1) + last["margin_updates"]
    return np.sqrt(norm.clip(min=0)), np.sqrt(potential)
