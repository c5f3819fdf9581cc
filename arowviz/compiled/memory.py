"""Cache lines: starting an array on one, and fetching them before they are needed."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, register_jitable

LINE = 8  # float64 numbers in a cache line
AHEAD = np.uint64(48)  # entries between asking for a row of a table and using it
_BYTE, _INDEX = ir.IntType(8), ir.IntType(64)


def address(context: Any, builder: Any, kind: Any, arguments: Any, item: Any) -> Any:
    """For an intrinsic whose arguments begin with an array and an index: a pointer to an `item` there."""
    array, index, *_ = arguments
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), item.as_pointer())


def call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    shape = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, shape, name), arguments)


def _fetch(builder: Any, place: Any) -> None:
    reading, to_keep, data = map(ir.IntType(32), (0, 3, 1))
    call(builder, "llvm.prefetch.p0", ir.VoidType(), place, reading, to_keep, data)


@intrinsic
def prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    """Start fetching an item. An index out of range is harmless."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        _fetch(builder, address(context, builder, array, arguments, _BYTE))

    return types.void(array, types.int64), emit


@intrinsic
def prefetch_lines(typing_context: Any, array: Any, index: Any, lines: Any) -> Any:
    """The same for up to eight lines from there. LLVM would keep a loop for them, even where `lines` is a constant."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        start = address(context, builder, array, arguments, _BYTE)
        for line in range(8):
            with builder.if_then(builder.icmp_signed(">", arguments[2], _INDEX(line))):
                _fetch(builder, builder.gep(start, [_INDEX(8 * LINE * line)]))

    return types.void(array, types.int64, types.int64), emit


@register_jitable
def aligned(size: int) -> np.ndarray:
    """An empty array that starts on a cache line, so that no load of whole lines straddles two."""
    spacious = np.empty(size + LINE)
    skipped = -(np.int64(spacious.ctypes.data) // 8) % LINE
    return spacious[skipped : skipped + size]
