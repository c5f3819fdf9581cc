"""How hot loops are compiled: cached on disk, without the GIL, in IEEE arithmetic."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba

_INNER = {"error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
INLINED = {**_INNER, "forceinline": True}


def kernel(function: Callable[..., Any], **options: bool) -> Any:
    """Compile a loop that Python calls."""
    usual = {"cache": True, "nogil": True, "no_cfunc_wrapper": True, "error_model": "numpy"}
    compiled = numba.njit(**usual | options)(function)
    if hasattr(compiled, "_cache"):  # absent under NUMBA_DISABLE_JIT
        # Numba watches only the kernel's own file, so it would keep stale code when a helper changes.
        compiled._cache._cache_file._source_stamp = _stamp(Path(function.__code__.co_filename).parent)
    return compiled


def brief(function: Callable[..., Any]) -> Any:
    """A kernel for one row. It keeps the GIL, since giving that up and taking it back would be much of its time."""
    return kernel(function, nogil=False)


def frugal(function: Callable[..., Any]) -> Any:
    """A kernel that may not allocate. Numba could otherwise count references to each of its arrays in every round."""
    return kernel(function, _nrt=False)


@functools.cache
def uncached(loop: Any) -> Any:
    """A kernel's twin that compiles in memory only."""
    return numba.njit(nogil=True, error_model="numpy")(getattr(loop, "py_func", loop))


def body(loop: Any, *arguments: Any) -> Callable[..., Any]:
    """A kernel for arguments of exactly these types. It skips Numba's look at them, which outlasts learning a row."""
    return loop.compile(tuple(map(numba.typeof, arguments)))


def bound(loop: Any, *arguments: Any) -> Callable[[], Any]:
    return functools.partial(body(loop, *arguments), *arguments)


def helper(function: Callable[..., Any]) -> Any:
    """Compile a function for the kernels of its own folder.

    It may not allocate. In return the arrays it is passed are not reference-counted, which
    would otherwise cost more than a short row's arithmetic.
    """
    return numba.njit(**INLINED)(function)


def routine(function: Callable[..., Any]) -> Any:
    """A helper that stays a call of its own, so that its loop has the registers to itself and is compiled once."""
    return numba.njit(forceinline=False, **_INNER)(function)


@functools.cache
def _stamp(folder: Path) -> tuple[tuple[str, float], ...]:
    sources = [*folder.glob("*.py"), *Path(__file__).parent.glob("*.py")]
    return tuple((path.name, path.stat().st_mtime) for path in sorted(sources))
