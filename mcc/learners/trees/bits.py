"""Sets of 64 things as the bits of a uint64, on whatever vector instructions there are.

These exist only inside kernels. They take flat, contiguous arrays, and check no bounds.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

WORD = 64
_WORD = ir.IntType(WORD)
_BITS_OF_BYTES = b"".join(
    bytes(bit for bit in range(8) if byte >> bit & 1).ljust(8, b"\0") for byte in range(256)
)


def _splat(builder: Any, value: Any, size: int = WORD) -> Any:
    first = ir.VectorType(value.type, size)(ir.Undefined)
    first = builder.insert_element(first, value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), size)([0] * size))


def _on_elements(signature: Any, dtype: Any, emit: Callable[..., Any]) -> Any:
    """Give `emit` the address and the values of 64 elements, from an (array, start, ...) call."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        vector = ir.VectorType(context.get_data_type(dtype), WORD)
        address = builder.bitcast(builder.gep(data, [arguments[1]]), vector.as_pointer())
        return emit(builder, address, builder.load(address, align=1, typ=vector), *arguments[2:])

    array = signature.args[0]
    return (signature, generate) if (array.dtype, array.layout) == (dtype, "C") else None


@intrinsic
def lowest_bit(_context: Any, _word: Any) -> Any:
    """Return the index of the lowest set bit, or 64 if there is none."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(0))

    return types.uint64(types.uint64), generate


@intrinsic
def bit_length(_context: Any, _word: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.sub(_WORD(WORD), builder.ctlz(arguments[0], ir.IntType(1)(0)))

    return types.int64(types.uint64), generate


@intrinsic
def take_flags(_context: Any, flags: Any, _start: Any) -> Any:
    """Return which of 64 int8 flags are -1, and set all to 0."""

    def emit(builder: Any, address: Any, values: Any) -> Any:
        builder.store(values.type(None), address, align=1)
        return builder.bitcast(builder.icmp_signed("<", values, values.type(None)), _WORD)

    return _on_elements(types.uint64(flags, types.int64), types.int8, emit)


@intrinsic
def which_below(_context: Any, numbers: Any, _start: Any, _bound: Any) -> Any:
    """Return which of 64 numbers are below a bound."""

    def emit(builder: Any, _address: Any, values: Any, bound: Any) -> Any:
        return builder.bitcast(builder.fcmp_ordered("<", values, _splat(builder, bound)), _WORD)

    return _on_elements(types.uint64(numbers, types.int64, types.float64), types.float64, emit)


@intrinsic
def add_where(_context: Any, numbers: Any, _start: Any, _chosen: Any, _amount: Any) -> Any:
    """Add an amount to the chosen ones of 64 numbers."""

    def emit(builder: Any, address: Any, values: Any, chosen: Any, amount: Any) -> None:
        mask = builder.bitcast(chosen, ir.VectorType(ir.IntType(1), WORD))
        sums = builder.fadd(values, _splat(builder, amount))
        builder.store(builder.select(mask, sums, values), address, align=1)

    signature = types.none(numbers, types.int64, types.uint64, types.float64)
    return _on_elements(signature, types.float64, emit)


@intrinsic
def list_bits(_context: Any, result: Any, _start: Any, _bits: Any, _offset: Any) -> Any:
    """Write offset + the index of each set bit from `start` on, and return where that stops.

    It goes a byte at a time with no jumps, and may overwrite the 64 uint32 from `start`.
    """

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        array, stop, bits, offset = arguments
        data = context.make_array(result)(context, builder, array).data
        table = context.insert_const_bytes(builder.module, _BITS_OF_BYTES, name="bits_of_bytes")
        narrow, wide = (ir.VectorType(ir.IntType(size), 8) for size in (8, 32))
        table = builder.bitcast(table, narrow.as_pointer())
        offsets = _splat(builder, builder.trunc(offset, wide.element), 8)
        for shift in range(0, WORD, 8):
            byte = builder.and_(builder.lshr(bits, _WORD(shift)), _WORD(255))
            indices = builder.zext(builder.load(builder.gep(table, [byte]), align=1), wide)
            address = builder.bitcast(builder.gep(data, [stop]), wide.as_pointer())
            builder.store(builder.add(indices, offsets), address, align=1)
            stop, offsets = (
                builder.add(stop, builder.ctpop(byte)),
                builder.add(offsets, wide([8] * 8)),
            )
        return stop

    signature = types.int64(result, types.int64, types.uint64, types.int64)
    return (signature, generate) if (result.dtype, result.layout) == (types.uint32, "C") else None
