"""A file's bytes, as blocks of whole lines."""

import bz2
import gzip
import io
import lzma
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

import charset_normalizer

from arowviz.errors import DataError, Progress

BLOCK_BYTES = 4 << 20
MAX_LINE_BYTES = 256 << 20
MAX_TEXT_BYTES = 16 << 30
_DECOMPRESSORS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def decode(raw: bytes, file: str) -> str:
    match = charset_normalizer.from_bytes(raw, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if match is None:
        raise DataError("this is not text in UTF-8, UTF-16 or Windows-1252", file)
    return str(match)


def line_blocks(path: Path, progress: Progress | None = None) -> Iterator[bytes]:
    """The text of `path`, with ASCII as single bytes. Every block ends in a line feed."""
    try:
        with path.open("rb") as raw:
            size = path.stat().st_size
            stream = _DECOMPRESSORS.get(path.suffix.lower(), lambda plain: plain)(raw)
            for block in _blocks(stream, path.name):
                yield block
                if progress and size:
                    progress(raw.tell() / size)
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise DataError(f"cannot be read: {getattr(error, 'strerror', None) or error}", path.name) from None


def _blocks(stream: BinaryIO, file: str) -> Iterator[bytes]:
    block, total = stream.read(BLOCK_BYTES), 0
    if not block[:4].isascii():  # parsers read ASCII, which needs no decoding
        stream = io.BytesIO(decode(block + stream.read(), file).encode())
        block = stream.read(BLOCK_BYTES)
    while block:
        rest = stream.readline(MAX_LINE_BYTES)
        total += len(block) + len(rest)
        if len(rest) == MAX_LINE_BYTES:
            raise DataError(f"a line is longer than the limit of {MAX_LINE_BYTES >> 20} MB", file)
        if total > MAX_TEXT_BYTES:
            raise DataError(f"the text is longer than the limit of {MAX_TEXT_BYTES >> 30} GB", file)
        yield block + (rest if (rest or block).endswith(b"\n") else rest + b"\n")
        block = stream.read(BLOCK_BYTES)
