"""The innermost loop of every projection, written for the processor that it runs on.

A tile is a few frames by COLUMNS outputs, over a BLOCK of inputs. Each step multiplies four inputs of a
frame by four weights of a column. Every instruction set gives the same integers.

AVX2 has no instruction that sums products of bytes in 32 bits, and to widen each 16-bit sum takes as
long as to make it. So sums stay in 16 bits for a whole block: see projection.py for why they fit.
"""

from collections.abc import Callable
from itertools import product
from typing import Any, NamedTuple

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic

ROWS, COLUMNS, BLOCK, STEP = 2, 32, 128, 4  # a tile has a multiple of ROWS
BLOCK_BYTES = BLOCK * COLUMNS
LANES = 8  # columns in a vector of 256 bits
CACHE_LINE = 64
LAPS = BLOCK // STEP // 2  # iterations of a tile's loop, each of two steps
FETCHED_BYTES = LAPS * CACHE_LINE // ROWS  # of the block after next, for each row: eight rows prefetch it all
ROW_BYTES = 4 * COLUMNS, BLOCK, 8, 4  # the row strides of totals, inputs, offsets and scales

Value = Any  # llvmlite has no types
I8, I16, I32, F32 = ir.IntType(8), ir.IntType(16), ir.IntType(32), ir.FloatType()
BYTES, PAIRS = ir.VectorType(I8, STEP * LANES), ir.VectorType(I16, 2 * LANES)
INTEGERS, WIDE_INTEGERS = ir.VectorType(I32, LANES), ir.VectorType(I32, 2 * LANES)


def _call(code: ir.IRBuilder, name: str, returns: ir.Type, *operands: Value) -> Value:
    kind = ir.FunctionType(returns, [each.type for each in operands])
    return code.call(cgutils.get_or_insert_function(code.module, kind, name), operands)


def _shuffle(code: ir.IRBuilder, lanes: list[int], first: Value, second: Value = None) -> Value:
    return code.shuffle_vector(first, second or first, ir.VectorType(I32, len(lanes))(lanes))


def _broadcast(code: ir.IRBuilder, number: Value, lanes: int) -> Value:
    return _shuffle(
        code, [0] * lanes, code.insert_element(ir.VectorType(number.type, 1)(None), number, I32(0))
    )


def _avx2(code: ir.IRBuilder, sums: Value, weights: Value, inputs: Value) -> Value:
    operands = (code.bitcast(each, BYTES) for each in (weights, inputs))
    return code.add(sums, _call(code, "llvm.x86.avx2.pmadd.ub.sw", PAIRS, *operands))


def _vnni(code: ir.IRBuilder, sums: Value, weights: Value, inputs: Value) -> Value:
    return _call(code, f"llvm.x86.avx512.vpdpbusd.{32 * sums.type.count}", sums.type, sums, weights, inputs)


def _arm_dot(code: ir.IRBuilder, sums: Value, weights: Value, inputs: Value) -> Value:
    halves = []
    for lanes in ([0, 1, 2, 3], [4, 5, 6, 7]):
        half, *operands = (_shuffle(code, lanes, each) for each in (sums, weights, inputs))
        operands = [code.bitcast(each, ir.VectorType(I8, 16)) for each in operands]
        halves.append(_call(code, "llvm.aarch64.neon.sdot.v4i32.v16i8", half.type, half, *operands))
    return _shuffle(code, list(range(LANES)), *halves)


def _plain(code: ir.IRBuilder, sums: Value, weights: Value, inputs: Value) -> Value:
    for pair in zip(*(_halves(code, code.bitcast(each, PAIRS)) for each in (weights, inputs)), strict=True):
        sums = code.add(sums, code.mul(*pair))
    return sums


def _halves(code: ir.IRBuilder, vector: Value) -> tuple[Value, Value]:
    """The low and the high half of each lane, as signed numbers."""
    bits = vector.type(vector.type.element.width // 2)
    return code.ashr(code.shl(vector, bits), bits), code.ashr(vector, bits)


class InstructionSet(NamedTuple):
    feature: str  # the CPU feature that it needs
    sums: ir.VectorType
    step: Callable[[ir.IRBuilder, Value, Value, Value], Value]
    rows: int = ROWS  # enough that no step waits for the one before it
    least_share: int = 20_000_000  # multiplications for each thread, below which one is not worth waking


INSTRUCTION_SETS = [
    # So quick that only passes longer than a live one are worth sharing.
    InstructionSet("avx512vnni", WIDE_INTEGERS, _vnni, rows=2 * ROWS, least_share=80_000_000),
    InstructionSet("avxvnni", INTEGERS, _vnni),
    InstructionSet("avx2", PAIRS, _avx2),
    InstructionSet("dotprod", INTEGERS, _arm_dot),
]
PLAIN = InstructionSet("", PAIRS, _plain)
DOT_PRODUCT = """
declare i32 @llvm.vector.reduce.add.v16i32(<16 x i32>)
define i32 @sum(<16 x i8> %bytes) {
  %wide = sext <16 x i8> %bytes to <16 x i32>
  %squares = mul <16 x i32> %wide, %wide
  %sum = call i32 @llvm.vector.reduce.add.v16i32(<16 x i32> %squares)
  ret i32 %sum
}
"""


def instruction_set_for(triple: str, processor: str, features: str) -> InstructionSet:
    if triple.startswith("aarch64"):
        # LLVM knows this feature from the processor's name, and does not list it.
        machine = binding.Target.from_triple(triple).create_target_machine(processor, features)
        features = "+dotprod" if "sdot" in machine.emit_assembly(binding.parse_assembly(DOT_PRODUCT)) else ""
    return next((isa for isa in INSTRUCTION_SETS if f"+{isa.feature}" in features.split(",")), PLAIN)


def host_instruction_set() -> InstructionSet:
    return instruction_set_for(*cpu_target.target_context.codegen().magic_tuple())


def write_tiles(code: ir.IRBuilder, isa: InstructionSet, rows: Value, *addresses: Value) -> None:
    """Emits full-height tiles while they fit, then a small one. See `add_tiles` for the addresses."""
    number, (weights, *by_row) = rows.type, addresses
    fitting = code.sub(rows, code.urem(rows, number(isa.rows)))
    spans = [(isa.rows, number(0), fitting)]
    if isa.rows > ROWS:
        spans.append((ROWS, fitting, rows))
    for height, first, end in spans:
        with cgutils.for_range_slice(code, first, end, number(height)) as (row, _):
            fetched = code.urem(code.mul(row, number(FETCHED_BYTES)), number(BLOCK_BYTES))
            upcoming = code.add(weights, code.add(fetched, number(2 * BLOCK_BYTES)))
            moved = (code.add(a, code.mul(row, number(n))) for a, n in zip(by_row, ROW_BYTES, strict=True))
            _write_tile(code, isa, height, upcoming, weights, *moved)


def _write_tile(code: ir.IRBuilder, isa: InstructionSet, rows: int, *addresses: Value) -> None:
    upcoming, weights, totals, inputs, offsets, scales = addresses
    lanes = LANES if isa.sums == PAIRS else isa.sums.count
    integers, floats, vectors = ir.VectorType(I32, lanes), ir.VectorType(F32, lanes), COLUMNS // lanes

    def at(address: Value, kind: ir.Type, place: Value) -> Value:
        place = address.type(place) if isinstance(place, int) else place
        return code.gep(code.inttoptr(address, kind.as_pointer()), [place])

    def load(address: Value, kind: ir.Type, place: Value) -> Value:
        return code.load(at(address, kind, place), align=4)

    def first_sums(row: int) -> Value:
        offset = load(offsets, I32, 2 * row + (isa.sums != PAIRS))
        return code.bitcast(_broadcast(code, offset, lanes), isa.sums)

    places = list(product(range(rows), range(vectors)))
    sums = {place: cgutils.alloca_once_value(code, first_sums(place[0])) for place in places}
    with cgutils.for_range(code, weights.type(LAPS)) as loop:

        def index(stride: int, plus: int) -> Value:
            return code.add(code.mul(loop.index, loop.index.type(stride)), loop.index.type(plus))

        lines = rows // ROWS
        for n in range(lines):
            line = at(upcoming, I8, index(lines * CACHE_LINE, n * CACHE_LINE))
            _call(code, "llvm.prefetch.p0", ir.VoidType(), line, I32(0), I32(3), I32(1))
        for step, (row, vector) in product(range(2), places):
            these = _broadcast(code, load(inputs, I32, index(2, row * BLOCK // STEP + step)), lanes)
            theirs = load(weights, integers, index(2 * vectors, step * vectors + vector))
            code.store(isa.step(code, code.load(sums[row, vector]), theirs, these), sums[row, vector])

    for row, vector in places:
        whole = code.load(sums[row, vector])
        if isa.sums == PAIRS:
            wide = code.sext(whole, WIDE_INTEGERS)
            whole = code.add(*(_shuffle(code, list(range(n, 2 * LANES, 2)), wide) for n in range(2)))
        total = at(totals, floats, row * vectors + vector)
        terms = (
            code.sitofp(whole, floats),
            _broadcast(code, load(scales, F32, row), lanes),
            code.load(total, align=4),
        )
        code.store(_call(code, f"llvm.fmuladd.v{lanes}f32", floats, *terms), total, 4)


@intrinsic
def add_tiles(_: Any, rows: Any, weights: Any, totals: Any, inputs: Any, offsets: Any, scales: Any) -> Any:
    """totals[row, column] += scales[row] * (offset of row + inputs[row] @ weights[:, column]), by address.

    weights: bytes of 0 to 127, as [BLOCK / STEP, COLUMNS, STEP]. inputs: signed bytes, as [rows, BLOCK].
    offsets: for each row, two 16-bit ones (of each step's first two inputs, and its last two), then their
    32-bit sum.
    """

    def write(_: Any, code: ir.IRBuilder, __: Any, operands: Any) -> None:
        write_tiles(code, host_instruction_set(), *operands)

    return types.void(*[types.intp] * 6), write
