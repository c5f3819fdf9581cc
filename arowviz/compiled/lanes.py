"""32 float64 numbers held in vector registers, for sums that LLVM's own vectoriser would keep in memory.

Arrays must be contiguous, and are indexed as if flat. Nothing here checks bounds.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_jitable, register_model

from arowviz.compiled import helper, routine

LANES = 32
LINE = 8  # numbers in a cache line
AHEAD = np.uint64(64)  # entries between asking for a row of a table and using it
_WORD, _INDEX, _BYTES = ir.IntType(32), ir.IntType(64), ir.IntType(8).as_pointer()
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)


class _Lanes(types.Type):
    pass


_LANES = _Lanes("lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _address(context: Any, builder: Any, kind: Any, arguments: Any, pointer: Any = _VECTOR.as_pointer()) -> Any:  # noqa: B008
    array, index, *_ = arguments
    return builder.bitcast(builder.gep(context.make_array(kind)(context, builder, array).data, [index]), pointer)


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    shape = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, shape, name), arguments)


def _in_every_lane(builder: Any, value: Any) -> Any:
    one = builder.insert_element(ir.VectorType(value.type, LANES)(None), value, _WORD(0))
    return builder.shuffle_vector(one, one, ir.VectorType(_WORD, LANES)(None))


def _first(builder: Any, count: Any) -> Any:
    return builder.icmp_signed("<", ir.VectorType(_INDEX, LANES)(list(range(LANES))), _in_every_lane(builder, count))


@intrinsic
def prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    """Start fetching an item. An index out of range is harmless."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, array, arguments, _BYTES)
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, _WORD(0), _WORD(3), _WORD(1))

    return types.void(array, types.int64), emit


@intrinsic
def zeros(typing_context: Any) -> Any:
    return _LANES(), lambda *_: _VECTOR(None)


@intrinsic
def load(typing_context: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, array, arguments), align=8)

    return _LANES(array, types.int64), emit


@intrinsic
def store(typing_context: Any, array: Any, index: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, array, arguments), align=8)

    return types.void(array, types.int64, _LANES), emit


@intrinsic
def load_some(typing_context: Any, array: Any, index: Any, count: Any) -> Any:
    """Reads at most `count` items. The other lanes are zero."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address, mask = _address(context, builder, array, arguments), _first(builder, arguments[2])
        return _call(builder, f"llvm.masked.load.v{LANES}f64.p0", _VECTOR, address, _WORD(8), mask, _VECTOR(None))

    return _LANES(array, types.int64, types.int64), emit


@intrinsic
def store_some(typing_context: Any, array: Any, index: Any, count: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address, mask = _address(context, builder, array, arguments), _first(builder, arguments[2])
        _call(builder, f"llvm.masked.store.v{LANES}f64.p0", ir.VoidType(), arguments[3], address, _WORD(8), mask)

    return types.void(array, types.int64, types.int64, _LANES), emit


@intrinsic
def plus_times(typing_context: Any, total: Any, terms: Any, factor: Any) -> Any:
    """total + terms · factor, rounded as the plain loop would be."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.fadd(arguments[0], builder.fmul(arguments[1], _in_every_lane(builder, arguments[2])))

    return _LANES(_LANES, _LANES, types.float64), emit


@intrinsic
def fused(typing_context: Any, total: Any, terms: Any, factor: Any) -> Any:
    """The same in one instruction, where the processor has one."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        factors = _in_every_lane(builder, arguments[2])
        return _call(builder, f"llvm.fmuladd.v{LANES}f64", _VECTOR, arguments[1], factors, arguments[0])

    return _LANES(_LANES, _LANES, types.float64), emit


@register_jitable
def aligned(size: int) -> np.ndarray:
    """An empty array that starts on a cache line, so that no load of whole lines straddles two."""
    spacious = np.empty(size + LINE)
    skipped = -(np.int64(spacious.ctypes.data) // 8) % LINE
    return spacious[skipped : skipped + size]


@helper
def fetch_span(array: np.ndarray, start: int, length: int) -> None:
    """Start fetching `length` numbers, or the first five cache lines of them."""
    prefetch(array, start)
    prefetch(array, start + min(LINE, length - 1))
    if length > 2 * LINE:
        prefetch(array, start + 2 * LINE)
        if length > 3 * LINE:
            prefetch(array, start + 3 * LINE)
            prefetch(array, start + 4 * LINE)


@routine
def add_rows(
    total: np.ndarray,
    table: np.ndarray,
    shape: tuple[int, int, int],
    picks: np.ndarray,
    factors: np.ndarray,
    entries: tuple[np.uint64, np.uint64, np.uint64],
) -> None:
    """For each entry, add to `total` its factor times the row that it picks. Rows beyond the table add nothing.

    `shape` is where row 0 starts, how far apart rows are, and how much of each to fetch ahead.
    `entries` is the first, the one after the last, and the first of the next call.
    """
    (base, stride, reach), (first, stop, following), last = shape, entries, np.uint64(len(picks) - 1)
    for done in range(0, len(total), LANES):
        left = len(total) - done
        sums = load_some(total, done, left)
        for entry in range(first, stop):
            later = entry + AHEAD if entry + AHEAD < stop else min(entry + AHEAD - stop + following, last)
            fetch_span(table, base + done + np.int64(picks[later]) * stride, reach)
            start = base + np.int64(picks[entry]) * stride
            if start < table.size:
                sums = plus_times(sums, load_some(table, start + done, left), factors[entry])
        store_some(total, done, left, sums)
