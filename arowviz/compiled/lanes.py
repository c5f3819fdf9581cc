"""Numbers held in vector registers, for arithmetic that LLVM's own vectoriser would keep in memory or do singly.

Lanes are four lines of eight float64 numbers, or a pair. They take +, -, * and /, with one another or with a number,
and round as the plain loop would. Arrays must be contiguous, and are indexed as if flat. Nothing here checks bounds.
"""

import functools
import operator
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from arowviz.compiled.memory import LINE, address, call

LINES = 4
LANES = LINES * LINE
EVERY = (1 << LANES) - 1  # a bit for each lane
_WORD, _INDEX = ir.IntType(32), ir.IntType(64)
_LINE = ir.VectorType(ir.DoubleType(), LINE)


class _Lanes(types.Type):
    def __init__(self, lines: int, width: int) -> None:
        self.line = ir.VectorType(ir.DoubleType(), width)
        self.whole = ir.ArrayType(self.line, lines)
        super().__init__(f"lanes{lines}x{width}")


_LANES, _PAIR = _Lanes(LINES, LINE), _Lanes(1, 2)
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.whole))


def _repeated(builder: Any, value: Any, width: int) -> Any:
    one = builder.insert_element(ir.VectorType(value.type, width)(None), value, _WORD(0))
    return builder.shuffle_vector(one, one, ir.VectorType(_WORD, width)(None))


def _by_line(builder: Any, kind: _Lanes, work: Callable[..., Any], operands: Iterable[Any]) -> Any:
    """`work` on each line of the operands. A number stands for itself in every lane."""

    def line(value: Any, j: int) -> Any:
        whole = value.type == kind.whole
        return builder.extract_value(value, j) if whole else _repeated(builder, value, kind.line.count)

    return cgutils.pack_array(builder, [work(*(line(value, j) for value in operands)) for j in range(kind.whole.count)])


def _define(function: Any, instruction: Callable[..., Any]) -> None:
    @type_callable(function)
    def result(context: Any) -> Any:
        return lambda left, right: next((kind for kind in (left, right) if isinstance(kind, _Lanes)), None)

    @lower_builtin(function, _Lanes, _Lanes)
    @lower_builtin(function, _Lanes, types.Float)
    @lower_builtin(function, types.Float, _Lanes)
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _by_line(builder, signature.return_type, functools.partial(instruction, builder), arguments)


_define(operator.add, ir.IRBuilder.fadd)
_define(operator.sub, ir.IRBuilder.fsub)
_define(operator.mul, ir.IRBuilder.fmul)
_define(operator.truediv, ir.IRBuilder.fdiv)


@intrinsic
def at_least(typing_context: Any, lanes: Any, floor: Any) -> Any:
    """`max(floor, value)`, of each lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def greater(number: Any, least: Any) -> Any:
            return builder.select(builder.fcmp_ordered(">", number, least), number, least)

        return _by_line(builder, lanes, greater, arguments)

    return lanes(lanes, types.float64), emit


@intrinsic
def fused(typing_context: Any, total: Any, terms: Any, factor: Any) -> Any:
    """total + terms · factor in one instruction, where the processor has one."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        instruction = functools.partial(call, builder, f"llvm.fmuladd.v{LINE}f64", _LINE)
        return _by_line(builder, _LANES, instruction, (*arguments[1:], arguments[0]))

    return _LANES(_LANES, _LANES, types.float64), emit


@intrinsic
def zeros(typing_context: Any) -> Any:
    return _LANES(), lambda *_: _LANES.whole(None)


@intrinsic
def pair(typing_context: Any, first: Any, second: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        line = builder.insert_element(_repeated(builder, arguments[0], 2), arguments[1], _WORD(1))
        return cgutils.pack_array(builder, [line])

    return _PAIR(types.float64, types.float64), emit


@intrinsic
def parted(typing_context: Any, both: Any) -> Any:
    """A pair's two numbers."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        line = builder.extract_value(arguments[0], 0)
        return cgutils.pack_array(builder, [builder.extract_element(line, _WORD(lane)) for lane in range(2)])

    return types.UniTuple(types.float64, 2)(_PAIR), emit


@intrinsic
def load_pair(typing_context: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        place = address(context, builder, array, arguments, _PAIR.line)
        return cgutils.pack_array(builder, [builder.load(place, align=8)])

    return _PAIR(array, types.int64), emit


@intrinsic
def store_pair(typing_context: Any, array: Any, index: Any, both: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        place = address(context, builder, array, arguments, _PAIR.line)
        builder.store(builder.extract_value(arguments[2], 0), place, align=8)

    return types.void(array, types.int64, _PAIR), emit


def _each_line(context: Any, builder: Any, kind: Any, arguments: Any) -> Iterator[tuple[Any, Any]]:
    """From arguments that begin with an array, an index and bits: each line's address and mask."""
    start = address(context, builder, kind, arguments, ir.VectorType(context.get_data_type(kind.dtype), LINE))
    for j in range(LINES):
        bits = builder.trunc(builder.lshr(arguments[2], _INDEX(j * LINE)), ir.IntType(LINE))
        yield builder.gep(start, [_INDEX(j)]), builder.bitcast(bits, ir.VectorType(ir.IntType(1), LINE))


def _load(builder: Any, place: Any, mask: Any, line: Any) -> Any:
    return call(
        builder, f"llvm.masked.load.v{LINE}{line.element.intrinsic_name}.p0", line, place, _WORD(4), mask, line(None)
    )


def _store(builder: Any, place: Any, mask: Any, line: Any) -> None:
    name = f"llvm.masked.store.v{LINE}{line.type.element.intrinsic_name}.p0"
    call(builder, name, ir.VoidType(), line, place, _WORD(4), mask)


def _store_lanes(context: Any, builder: Any, kind: Any, arguments: Any) -> None:
    """The lanes are the last argument."""
    for j, line in enumerate(_each_line(context, builder, kind, arguments)):
        _store(builder, *line, builder.extract_value(arguments[-1], j))


@intrinsic
def load(typing_context: Any, array: Any, index: Any, bits: Any) -> Any:
    """The lanes that `bits` names; the others are zero. A line costs nothing if it is known to be left out."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lines = _each_line(context, builder, array, arguments)
        return cgutils.pack_array(builder, [_load(builder, *line, _LINE) for line in lines])

    return _LANES(array, types.int64, types.int64), emit


@intrinsic
def store(typing_context: Any, array: Any, index: Any, bits: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        _store_lanes(context, builder, array, arguments)

    return types.void(array, types.int64, types.int64, _LANES), emit


def _stores_masked_quickly(context: Any) -> bool:
    _, _, features = context.codegen().magic_tuple()
    return "+avx512f" in features


def _blend(context: Any, builder: Any, kind: Any, arguments: Any, amended: Callable[[int, Any], Any]) -> None:
    """Rewrite whole lines, given an array, an index, bits and how many. `amended` gets a line's number and items."""
    bits = _repeated(builder, builder.trunc(arguments[2], ir.IntType(kind.dtype.bitwidth)), LINE)
    for j, (place, _) in enumerate(_each_line(context, builder, kind, arguments)):  # LLVM builds its masks bit by bit
        with builder.if_then(builder.icmp_signed(">", arguments[3], _INDEX(j))):
            own = bits.type([1 << j * LINE + lane for lane in range(LINE)])
            named, old = builder.icmp_unsigned("==", builder.and_(bits, own), own), builder.load(place, align=4)
            builder.fence("seq_cst", "singlethread")  # no instruction. LLVM would otherwise mask the store after all
            builder.store(builder.select(named, amended(j, old), old), place, align=4)


@intrinsic
def replace(typing_context: Any, array: Any, index: Any, bits: Any, lines: Any, lanes: Any) -> Any:
    """`store` for bits that keep changing. It may rewrite that many whole lines, which must be the caller's own."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        if _stores_masked_quickly(context):
            _store_lanes(context, builder, array, arguments)
        else:
            _blend(context, builder, array, arguments, lambda j, _: builder.extract_value(arguments[-1], j))

    return types.void(array, types.int64, types.int64, types.int64, _LANES), emit


@intrinsic
def increment(typing_context: Any, counts: Any, index: Any, bits: Any, size: Any, lines: Any) -> Any:
    """Add one to those of `size` uint32 counts that `bits` names. It may rewrite the whole lines that end with them."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        ones = ir.VectorType(_WORD, LINE)([1] * LINE)
        if not _stores_masked_quickly(context):
            array, index, bits, size, lines = arguments
            early = builder.sub(builder.mul(lines, _INDEX(LINE)), size)
            shifted = array, builder.sub(index, early), builder.shl(bits, early), lines
            _blend(context, builder, counts, shifted, lambda _, old: builder.add(old, ones))
            return
        for line in _each_line(context, builder, counts, arguments):
            _store(builder, *line, builder.add(_load(builder, *line, ones.type), ones))

    return types.void(counts, *[types.int64] * 4), emit


@intrinsic
def copy_counts(typing_context: Any, counts: Any, index: Any, bits: Any, source: Any, start: Any) -> Any:
    """Copy the uint32 counts that `bits` names, from `start` of `source` to `index` of `counts`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        places = _each_line(context, builder, counts, arguments)
        for to, line in zip(places, _each_line(context, builder, source, (*arguments[3:], arguments[2])), strict=True):
            _store(builder, *to, _load(builder, *line, ir.VectorType(_WORD, LINE)))

    return types.void(counts, types.int64, types.int64, source, types.int64), emit
