"""The Overview as one HTML file that needs neither Python nor a network."""

import html
import json
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from arowviz.frames.card import card_words
from arowviz.frames.charts import CHARTS, OVERVIEW
from arowviz.frames.frame import Axis, Layer
from arowviz.frames.scene import Scene, settled
from arowviz.frames.sentence import describe, describe_row
from arowviz.frames.theme import STATIC, stylesheets
from arowviz.runs.replay import sample_rounds
from arowviz.runs.run import Run
from arowviz.saving import PathLike, replacing

MOST_FRAMES = 300
GRID = 2000  # marks are placed on a grid this fine


def save_replay(runs: Run | Sequence[Run], path: PathLike) -> None:
    """Write a page with a scrubber: every round of a short run, or up to 300 of a long one.

    It shows those rounds' rows.
    """
    page = replay_page(Scene([runs] if isinstance(runs, Run) else runs))
    with replacing(path) as file:
        file.write(page.encode())


def replay_page(scene: Scene) -> str:
    pool: dict[str, int] = {}  # most layers are the same from frame to frame

    def pooled(item: Any) -> int:
        return pool.setdefault(json.dumps(item, separators=(",", ":")), len(pool))

    frames = []
    for t in range(scene.total + 1) if scene.total <= MOST_FRAMES else sample_rounds(scene.total, MOST_FRAMES).tolist():
        moment, cards = scene.at(t), []
        for name in OVERVIEW:
            frame, plot = settled(partial(CHARTS[name].frame, moment)), None
            if frame.x and frame.y:
                plot = [pooled([_ticks(frame.x), _ticks(frame.y)])]
                plot += [pooled(_placed(layer, frame.x, frame.y)) for layer in frame.layers.values()]
            cards.append([card_words(frame), plot])
        lines = [[track.name, track.tone, ": ".join(filter(None, describe(track, t)))] for track in scene.tracks]
        frames.append(
            {
                "round": scene.forgotten + t,
                "row": describe_row(moment.focus, t) * (t > 0),
                "lines": lines,
                "cards": cards,
            }
        )
    styles = "\n".join(stylesheets(STATIC / "card.css"))
    data = f'{{"frames":{json.dumps(frames)},"styles":{json.dumps(styles)},"pool":[{",".join(pool)}]}}'
    data = data.replace("<", "\\u003c")  # so that no text can end the script element
    script = "\n".join((STATIC / name).read_text(encoding="utf-8") for name in ("card.js", "replay.js"))
    own_styles = (STATIC / "replay.css").read_text(encoding="utf-8")
    title = html.escape(scene.tracks[0].run.data.summary())
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title><link rel="icon" href="data:,">'
        f"<style>{stylesheets()[0].replace(':host', ':root')}{own_styles}</style><h1>{title}</h1>"
        f'<script type="application/json">{data}</script><script type="module">{script}</script></html>'
    )


def _on_grid(values: Any, axis: Axis) -> list[int | None]:
    places = np.clip(GRID * (np.asarray(values, float) - axis.low) / (axis.high - axis.low), -1e6, 1e6).round()
    return [None if place != place else int(place) for place in places.tolist()]


def _ticks(axis: Axis) -> list[Any]:
    from matplotlib.ticker import MaxNLocator

    even = MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(axis.low, axis.high).round(12) + 0.0
    ticks = axis.ticks or {tick: f"{tick:,.10g}".replace("-", "−") for tick in even if axis.low <= tick <= axis.high}
    return [axis.label, list(zip(_on_grid(list(ticks), axis), ticks.values(), strict=True))]


def _placed(layer: Layer, x: Axis, y: Axis) -> dict[str, Any]:
    xs, data = _on_grid(layer.data["x"], x), layer.data
    if layer.kind == "band":
        xs, ys = xs + xs[::-1], _on_grid(data["y1"], y) + _on_grid(data["y2"], y)[::-1]
    else:
        ys = _on_grid(data["y"], y)
    return {"kind": layer.kind, "tone": layer.tone, "x": xs, "y": ys, **layer.style}
