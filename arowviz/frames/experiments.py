"""A sweep's results, as far as they are in. Every mark leads to one of its runs."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from arowviz.analysis.sweep import Sweep, mean_ranks
from arowviz.analysis.trials import CURVE_POINTS
from arowviz.frames.frame import (
    DASHES,
    Axis,
    Bar,
    Frame,
    Key,
    Layer,
    Pick,
    Table,
    band,
    dots,
    image,
    line,
    linear_axis,
    log10,
    log_axis,
    text,
)
from arowviz.words import count, number

WAITING = "Results appear here as they come in."


class Results(NamedTuple):
    """`table` has the runs that did not fail. A chart shows one learner, one rival and one level of noise."""

    sweep: Sweep
    table: Any
    learner: str
    rival: str
    noise: float

    @classmethod
    def of(cls, sweep: Sweep, learner: str = "", rival: str = "", noise: float | None = None) -> "Results":
        table, names = sweep.table(), sweep.names
        learner = learner if learner in names else names[0]
        rival = rival if rival in names and rival != learner else next((name for name in names if name != learner), "")
        return cls(
            sweep, table[table.test_error.notna()], learner, rival, noise if noise in sweep.noise else sweep.noise[-1]
        )

    def look(self, name: str) -> tuple[str, Any]:
        place = self.sweep.names.index(name)
        return f"learner{place % 6}", DASHES[place % len(DASHES)]

    @property
    def unit(self) -> tuple[int, str]:
        return (1, "squared error") if self.sweep.entrants[0].learner.regression else (100, "error (%)")

    def by_setting(self) -> tuple[str, Any]:
        """The learner's first swept setting, and its runs with any others chosen on the validation rows."""
        setting = next((name for one in self.sweep.entrants if one.name == self.learner for name in one.settings), None)
        if setting is None:
            raise ValueError(f"{self.learner} has no grid; give a setting several values, as in r=0.1|1|10")
        own = self.table[self.table.learner == self.learner].sort_values("validation_error", kind="stable")
        return setting, own.drop_duplicates(["data", "noise", self.sweep.repeat, setting]).sort_index()


def _cell(runs: Any) -> Pick:
    """Of several runs behind a mark, the one nearest their mean."""
    return Pick("cell", int((runs.test_error - runs.test_error.mean()).abs().idxmin()))


def _noise(level: float) -> str:
    return f"{number(100 * level)}%"


def learning_curves(results: Results) -> Frame:
    table = results.table
    chosen = table[table.chosen & (table.noise == results.noise)]
    if not len(chosen):
        return Frame(note=WAITING)
    (factor, unit), x = results.unit, 100 * np.arange(1, CURVE_POINTS + 1) / CURVE_POINTS
    layers, keys, points = dict[str, Layer](), [], []
    for name, runs in chosen.groupby("learner", sort=False):
        repeats = [results.sweep.curves(same.index).mean(axis=0) for _, same in runs.groupby(results.sweep.repeat)]
        curves, (tone, dash) = factor * np.array(repeats), results.look(name)
        mean, deviation = curves.mean(axis=0), curves.std(axis=0)
        layers |= {
            f"{name} band": band(x, mean - deviation, mean + deviation, tone, 0.15),
            name: line((x, mean), tone, 2, dash),
        }
        keys.append(Key(name, number(mean[-1]), tone, dash))
        pick = _cell(runs)
        points += [(a, b, pick) for a, b in zip(x, mean, strict=True)]
    keys.append(Key(f"± sd of {count(len(curves), results.sweep.repeat)}", "", "muted", "band"))
    y = linear_axis(f"Online {unit}", 0, [height for _, height, _ in points])
    hint = "Against the clean labels, with the chosen settings."
    return Frame(
        f"{_noise(results.noise)} noise", hint, keys, Axis("Rounds played (%)", 0, 101), y, layers, points=points
    )


def against_setting(results: Results) -> Frame:
    setting, runs = results.by_setting()
    runs, (factor, unit), (tone, _) = runs[runs.noise == results.noise], results.unit, results.look(results.learner)
    if not len(runs):
        return Frame(note=WAITING)
    groups = _grouped(runs, setting)
    values = [value for value, _ in groups]
    logarithmic = all(type(value) is not bool and isinstance(value, int | float) and value > 0 for value in values)
    x = log10(values) if logarithmic else np.arange(len(values))
    test, validation = (
        factor * np.array([group[name].mean() for _, group in groups]) for name in ("test_error", "validation_error")
    )
    best = int(validation.argmin())
    layers = {
        "validation": line((x, validation), "muted", 1.5, "dashed"),
        "test": line((x, test), tone),
        "runs": dots((x, test), tone, 7),
        "best": dots(([x[best]], [validation[best]]), "ink", 10, "diamond"),
    }
    keys = [
        Key("test", "", tone),
        Key("validation", "", "muted", "dashed"),
        Key(f"best {setting}", _value(values[best]), "ink", "diamond"),
    ]
    at_edge = logarithmic and best in (0, len(values) - 1) and validation[best] < validation[1:-1].min(initial=np.inf)
    hint = (
        "The best value is at the grid's edge: widen the grid."
        if at_edge
        else "Settings are chosen on validation rows, never on test rows."
    )
    axis = (
        log_axis(setting, x) if logarithmic else Axis(setting, -0.5, len(x) - 0.5, dict(enumerate(map(_value, values))))
    )
    points = [(float(a), b, _cell(group)) for a, b, (_, group) in zip(x, test, groups, strict=True)]
    subject = f"{results.learner} · {_noise(results.noise)} noise"
    return Frame(subject, hint, keys, axis, linear_axis(unit.capitalize(), test, validation), layers, points=points)


def _grouped(runs: Any, setting: str) -> list[tuple[Any, Any]]:
    return [(value.item() if isinstance(value, np.generic) else value, group) for value, group in runs.groupby(setting)]


def _value(value: Any) -> str:
    return number(value) if isinstance(value, float) else str(value)


def noise_by_setting(results: Results) -> Frame:
    setting, runs = results.by_setting()
    if not len(runs):
        return Frame(note=WAITING)
    groups, levels, (factor, unit) = _grouped(runs, setting), results.sweep.noise, results.unit
    errors, points = np.full((len(levels), len(groups)), np.nan), list[Any]()
    for column, (_, group) in enumerate(groups):
        for level, same in group.groupby("noise"):
            errors[levels.index(level), column] = factor * same.test_error.mean()
            points.append((float(column) + 0.5, levels.index(level) + 0.5, _cell(same)))
    shares = np.nan_to_num(0.05 + 0.55 * (errors - np.nanmin(errors)) / (np.nanmax(errors) - np.nanmin(errors) or 1))
    lines, columns = np.nonzero(~np.isnan(errors) & (len(groups) <= 10))
    layers = {
        "cells": image(shares, (0, len(groups)), (0, len(levels)), "mistake"),
        "errors": text(columns + 0.5, lines + 0.5, [number(error, 2) for error in errors[lines, columns]], "ink"),
    }
    named = range(0, len(groups), -(-len(groups) // 6))
    x = Axis(setting, 0, len(groups), {i + 0.5: _value(groups[i][0]) for i in named}, True)
    y = Axis("Label noise", 0, len(levels), {i + 0.5: _noise(level) for i, level in enumerate(levels)}, True)
    return Frame(results.learner, f"Test {unit}. Darker is worse.", [], x, y, layers, points=points)


def head_to_head(results: Results) -> Frame:
    if not results.rival:
        return Frame(note="Sweep a second learner to set the two against each other.")
    table, (factor, unit) = results.table, results.unit
    chosen = table[table.chosen & (table.noise == results.noise)]
    by = "data" if len(results.sweep.data) > 1 else results.sweep.repeat
    ours, theirs = (dict(list(chosen[chosen.learner == name].groupby(by))) for name in (results.learner, results.rival))
    if not (tasks := [task for task in ours if task in theirs]):
        return Frame(note=WAITING)
    y, x = (factor * np.array([side[task].test_error.mean() for task in tasks]) for side in (ours, theirs))
    top, lead = 1.08 * max(x.max(), y.max()) or 1, (x - y).round(9)
    layers, keys = {"equal": line(([0, top], [0, top]), "muted", 1)}, []
    for name, won, shape in (
        (results.learner, lead > 0, "circle"),
        (results.rival, lead < 0, "triangle"),
        ("neither", lead == 0, "square"),
    ):
        tone = "muted" if name == "neither" else results.look(name)[0]
        layers[f"{shape}s"] = dots((x[won], y[won]), tone, 7, shape, 0.7)
        keys.append(Key(f"{name} better", str(won.sum()), tone, shape))
    points = [(a, b, _cell(ours[task])) for a, b, task in zip(x, y, tasks, strict=True)]
    hint = f"Test error for each {'data set' if by == 'data' else by}."
    across, up = (Axis(f"{name} {unit}", 0, top) for name in (results.rival, results.learner))
    return Frame(f"{_noise(results.noise)} noise", hint, keys, across, up, layers, points=points)


def ranks(results: Results) -> Frame:
    table = results.table
    found = mean_ranks(table).dropna(axis=1) if len(table) else None
    if found is None or found.empty:
        return Frame(note=WAITING)
    latest = table[table.chosen & (table.noise == (results.noise if results.noise in found else found.columns[0]))]
    rows = [
        Bar(name, [f"{rank:.2f}" for rank in row], pick=_cell(latest[latest.learner == name]))
        for name, row in zip(found.index, found.to_numpy(), strict=True)
    ]
    failed = len(results.sweep.results) - len(table)
    cause = next((result["failure"] for result in list(results.sweep.results.values()) if result["failure"]), "")
    foot = f"{count(failed, 'run')} failed: {cause}" * bool(cause)
    subject = count(table.data.nunique(), "data set")
    return Frame(
        subject,
        "By test error, at each level of noise. 1 is best.",
        table=Table(["Learner", *map(_noise, found)], rows, foot=foot),
    )


CHARTS: dict[str, Callable[[Results], Frame]] = {
    "Learning curves": learning_curves,
    "Error against a setting": against_setting,
    "Noise by setting": noise_by_setting,
    "Head to head": head_to_head,
    "Mean ranks": ranks,
}
