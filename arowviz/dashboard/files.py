"""The files that a browser may open: uploads, and those under folders named at launch."""

import base64
import os
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import param
from panel.custom import JSComponent

from arowviz.dashboard.controls import STATIC
from arowviz.views.theme import stylesheets
from arowviz.words import shorten

MAX_UPLOAD_BYTES = 500 << 20


def allowed_folders(folders: Iterable[str | os.PathLike[str]]) -> list[Path]:
    resolved = [Path(folder).expanduser().resolve() for folder in folders]
    for folder in resolved:
        if not folder.is_dir():
            raise ValueError(f"{folder} is not a folder")
    return resolved


def confined(text: str, folders: list[Path]) -> Path:
    """The file that `text` names, with links followed. The refusal does not tell whether it exists."""
    for folder in folders:
        try:
            path = (folder / os.path.expanduser(text.strip().strip("\"'"))).resolve(strict=True)
        except (OSError, RuntimeError, ValueError):
            continue
        if path.is_file() and any(path.is_relative_to(allowed) for allowed in folders):
            return path
    raise ValueError(f"there is no file {shorten(text, 80)!r} under the folders named at launch")


class Upload(JSComponent):
    """Takes a picked or dropped file a chunk at a time, straight to disk, and stops at the limit."""

    limit = param.Integer(default=MAX_UPLOAD_BYTES)

    _esm = (STATIC / "upload.js").read_text(encoding="utf-8")
    _stylesheets = stylesheets(STATIC / "controls.css")

    def __init__(
        self, received: Callable[[Path, Callable[[], object]], object], refuse: Callable[[str], object]
    ) -> None:
        """`received` gets the file, and a function that deletes it."""
        super().__init__(margin=0, sizing_mode="stretch_width")
        self._received, self._refuse = received, refuse
        self._partial: tuple[tempfile.TemporaryDirectory[str], Path] | None = None

    def discard(self) -> None:
        if self._partial:
            self._partial[0].cleanup()
        self._partial = None

    def _handle_msg(self, message: dict[str, Any]) -> None:
        if message.get("cancel") or message["offset"] == 0:
            self.discard()
        if message.get("cancel"):
            return
        try:
            self._append(message)
        except (OSError, ValueError) as error:
            self.discard()
            self._refuse(getattr(error, "strerror", None) or str(error))
        self._send_msg({"more": self._partial is not None})

    def _append(self, message: dict[str, Any]) -> None:
        name, size = Path(message["name"]).name[-200:], message["size"]
        if size > MAX_UPLOAD_BYTES:
            raise ValueError(
                f"{name} is over the upload limit of {MAX_UPLOAD_BYTES >> 20} MB; run arowviz on it instead"
            )
        if self._partial is None:
            folder = tempfile.TemporaryDirectory(prefix="arowviz-")
            self._partial = folder, Path(folder.name, name)
        folder, path = self._partial
        with path.open("ab") as file:
            if file.tell() != message["offset"]:
                raise ValueError(f"part of {name} was lost on the way; try again")
            file.write(base64.b64decode(message["chunk"]))
            complete = file.tell() >= size
        if complete:
            self._partial = None
            self._received(path, folder.cleanup)
