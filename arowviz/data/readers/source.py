"""A file's bytes, decompressed: whole, or as blocks of whole lines."""

import bz2
import contextlib
import gzip
import io
import lzma
import os
import zlib
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from pathlib import Path
from typing import Any, TypeVar

import charset_normalizer

from arowviz.errors import DataError, Progress

T = TypeVar("T")
BLOCK_BYTES = 4 << 20
MAX_LINE_BYTES = 256 << 20
MAX_STREAMED_BYTES = 64 << 30
MAX_WHOLE_BYTES = 4 << 30
MAX_EXPANSION, SMALL_BYTES = 500, 256 << 20  # real data compresses far less than this
THREADS = min(os.cpu_count() or 1, 8)
COMPRESSED = (".gz", ".bz2", ".xz")
_DECOMPRESSORS: dict[bytes, Callable[..., Any]] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}


def decode(raw: bytes, file: str) -> str:
    match = charset_normalizer.from_bytes(raw, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    if match is None:
        raise DataError("this is not text in UTF-8, UTF-16 or Windows-1252", file)
    return str(match).replace("\ufeff", "")


def as_utf8(raw: bytes, file: str) -> bytes:
    return raw if raw.isascii() else decode(raw, file).encode()


def check_size(expanded: int, stored: int, limit: int, file: str) -> None:
    if expanded > limit:
        raise DataError(f"it holds more than this format's limit of {limit >> 30} GB", file)
    if expanded > max(SMALL_BYTES, MAX_EXPANSION * stored):
        raise DataError(f"it expands more than the limit of {MAX_EXPANSION} times; decompress it first", file)


class _Source:
    """Reads within the limits, and reports progress."""

    def __init__(self, raw: io.BufferedReader, path: Path, limit: int, progress: Progress | None) -> None:
        self._raw, self._name, self._limit, self._progress = raw, path.name, limit, progress
        self.size, self._total, magic = path.stat().st_size, 0, raw.peek(6)
        self.stream = next((open_(raw) for start, open_ in _DECOMPRESSORS.items() if magic.startswith(start)), raw)
        self.compressed = self.stream is not raw
        check_size(self.size, self.size, limit, self._name)

    def read(self, whole_lines: bool = False) -> bytes:
        block = self.stream.read(BLOCK_BYTES)
        if whole_lines:
            rest = self.stream.readline(MAX_LINE_BYTES)
            if len(rest) == MAX_LINE_BYTES:
                raise DataError(f"a line is longer than the limit of {MAX_LINE_BYTES >> 20} MB", self._name)
            block += rest
        self._total += len(block)
        if self.size:
            check_size(self._total, self._raw.tell(), self._limit, self._name)
            if self._progress:
                self._progress(self._raw.tell() / self.size)
        return block


@contextlib.contextmanager
def _opened(path: Path, limit: int, progress: Progress | None) -> Iterator[_Source]:
    try:
        with path.open("rb") as raw:
            yield _Source(raw, path, limit, progress)
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise DataError(f"cannot be read: {getattr(error, 'strerror', None) or error}", path.name) from None


def first_bytes(path: Path, most: int) -> bytes:
    with _opened(path, MAX_STREAMED_BYTES, None) as source:
        return source.stream.read(most)


def whole_bytes(path: Path, progress: Progress | None = None) -> bytes:
    with _opened(path, MAX_WHOLE_BYTES, progress) as source:
        if source.compressed:
            return b"".join(iter(source.read, b""))
        return source.stream.read(source.size or MAX_WHOLE_BYTES)  # Python allocates all that is asked for


def whole_text(path: Path, progress: Progress | None = None) -> str:
    return decode(whole_bytes(path, progress), path.name)


def line_blocks(path: Path, progress: Progress | None = None) -> Iterator[bytes]:
    """The text of `path`, with ASCII as single bytes. Every block ends in a line feed."""
    with _opened(path, MAX_STREAMED_BYTES, progress) as source:
        if not source.stream.peek(4)[:4].isascii():  # parsers read ASCII, which needs no decoding
            source.stream, source.size = io.BytesIO(whole_text(path, progress).encode()), 0  # within limits already
        while block := source.read(whole_lines=True):
            yield block if block.endswith(b"\n") else block + b"\n"


def ahead(pool: Executor, parse: Callable[[bytes], T], blocks: Iterator[bytes]) -> Iterator[Future[T]]:
    """Keep every thread busy without holding the whole file."""
    waiting: deque[Future[T]] = deque()
    for block in blocks:
        waiting.append(pool.submit(parse, block))
        if len(waiting) > THREADS:
            yield waiting.popleft()
    yield from waiting
