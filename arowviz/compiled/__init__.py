"""How hot loops are compiled: cached on disk, without the GIL, in IEEE arithmetic."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba

Call = Callable[..., Any]  # `operator.call` or `directly`
_BODIES: dict[tuple[Any, type], Callable[..., Any]] = {}
_INNER = {"error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a loop that Python calls."""
    compiled = numba.njit(cache=True, nogil=True, no_cfunc_wrapper=True, error_model="numpy")(function)
    if hasattr(compiled, "_cache"):  # absent under NUMBA_DISABLE_JIT
        # Numba watches only the kernel's own file, so it would keep stale code when a helper changes.
        compiled._cache._cache_file._source_stamp = _stamp(Path(function.__code__.co_filename).parent)
    return compiled


@functools.cache
def uncached(loop: Any) -> Any:
    """A kernel's twin that compiles in memory only."""
    return numba.njit(nogil=True, error_model="numpy")(getattr(loop, "py_func", loop))


def directly(loop: Any, *arguments: Any) -> Any:
    """Call a kernel without Numba's look at each argument's type, which takes longer than learning a row.

    The arguments must have the same types as in the first call whose first argument was of the same class.
    """
    try:
        body = _BODIES[loop, type(arguments[0])]
    except KeyError:
        body = _BODIES[loop, type(arguments[0])] = loop.compile(tuple(map(numba.typeof, arguments)))
    return body(*arguments)


def helper(function: Callable[..., Any]) -> Any:
    """Compile a function for the kernels of its own folder.

    It may not allocate. In return the arrays it is passed are not reference-counted, which
    would otherwise cost more than a short row's arithmetic.
    """
    return numba.njit(forceinline=True, **_INNER)(function)


def routine(function: Callable[..., Any]) -> Any:
    """A helper that stays a call of its own, so that its loop has the registers to itself and is compiled once."""
    return numba.njit(forceinline=False, **_INNER)(function)


@functools.cache
def _stamp(folder: Path) -> tuple[tuple[str, float], ...]:
    sources = [*folder.glob("*.py"), *Path(__file__).parent.glob("*.py")]
    return tuple((path.name, path.stat().st_mtime) for path in sorted(sources))
