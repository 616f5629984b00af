"""Eight float32 values that a kernel handles as one.

A row of tag scores is too short for the compiler to vectorise a loop over it, so the engine pads
rows to a multiple of `LANES` and says so itself. LLVM picks the instructions for the machine.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, register_model

LANES = 8

intrinsic: Any = extending.intrinsic  # its type keeps an argument that kernels do not pass
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


def padded(size: int) -> int:
    return -(-size // LANES) * LANES


class _LanesType(types.Type):
    pass


_lanes = _LanesType("Lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, front_end_type: Any) -> None:
        super().__init__(manager, front_end_type, _VECTOR)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    matrix_type = signature.args[0]
    matrix = context.make_array(matrix_type)(context, builder, arguments[0])
    at = [context.cast(builder, arguments[n], signature.args[n], types.intp) for n in (1, 2)]
    pointer = cgutils.get_item_pointer(context, builder, matrix_type, matrix, at)
    return builder.bitcast(pointer, _VECTOR.as_pointer())


def _is_matrix(array: Any) -> bool:
    return (array.dtype, array.ndim, array.layout) == (types.float32, 2, "C")


@intrinsic
def load(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """`matrix[row, column : column + LANES]`"""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return (_lanes(matrix, row, column), build) if _is_matrix(matrix) else None


@intrinsic
def store(_: Any, matrix: Any, row: Any, column: Any, values: Any) -> Any:
    """`matrix[row, column : column + LANES] = values`"""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[3], _address(context, builder, signature, arguments), align=4)

    return (types.void(matrix, row, column, _lanes), build) if _is_matrix(matrix) else None


@intrinsic
def spread(_: Any, number: Any) -> Any:
    """One number in every lane."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value = context.cast(builder, arguments[0], signature.args[0], types.float32)
        vector = ir.Constant(_VECTOR, None)
        for lane in range(LANES):
            vector = builder.insert_element(vector, value, ir.IntType(32)(lane))
        return vector

    return _lanes(number), build


@intrinsic
def root(_: Any, values: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        shape = ir.FunctionType(_VECTOR, [_VECTOR])
        sqrt = cgutils.get_or_insert_function(builder.module, shape, f"llvm.sqrt.v{LANES}f32")
        return builder.call(sqrt, arguments)

    return _lanes(_lanes), build


def _lane_by_lane(combine: Callable[[Any, Any, Any], Any]) -> Any:
    def operation(_: Any, left: Any, right: Any) -> Any:
        return _lanes(_lanes, _lanes), lambda _, builder, __, pair: combine(builder, *pair)

    return intrinsic(operation)


plus = _lane_by_lane(ir.IRBuilder.fadd)
minus = _lane_by_lane(ir.IRBuilder.fsub)
times = _lane_by_lane(ir.IRBuilder.fmul)
over = _lane_by_lane(ir.IRBuilder.fdiv)
larger = _lane_by_lane(lambda code, a, b: code.select(code.fcmp_ordered(">", a, b), a, b))
smaller = _lane_by_lane(lambda code, a, b: code.select(code.fcmp_ordered("<", a, b), a, b))
