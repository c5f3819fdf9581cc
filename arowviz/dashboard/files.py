"""The files that a browser may open: uploads, and those under folders named at launch."""

import base64
import os
import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterable
from itertools import islice
from pathlib import Path
from typing import Any

import param
from panel.custom import JSComponent

from arowviz.dashboard.controls import STATIC
from arowviz.dashboard.recipe import Files
from arowviz.frames.theme import stylesheets
from arowviz.words import shorten

MAX_UPLOAD_BYTES = 500 << 20
MOST_OFFERED = 300


def allowed_folders(folders: Iterable[str | os.PathLike[str]]) -> list[Path]:
    resolved = [Path(folder).expanduser().resolve() for folder in folders]
    for folder in resolved:
        if not folder.is_dir():
            raise ValueError(f"{folder} is not a folder")
    return resolved


def confined(text: str, folders: list[Path]) -> Path:
    """The file or folder that `text` names, with links followed. The refusal does not tell whether it exists."""
    for folder in folders:
        try:
            path = (folder / os.path.expanduser(text.strip().strip("\"'"))).resolve(strict=True)
        except (OSError, RuntimeError, ValueError):
            continue
        if (path.is_file() or path.is_dir()) and any(path.is_relative_to(allowed) for allowed in folders):
            return path
    raise ValueError(f"there is no file {shorten(text, 80)!r} under the folders named at launch")


def offered(folders: list[Path]) -> dict[str, Path]:
    """Some of the files under `folders`, nearest the top first, by the name that `confined` takes."""
    found: dict[str, Path] = {}
    for folder in folders:
        for pattern in ("*", "*/*", "*/*/*"):
            for path in sorted(islice(folder.glob(pattern), MOST_OFFERED)):
                name = path.relative_to(folder).as_posix()
                if len(found) < MOST_OFFERED and "/." not in f"/{name}" and path.is_file() and path.resolve() == path:
                    found.setdefault(name, path)
    return found


class Scratch:
    """A temporary folder that lasts as long as something refers to it."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="arowviz-"))
        self.delete = weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)


class Upload(JSComponent):
    """Takes a picked or dropped file a chunk at a time, straight to disk, and stops at the limit."""

    limit = param.Integer(default=MAX_UPLOAD_BYTES)
    purpose = param.String(default="Data file")
    prompt = param.String(default="Open or drop a file…")

    _esm = (STATIC / "upload.js").read_text(encoding="utf-8")
    _stylesheets = stylesheets(STATIC / "controls.css")

    def __init__(self, received: Callable[[Files], object], refuse: Callable[[str], object], **words: str) -> None:
        super().__init__(margin=0, sizing_mode="stretch_width", **words)
        self._received, self._refuse = received, refuse
        self._partial: Scratch | None = None
        self._folders = weakref.WeakSet[Scratch]()

    def close(self) -> None:
        for folder in list(self._folders):
            folder.delete()

    def _handle_msg(self, message: dict[str, Any]) -> None:
        if message.get("cancel") or message["offset"] == 0:
            self._partial = None
        if message.get("cancel"):
            return
        try:
            self._append(message)
        except (OSError, ValueError) as error:
            self._partial = None
            self._refuse(getattr(error, "strerror", None) or str(error))
        self._send_msg({"more": self._partial is not None})

    def _append(self, message: dict[str, Any]) -> None:
        name, size = Path(message["name"]).name[-200:], message["size"]
        if size > MAX_UPLOAD_BYTES:
            raise ValueError(
                f"{name} is over the upload limit of {MAX_UPLOAD_BYTES >> 20} MB; run arowviz on it instead"
            )
        folder = self._partial = self._partial or Scratch()
        self._folders.add(folder)
        path = folder.path / name
        with path.open("ab") as file:
            if file.tell() != message["offset"]:
                raise ValueError(f"part of {name} was lost on the way; try again")
            file.write(base64.b64decode(message["chunk"]))
            complete = file.tell() >= size  # which also holds the upload to the limit
        if complete:
            self._partial = None
            self._received(Files((path,), upload=folder))
