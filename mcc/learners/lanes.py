"""Vectors of 16 float32 for kernels, on whatever vector instructions the processor has.

LLVM's own vectoriser handles neither an arg-max nor the short loops of a 50-row subproblem.
Inside a kernel, `+ - * /` and `< > ==` work on two `Lanes`; `load` and `store` take flat,
contiguous float32 arrays and check no bounds. The functions here exist only inside kernels.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from mcc.common.arrays import Floats
from mcc.jit import kernel, kernel_with

WIDTH = 16
_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
_INTS = ir.VectorType(ir.IntType(32), WIDTH)
_BITS = ir.VectorType(ir.IntType(1), WIDTH)


class _VectorType(types.Type):
    """numba's type for 16 floats, or for 16 truth values."""


Lanes, Mask = _VectorType("Lanes"), _VectorType("Mask")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    """Tells numba that such a value is one LLVM vector."""

    def __init__(self, manager: Any, vector_type: _VectorType) -> None:
        super().__init__(manager, vector_type, _FLOATS if vector_type == Lanes else _BITS)


def _operator(function: Any, result: _VectorType, emit: Callable[..., Any]) -> None:
    type_callable(function)(lambda _: lambda a, b: result if a == Lanes == b else None)
    lower_builtin(function, Lanes, Lanes)(lambda _, builder, __, values: emit(builder, *values))


_operator(operator.add, Lanes, lambda builder, a, b: builder.fadd(a, b, flags=["contract"]))
_operator(operator.sub, Lanes, lambda builder, a, b: builder.fsub(a, b, flags=["contract"]))
_operator(operator.mul, Lanes, lambda builder, a, b: builder.fmul(a, b, flags=["contract"]))
_operator(operator.truediv, Lanes, lambda builder, a, b: builder.fdiv(a, b))
_operator(operator.gt, Mask, lambda builder, a, b: builder.fcmp_ordered(">", a, b))
_operator(operator.lt, Mask, lambda builder, a, b: builder.fcmp_ordered("<", a, b))
_operator(operator.eq, Mask, lambda builder, a, b: builder.fcmp_ordered("==", a, b))


def _emitting(signature: Any, emit: Callable[..., Any]) -> Any:
    return signature, lambda _, builder, __, values: emit(builder, *values)


def _call(builder: Any, name: str, result: Any, *values: Any, **options: Any) -> Any:
    function_type = ir.FunctionType(result, [value.type for value in values])
    function = cgutils.get_or_insert_function(builder.module, function_type, name)
    return builder.call(function, values, **options)


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    return builder.bitcast(builder.gep(data, [values[1]]), _FLOATS.as_pointer())


def _is_flat(array: Any, dtype: Any = types.float32) -> bool:
    return array.dtype == dtype and array.ndim == 1 and array.layout == "C"


def _broadcast(builder: Any, value: Any) -> Any:
    empty = ir.VectorType(value.type, WIDTH)(ir.Undefined)
    first = builder.insert_element(empty, value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _INTS([0] * WIDTH))


@intrinsic
def load(_: Any, array: Any, start: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=4, typ=_FLOATS)

    return (Lanes(array, types.intp), emit) if _is_flat(array) else None


@intrinsic
def store(_: Any, array: Any, start: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[2], _address(context, builder, signature, values), align=4)
        return context.get_dummy_value()

    return (types.none(array, types.intp, Lanes), emit) if _is_flat(array) else None


@intrinsic
def accumulate(_: Any, totals: Any, start: Any, factor: Any, lanes: Any) -> Any:
    """Add `factor` times the lanes to 16 places of a float64 array, in double precision."""
    doubles = ir.VectorType(ir.DoubleType(), WIDTH)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = builder.bitcast(
            _address(context, builder, signature, values), doubles.as_pointer()
        )
        factors, widened = _broadcast(builder, values[2]), builder.fpext(values[3], doubles)
        before = builder.load(address, align=8, typ=doubles)
        after = _call(builder, f"llvm.fmuladd.v{WIDTH}f64", doubles, factors, widened, before)
        builder.store(after, address, align=8)
        return context.get_dummy_value()

    signature = types.none(totals, types.intp, types.float64, Lanes)
    return (signature, emit) if _is_flat(totals, types.float64) else None


@intrinsic
def splat(_: Any, number: Any) -> Any:
    """The same number in every lane."""
    return _emitting(Lanes(types.float32), _broadcast)


@intrinsic
def lane_numbers(_: Any) -> Any:
    return _emitting(Lanes(), lambda _: _FLOATS([float(lane) for lane in range(WIDTH)]))


@intrinsic
def where(_: Any, mask: Any, chosen: Any, other: Any) -> Any:
    return _emitting(Lanes(Mask, Lanes, Lanes), lambda builder, *values: builder.select(*values))


def _extreme(relation: str) -> Any:
    return _emitting(
        Lanes(Lanes, Lanes),
        lambda builder, a, b: builder.select(builder.fcmp_ordered(relation, a, b), a, b),
    )


@intrinsic
def maximum(_: Any, a: Any, b: Any) -> Any:
    return _extreme(">")


@intrinsic
def minimum(_: Any, a: Any, b: Any) -> Any:
    return _extreme("<")


@intrinsic
def largest(_: Any, lanes: Any) -> Any:
    """The largest lane, of lanes that hold no NaN."""
    name = f"llvm.vector.reduce.fmax.v{WIDTH}f32"
    return _emitting(
        types.float32(Lanes),
        lambda builder, a: _call(builder, name, ir.FloatType(), a, fastmath=["nnan", "nsz"]),
    )


@intrinsic
def first_where(_: Any, mask: Any, lanes: Any) -> Any:
    """The first lane that the mask selects, or the last lane if it selects none."""

    def emit(builder: Any, bits: Any, values: Any) -> Any:
        word = ir.IntType(WIDTH)
        packed = builder.or_(builder.bitcast(bits, word), word(1 << (WIDTH - 1)))
        return builder.extract_element(values, builder.cttz(packed, ir.IntType(1)(1)))

    return _emitting(types.float32(Mask, Lanes), emit)


@kernel_with(forceinline=True)
def padded(size: int) -> int:
    """Round up to whole vectors."""
    return (size + WIDTH - 1) // WIDTH * WIDTH


@kernel
def aligned_empty(size: int) -> Floats:
    """Return float32 storage that starts on a cache line, and has a vector to spare after it."""
    storage = np.empty(size + 2 * WIDTH, np.float32)
    start = -(np.int64(storage.ctypes.data) // 4) % WIDTH
    return storage[start : start + size]
