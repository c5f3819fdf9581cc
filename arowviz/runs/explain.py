"""Works out an Explanation from the learner before and after a round."""

from typing import Any

import numpy as np

from arowviz.learners.gaussian.forms import Full, Linear
from arowviz.learners.gaussian.learner import RuleLearner
from arowviz.learners.snow.algorithm import TITLES
from arowviz.learners.snow.kernels.layout import BAYES, WINNOW
from arowviz.learners.snow.learner import SNoW
from arowviz.runs.explanation import Explanation
from arowviz.runs.tape import Tape
from arowviz.words import count, number, shorten

_SHRINKING = {
    "full": "Σ ← Σ − β·Σx·(Σx)ᵀ",
    "kernel": "Σ ← Σ − β·Σx·(Σx)ᵀ",
    "diagonal-drop": "σᵢ ← σᵢ − β·σᵢ²·xᵢ²",
    "diagonal": "1/σᵢ ← 1/σᵢ + c·xᵢ²",
}


def rival_of(run: Tape, t: int, before: Any) -> tuple[int, int]:
    """The codes of round t's label and of the wrong class that scores best."""
    label = int(run.labels[t - 1])
    decision = before.activations(run.batch, run.rows[t - 1 : t]).decision[0].copy()
    decision[label] = -np.inf
    return label, int(decision.argmax())


def margin_mix(run: Tape, t: int, before: Any, vectors: int) -> np.ndarray:
    """The combination of weight vectors whose score is the round's margin, or for regression its prediction."""
    if run.final.regression:
        return np.ones(1)
    label, rival = rival_of(run, t, before)
    if vectors == 1:
        return np.array([2.0 * label - 1])
    return (np.arange(vectors) == label) * 1.0 - (np.arange(vectors) == rival)


def explain(run: Tape, t: int, before: Any, after: Any) -> Explanation:
    """Both learners must have all the run's classes."""
    entry, row, regression = run.rounds[t - 1], run.row(t), run.final.regression
    written, values = run.batch[0].entries(row)
    constant = [1.0] * before.has_constant
    columns, which = np.unique(np.append(written, [-1] * len(constant)).astype(np.int64), return_inverse=True)
    parts = {"value": np.bincount(which, np.append(values, constant), len(columns))}
    if before.model_.has_weights:
        parts |= _shares(run, t, before, after, columns, parts["value"])

    label = run.y[t - 1 : t].tolist()[0]
    names = [
        shorten(name, 24).replace("-", "−") if not isinstance(name, str) else shorten(name, 24)
        for name in run.final.classes_.tolist()
    ]
    prediction = (
        float(label + entry["margin"]) if regression else [*run.final.classes_.tolist(), None][entry["prediction"]]
    )
    steps = {"receive": [f"Row {run.data.row_number(row):,}, with {count(len(written), 'feature')}."], "update": []}
    if regression:
        steps["predict"] = [f"μ·x = {number(prediction)}"]
        steps["reveal"] = [f"The label is {number(label)}, so the error is m = {number(entry['margin'])}."]
    else:
        own, rival = rival_of(run, t, before)
        scores = before.activations(run.batch, run.rows[t - 1 : t]).activation[0]
        said, truth = [*names, "nothing"][entry["prediction"]], [*names, "missing"][own]
        if isinstance(before, RuleLearner) and before.model_.task.vectors == 1:
            steps["predict"] = [f"μ·x = {number(scores[-1])}, so it predicts {said}."]
            margin = f"m = y·(μ·x) = {'+' if own else '−'}1 × {_factor(scores[-1])} = {number(entry['margin'])}"
        else:
            steps["predict"] = [f"It predicts {said}, with an activation of {number(scores[entry['prediction']])}."]
            margin = f"m = {number(entry['margin'])}"
            if np.isclose(float(scores[own]) - float(scores[rival]), entry["margin"]):
                margin = f"m = {number(scores[own])} − {_factor(scores[rival])} = {number(entry['margin'])}"
                margin += f", against {names[rival]}"
        steps["reveal"] = [f"The label is {truth}: {'a mistake' if entry['mistake'] else 'right'}.", margin]
    nodes = _nodes(run, t, before, after, columns) if isinstance(before, SNoW) else []
    if isinstance(after, RuleLearner):
        if "variance" in parts or not before.model_.has_weights:
            steps["predict"].append(f"v = xᵀΣx = {number(entry['variance'])}")
        steps["update"] = _rule_update(run, t, after)
    elif isinstance(after, SNoW):
        steps["update"] = _snow_update(entry, after)
    else:
        reported = {name: entry[field] for name, field in after.traced().items() if name != field}
        steps["update"] = [f"{name} = {number(value)}" for name, value in reported.items()] or ["It learns the row."]
    global_round = run.forgotten.rounds + t
    return Explanation(
        global_round, row, label, prediction, float(entry["margin"]), steps, columns, parts, nodes, run.final, run.data
    )


def _factor(value: float) -> str:
    return f"({number(value)})" if value < 0 else number(value)


def _shares(
    run: Tape, t: int, before: Any, after: Any, columns: np.ndarray, values: np.ndarray
) -> dict[str, np.ndarray]:
    model, means = before.model_, before.model_.means(columns)
    mix = margin_mix(run, t, before, means.shape[1])
    weight_mix = np.abs(mix) if len(mix) == 1 else np.array([-1, 1]) if len(mix) == 2 else mix  # as `coef_` has them
    parts = {
        "share": model.terms(columns, values) @ mix,
        "before": means @ weight_mix,
        "after": after.model_.means(columns) @ weight_mix,
    }
    if isinstance(model, Full):
        roots = np.einsum("ijk,j->ik", model.root_rows(columns), mix)
        parts["variance"] = values * (roots @ (values @ roots))
    elif isinstance(model, Linear) and model.has_variances:
        parts["variance"] = values**2 * (model.variances(columns) @ mix**2)
    return parts


def _rule_update(run: Tape, t: int, learner: RuleLearner) -> list[str]:
    entry, model, importance = run.rounds[t - 1], learner.model_, run.batch.importance
    if not entry["update"]:
        return [
            "The row is empty, so nothing changes."
            if entry["variance"] == 0
            else "The margin is enough, so nothing changes."
        ]
    alpha, beta, variance = (float(entry[name]) for name in ("alpha", "beta", "variance"))
    weight = float(importance[run.row(t)]) if len(importance) else 1.0
    formula = learner.formula if weight == 1 else ""
    numbers = learner.get_params() | {"m": entry["margin"], "v": variance}
    filled = formula.format_map({name: _factor(v) for name, v in numbers.items() if isinstance(v, int | float)})
    working = f"{formula.replace('{', '').replace('}', '')} = {filled} = " if formula else ""
    lines = [f"α = {working}{number(alpha)}" + f", for an importance of {number(weight)}" * (weight != 1)]
    direction = "x" if model.form == "identity" else "Σx"
    if model.task.vectors > 1:
        lines.append(f"μ ← μ + α·{direction} for the label, − α·{direction} for its rival")
    else:
        lines.append(f"μ ← μ + α·{'y·' * (not learner.regression)}{direction}")
    if beta and model.form == "diagonal":
        c = learner.rule().step(entry["margin"], weight * variance)[1] * weight
        lines.append(f"{_SHRINKING[model.form]}, with c = {number(c)}")
    elif beta:
        lines.append(f"{_SHRINKING[model.form]}, with β = {number(beta)}")
    return lines


def _nodes(run: Tape, t: int, before: SNoW, after: SNoW, columns: np.ndarray) -> list[dict[str, Any]]:
    """The label's nodes first, then those that changed, then by sum."""
    network, work = before.model_, before.evaluate(run.batch, run.rows[t - 1 : t])[-1]
    nodes, classes = network.nodes, run.final.classes_.tolist()

    def updates(learner: SNoW) -> np.ndarray:
        links = learner.model_.links_of(columns)
        return np.bincount(links.node, links.updates, len(nodes))

    changed = (after.model_.nodes["mistakes"] > nodes["mistakes"]) | (updates(after) > updates(before))
    labels = run.batch_of(run.phase_at(t)).labels.entries(run.row(t))[0]
    labels = [classes.index(label) for label in run.phases[run.phase_at(t)].classes[labels].tolist()]
    positive = np.isin(nodes["target"], labels)
    return [
        {
            "target": classes[nodes["target"][i]],
            "rule": TITLES[network.algorithms[nodes["algorithm"][i]].rule],
            "sum": float(work.outputs[i]),
            "threshold": np.nan if nodes["rule"][i] == BAYES else float(nodes["threshold"][i]),
            "fires": bool(nodes["rule"][i] != BAYES and work.outputs[i] >= nodes["threshold"][i]),
            "label": bool(positive[i]),
            "decision": ("promote" if positive[i] else "demote") if changed[i] else "leave",
        }
        for i in np.lexsort((-work.outputs, ~changed, ~positive))
        if work.allowed[nodes["target"][i]]
    ]


def _snow_update(entry: Any, learner: SNoW) -> list[str]:
    lines = [f"{count(int(entry['new_links']), 'link')} made eligible."] * bool(entry["new_links"])
    node = learner.model_.nodes[0]
    plain = not (learner.threshold_relative or learner.gradient_descent) and len(learner.model_.algorithms) == 1
    for field, verb, factor, sign in (
        ("promotions", "promoted", "promotion", "+"),
        ("demotions", "demoted", "demotion", "−"),
    ):
        if entry[field]:
            rule = f"w·{number(node[factor])}ˣ" if node["rule"] == WINNOW else f"w {sign} {number(node['promotion'])}·x"
            lines.append(f"{count(int(entry[field]), 'node')} {verb}" + (f": w ← {rule}" if plain else "."))
    return lines or ["Its features are counted." if entry["update"] else "No weight changes."]
