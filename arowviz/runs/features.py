"""Single features along a run: their weights, and the rounds that moved them."""

from typing import TYPE_CHECKING, Any

import numpy as np

from arowviz.data.labels import class_codes, class_named
from arowviz.learners.base import Learner
from arowviz.runs.replay import History, Replay, history
from arowviz.runs.report import table
from arowviz.runs.tape import Tape
from arowviz.words import shorten

if TYPE_CHECKING:
    import pandas as pd


def column_named(run: Tape, name: Any) -> int:
    """The feature's column. Its name may be given as the screen shows it, or in another case."""
    text = str(name)
    for spelling in (text, text.strip(), text.strip().lower(), text.strip().removeprefix("feature ")):
        columns, unseen = run.final.vocabulary_.find([spelling])
        if not unseen:
            return int(columns[0])
    raise ValueError(f"there is no feature called {shorten(text)!r}")


def rounds_using(run: Tape, column: int) -> np.ndarray:
    rows = run.batch[0]
    has_it, entries = np.zeros(rows.n_rows, bool), np.flatnonzero(rows.columns == column).astype(np.uint64)
    has_it[np.searchsorted(rows.starts, entries, side="right") - 1] = True
    return has_it[run.rows]


def target_code(run: Tape, target: Any) -> int | None:
    """The class whose weights are meant, or None where there is one vector of them."""
    classes = run.final.classes_
    if not run.final.model_.has_weights:
        raise ValueError(f"{run.title} has no weight for each feature")
    if len(classes) <= 2:
        return None
    return 0 if target is None else int(class_codes([class_named(classes, target)], classes)[0])


def weights(learner: Learner, columns: np.ndarray, code: int | None) -> np.ndarray:
    """By column, the weight as `coef_` has it and its variance, which is NaN for a learner that keeps none."""
    model, result = learner.model_, np.full((len(columns), 2), np.nan)
    step = max(1, (1 << 22) // max(len(learner.classes_), 1))  # all classes' weights at once might not fit
    for first in range(0, len(columns), step):
        part, means = result[first : first + step], model.means(columns[first : first + step])
        part[:, 0] = means[:, code] if code is not None else means[:, -1] - means[:, 0] * (means.shape[1] == 2)
        if model.has_variances:
            part[:, 1] = model.variances(columns[first : first + step])[:, code or 0]
    return result


def searchable(run: Tape) -> np.ndarray:
    return np.array(list(map(str.casefold, run.final.feature_names_)), np.dtypes.StringDType())


def matching(names: np.ndarray, search: str) -> np.ndarray:
    """The columns whose `searchable` names hold `search`, whatever its case."""
    return np.flatnonzero(np.strings.find(names, search.strip().casefold()) >= 0)


def feature_table(run: Tape, t: int, search: str, target: Any) -> "pd.DataFrame":
    names = run.final.feature_names_
    columns = matching(searchable(run), search)
    found = weights(Replay(run).at(t), columns, target_code(run, target))
    rows = np.bincount(run.batch[0].columns, minlength=len(names))[columns]
    features = table(
        {"feature": [names[j] for j in columns], "weight": found[:, 0], "variance": found[:, 1], "rows": rows}
    )
    return features.set_index("feature").sort_values("weight", key=abs, ascending=False, kind="stable")


def weight_history(run: Tape, column: int, code: int | None) -> History:
    return history(run, lambda learner: weights(learner, np.array([column]), code)[0])


def teaching_rounds(run: Tape, column: int, code: int | None) -> np.ndarray:
    """The update rounds whose rows have the feature and that bear on this class."""
    teaching = rounds_using(run, column) & run.rounds["update"]
    if code is not None and "rival" in (run.rounds.dtype.names or ()):
        teaching &= (run.labels == code) | (run.rounds["rival"] == code)
    return np.flatnonzero(teaching) + 1


def weight_change(replay: Replay, t: int, column: int, code: int | None) -> tuple[float, float]:
    """The weight before and after round `t`."""
    before, after = (float(weights(replay.at(played), np.array([column]), code)[0, 0]) for played in (t - 1, t))
    return before, after
