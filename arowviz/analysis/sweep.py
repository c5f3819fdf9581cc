"""Learners × settings × noise levels × seeds or folds × data sets."""

import hashlib
import itertools
import json
import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from arowviz.analysis.trials import CURVE_POINTS, Trial, outcomes, split
from arowviz.analysis.workers import completed
from arowviz.data.dataset import Dataset
from arowviz.errors import Progress
from arowviz.learners.base import Learner
from arowviz.learners.catalogue import make_grid
from arowviz.learners.gaussian.own_rule import Rule
from arowviz.learners.outside import as_learner
from arowviz.runs.report import table
from arowviz.runs.run import Run, record
from arowviz.saving import PathLike
from arowviz.words import numbered

if TYPE_CHECKING:
    import pandas as pd

MAX_CELLS = 2_000_000
RESULTS = ("rounds", "mistakes", "validation_error", "test_error", "failure")


class Entrant(NamedTuple):
    """One learner at one point of its grid."""

    name: str
    settings: dict[str, Any]
    learner: Learner


class Sweep:
    """A plan of runs, and the results that are in. See `sweep` for the arguments."""

    def __init__(
        self,
        learners: Any,
        data: Any,
        noise: float | Iterable[float] = 0.0,
        seeds: int | Iterable[int] = 3,
        folds: int | None = None,
    ) -> None:
        self.data = _named(data)
        self.noise = sorted({float(level) for level in (noise if isinstance(noise, Iterable) else [noise])})
        if not self.noise or not all(0 <= level <= 1 for level in self.noise):
            raise ValueError(f"noise levels are shares from 0 to 1, not {noise!r}")
        if folds is not None and not 2 <= folds <= min(map(len, self.data.values())):
            raise ValueError(f"folds must be from 2 to the number of rows, not {folds!r}")
        repeats = range(folds) if folds else list(dict.fromkeys(seeds)) if isinstance(seeds, Iterable) else range(seeds)
        self.entrants = _entrants(learners)
        if not 0 < (cells := len(self.data) * len(self.noise) * len(repeats) * len(self.entrants)) <= MAX_CELLS:
            raise ValueError(f"that would be {cells:,} runs; a sweep has from 1 to {MAX_CELLS:,}")
        self.names = list(dict.fromkeys(entrant.name for entrant in self.entrants))
        self.repeat = "fold" if folds else "seed"
        self.trials = [Trial(*parts, folds) for parts in itertools.product(self.data, self.noise, repeats)]
        self.results: dict[int, dict[str, Any]] = {}  # by cell: trials in turn, and in each the entrants

    def __len__(self) -> int:
        return len(self.trials) * len(self.entrants)

    def cell(self, index: int) -> tuple[Trial, Entrant]:
        trial, entrant = divmod(index, len(self.entrants))
        return self.trials[trial], self.entrants[entrant]

    def record(self, index: int) -> Run:
        """The very run behind the table's row `index`."""
        trial, entrant = self.cell(index)
        train, _, test = split(self.data[trial.data], trial)
        return record(entrant.learner, train, shuffle=False, seed=trial.repeat, noise=trial.noise, test=test)

    def run(
        self,
        jobs: int | None = None,
        scheduler: Any = None,
        resume: PathLike | None = None,
        progress: Progress | None = None,
    ) -> "pd.DataFrame":
        """Work out the cells that are not in yet. If it is interrupted, those that are finished stay."""
        journal = _Journal(self, resume) if resume else None
        width, tasks = len(self.entrants), []
        for first, trial in zip(range(0, len(self), width), self.trials, strict=True):
            if cells := [cell for cell in range(first, first + width) if cell not in self.results]:
                tasks.append((trial.data, trial, {cell: self.entrants[cell - first].learner for cell in cells}))
        for found in completed(outcomes, tasks, self.data, jobs, scheduler):
            self.results.update(found)
            if journal:
                journal.write(found)
            if progress:
                progress(len(self.results) / len(self))
        return self.table()

    def table(self) -> "pd.DataFrame":
        """A row for each finished cell. `chosen` marks, in each trial, the settings with the least validation error."""
        results = dict(self.results)
        cells = sorted(results)
        trials, entrants = zip(*map(self.cell, cells), strict=True) if cells else ((), ())
        columns: dict[str, Any] = {"data": [trial.data for trial in trials], "learner": [one.name for one in entrants]}
        for name in dict.fromkeys(name for one in self.entrants for name in one.settings):
            columns[name] = [one.settings.get(name, np.nan) for one in entrants]
        columns |= {"noise": [trial.noise for trial in trials], self.repeat: [trial.repeat for trial in trials]}
        found = table(columns | {name: [results[cell][name] for cell in cells] for name in RESULTS}).set_axis(cells)
        sound = found[found.validation_error.notna()].sort_values("validation_error", kind="stable")
        found["chosen"] = found.index.isin(sound.drop_duplicates(["data", "learner", "noise", self.repeat]).index)
        return found

    def curves(self, cells: Iterable[int]) -> np.ndarray:
        """For each cell, the share of mistakes against the clean labels after each 40th of its rounds."""
        return np.array([self.results[cell]["curve"] for cell in cells]).reshape(-1, CURVE_POINTS)


def sweep(
    learners: Any,
    data: Dataset | Sequence[Dataset] | Mapping[str, Dataset],
    noise: float | Iterable[float] = 0.0,
    seeds: int | Iterable[int] = 3,
    folds: int | None = None,
    *,
    jobs: int | None = None,
    scheduler: Any = None,
    resume: PathLike | None = None,
    progress: Progress | None = None,
) -> "pd.DataFrame":
    """Run every learner at every point of its grid, and give a row for each run.

    learners: learners, (learner, {"r": [0.1, 1]}) pairs, or text such as "arow:r=0.1|1".
    seeds, folds: each seed holds out a fifth of the rows; `folds` cross-validates instead.
    jobs: threads; by default one a core. scheduler: a Dask address or client to use instead.
    resume: a file in which finished runs are kept, and from which they are taken.
    """
    return Sweep(learners, data, noise, seeds, folds).run(jobs, scheduler, resume, progress)


def mean_ranks(results: "pd.DataFrame") -> "pd.DataFrame":
    """Learners by noise levels: the mean over data sets of the rank by test error. Ties share their ranks."""
    errors = (
        results[results.chosen].groupby(["noise", "data", "learner"], sort=False).test_error.mean().unstack().dropna()
    )
    return errors.round(12).rank(axis=1).groupby("noise").mean().T.reindex(results.learner.unique())


def _named(data: Any) -> dict[str, Dataset]:
    sets = [data] if isinstance(data, Dataset) else list(data.values() if isinstance(data, Mapping) else data)
    if not sets or not all(isinstance(one, Dataset) for one in sets):
        raise TypeError("sweep takes its rows as one Dataset or several")
    names = list(map(str, data)) if isinstance(data, Mapping) else numbered([one.name for one in sets])
    return dict(zip(names, sets, strict=True))


def _entrants(learners: Any) -> list[Entrant]:
    single = not isinstance(learners, list | tuple | Mapping) or (
        len(learners) == 2 and isinstance(learners, tuple) and isinstance(learners[1], Mapping)
    )
    given = [learners] if single else list(learners.items() if isinstance(learners, Mapping) else learners)
    pairs = [make_grid(one) if isinstance(one, str) else one if isinstance(one, tuple) else (one, {}) for one in given]
    bases, entrants = [as_learner(learner) for learner, _ in pairs], []
    for name, base, (_, grid) in zip(numbered([base.title for base in bases]), bases, pairs, strict=True):
        if math.prod(map(len, grid.values())) > MAX_CELLS // 100:
            raise ValueError(f"a learner's grid may have up to {MAX_CELLS // 100:,} points")
        for values in itertools.product(*grid.values()):
            settings = {
                key: value.item() if isinstance(value, np.generic) else value
                for key, value in zip(grid, values, strict=True)
            }
            entrants.append(Entrant(name, settings, base.untrained().set_params(**settings)))
    return entrants


class _Journal:
    """A line of JSON for each finished cell, under a key that changes if its data, learner or trial does."""

    def __init__(self, plan: Sweep, path: PathLike) -> None:
        self._path, self._plan = Path(path).expanduser(), plan
        self._prints = {name: _fingerprint(data) for name, data in plan.data.items()}
        self._learners = [_signature(entrant.learner) for entrant in plan.entrants]
        text = self._path.read_text(encoding="utf-8", errors="replace") if self._path.exists() else ""
        if not '{"cell": '.startswith(text[:9]):
            raise ValueError(f"{path} is not a sweep's journal; name another file to resume from")
        lines = [json.loads(line) for line in text.splitlines() if line.startswith("{") and line.endswith("}")]
        kept = {line.pop("cell"): line for line in lines}
        plan.results |= {cell: kept[key] for cell in range(len(plan) * bool(kept)) if (key := self._key(cell)) in kept}
        self._lead = "\n" * bool(text and not text.endswith("\n"))  # after a line that a kill cut short

    def _key(self, cell: int) -> str:
        trial = self._plan.cell(cell)[0]
        parts = (self._prints[trial.data], trial[1:], self._learners[cell % len(self._learners)])
        return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]

    def write(self, found: dict[int, dict[str, Any]]) -> None:
        lines = [
            json.dumps({"cell": self._key(cell), **result}) + "\n"
            for cell, result in found.items()
            if not result["failure"]
        ]
        with self._path.open("a", encoding="utf-8") as file:
            file.write(self._lead + "".join(lines))
        self._lead = ""


def _signature(learner: Learner) -> str:
    """A user's rule may have been edited since its results were written."""
    if not isinstance(learner, Rule):
        return repr(learner)
    code = type(learner).step.__code__
    return repr((learner, learner.rule()[1:], code.co_code, code.co_consts, code.co_names))


def _fingerprint(data: Dataset) -> str:
    digest = hashlib.sha256(repr(data.classes.tolist()).encode())
    for array in (*data.rows, data.codes, *([] if data.importance is None else [data.importance])):
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()
