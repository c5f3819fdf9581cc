"""The base of the page's own components."""

import base64
import io
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO

import panel as pn
from panel.custom import JSComponent

from arowviz.frames.theme import STATIC as SHARED

STATIC = Path(__file__).parent / "static"
MAX_DOWNLOAD_BYTES = 200 << 20


def script(*files: Path) -> str:
    return "\n".join(path.read_text(encoding="utf-8") for path in (SHARED / "download.js", *files))


def download(name: str, write: Callable[[BinaryIO], object]) -> dict[str, str]:
    """The message that has a component's script save a file."""
    write(file := io.BytesIO())
    if file.tell() > MAX_DOWNLOAD_BYTES:
        raise ValueError(
            f"{name} is over the download limit of {MAX_DOWNLOAD_BYTES >> 20} MB; use Copy as Python "
            f"and save it from there"
        )
    return {"name": name, "content": base64.b64encode(file.getbuffer()).decode()}


class Component(JSComponent):
    @classmethod
    def _patch_datamodel_ref(cls, props: Any, ref: str, **only: Any) -> None:
        # Panel tags models by walking all of a component's children on every change of a parameter,
        # which was two thirds of a frame's time. Once is enough: children tag themselves.
        # Newer versions name the properties that changed, and need no help.
        if only or f"__ref:{ref}" not in props.tags:
            super()._patch_datamodel_ref(props, ref, **only)


class Displayed:
    """Loads Panel's extension when first shown in a notebook."""

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> Any:
        if not pn.extension._loaded:
            pn.extension(inline=True)
        return super()._repr_mimebundle_(include, exclude)  # type: ignore[misc]
