"""Vector instructions for short runs of numbers, which LLVM's own vectoriser leaves scalar.

Nothing here checks bounds, and results equal those of the plain loop to the last bit.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from arowviz.compiled import helper

_WORD, _BYTES = ir.IntType(32), ir.IntType(8).as_pointer()


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    return builder.gep(context.make_array(kind)(context, builder, array).data, [index])


@intrinsic
def prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    """Start fetching item `index` of a contiguous array. An index out of range is harmless."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        shape = ir.FunctionType(ir.VoidType(), [_BYTES, _WORD, _WORD, _WORD])
        function = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        address = builder.bitcast(_address(context, builder, array, *arguments), _BYTES)
        builder.call(function, [address, _WORD(0), _WORD(3), _WORD(1)])

    return types.void(array, types.int64), emit


@intrinsic
def _add_four(typing_context: Any, total: Any, to: Any, factor: Any, terms: Any, start: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        four = ir.VectorType(ir.DoubleType(), 4)
        target = builder.bitcast(_address(context, builder, total, *arguments[:2]), four.as_pointer())
        source = builder.bitcast(_address(context, builder, terms, *arguments[3:]), four.as_pointer())
        factors = ir.Constant(four, None)
        for lane in range(4):
            factors = builder.insert_element(factors, arguments[2], _WORD(lane))
        scaled = builder.fmul(builder.load(source, align=8), factors)
        builder.store(builder.fadd(builder.load(target, align=8), scaled), target, align=8)

    return types.void(total, types.int64, types.float64, terms, types.int64), emit


@helper
def add_run(total: np.ndarray, factor: float, terms: np.ndarray, start: int, length: int) -> None:
    """total[:length] += factor * terms.flat[start : start + length], on contiguous arrays."""
    done = 0
    while done + 4 <= length:
        _add_four(total, done, factor, terms, start + done)
        done += 4
    if length & 2:
        total[np.uint64(done)] += terms.flat[start + done] * factor
        total[np.uint64(done + 1)] += terms.flat[start + done + 1] * factor
    if length & 1:
        total[np.uint64(length - 1)] += terms.flat[start + length - 1] * factor
