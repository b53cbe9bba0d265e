"""The one distance loop: from a point to a packet of points.

A packet is a few rows stored column by column, so that one vector instruction serves several of
them. Differences are squared and added in column order. Unlike a matrix product, that loses
nothing far from the origin and breaks ties in the same way on every processor.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

from symlib._kernels.jit import kernel
from symlib._types import Floats

LANES = 32  # running sums that fit in the registers together; a packet's width is a multiple
WIDTH = 4 * LANES
_REGISTER = 4

intrinsic: Any = extending.intrinsic  # a call leaves out the first argument, Numba's typing context


@kernel()
def load_packet(points: Floats, start: int, count: int, packet: Floats) -> None:
    """Copy ``count`` rows into the columns of ``packet``; the last row fills its group of lanes."""
    for j in range(-(-count // LANES) * LANES):
        row = np.uint64(start + np.minimum(j, count - 1))  # unsigned: no test for a sign
        for d in range(points.shape[1]):
            packet[d, j] = points[row, d]


@intrinsic
def squared_distances(_: Any, points: Any, i: Any, packet: Any, count: Any, out: Any) -> Any:
    """Inside a kernel: ``out[j] = sum((packet[:, j] - points[i]) ** 2)`` for j below ``count``.

    ``count`` is rounded up to whole groups of LANES, so ``packet`` and ``out`` must be that wide.
    The vectors are spelled out in LLVM because plain Numba keeps the running sums in memory. Even
    unrolled by hand, that takes 1.5 times as long for lsym_xb on 20,000 × 20, and its lead over
    scikit-learn falls from 2.6 to 1.6, under the goal of 2.
    """
    if not (points.layout == packet.layout == out.layout == "C"):
        return None

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        rows, columns, sums = (
            context.make_array(signature.args[n])(context, builder, args[n]) for n in (0, 2, 4)
        )
        vector = ir.VectorType(ir.DoubleType(), _REGISTER)
        zeros, lanes = vector([0.0] * _REGISTER), args[3].type(LANES)
        first_lane = ir.VectorType(ir.IntType(32), _REGISTER)([0] * _REGISTER)
        n_columns, width = cgutils.unpack_tuple(builder, columns.shape)
        point = builder.gep(rows.data, [builder.mul(args[1], n_columns)])
        totals = [cgutils.alloca_once(builder, vector) for _ in range(LANES // _REGISTER)]

        def vectors_at(array: Any, place: Any) -> list[Any]:
            first = builder.bitcast(builder.gep(array.data, [place]), vector.as_pointer())
            return [builder.gep(first, [lanes.type(n)]) for n in range(len(totals))]

        with cgutils.for_range_slice(builder, lanes.type(0), args[3], lanes) as (j, _):
            for total in totals:
                builder.store(zeros, total)
            with cgutils.for_range(builder, n_columns) as loop:
                value = builder.load(builder.gep(point, [loop.index]))
                single = builder.insert_element(zeros, value, ir.IntType(32)(0))
                repeated = builder.shuffle_vector(single, zeros, first_lane)
                column = vectors_at(columns, builder.add(builder.mul(loop.index, width), j))
                for total, others in zip(totals, column, strict=True):
                    step = builder.fsub(repeated, builder.load(others, align=8))
                    builder.store(
                        builder.fadd(builder.load(total), builder.fmul(step, step)), total
                    )
            for total, place in zip(totals, vectors_at(sums, j), strict=True):
                builder.store(builder.load(total), place, align=8)

    return types.void(points, types.intp, packet, types.intp, out), generate


@kernel()
def lesser(a: float, b: float) -> float:
    """The lesser of two numbers, neither NaN.

    Without the added zero, ``best[j] = lesser(best[j], new)`` compiles to a masked store, which
    some processors run slowly.
    """
    return (a if a < b else b) + 0.0
