import ctypes
import re

import llvmlite.binding as llvm
import numpy as np
import pytest
from llvmlite import ir

from models.acoustic.projection import ZERO_POINT, Projection, Projector, quantise_frames
from models.acoustic.tile import (
    BLOCK,
    COLUMNS,
    INSTRUCTION_SETS,
    PLAIN,
    ROWS,
    instruction_set_for,
    write_tiles,
)

HOST = llvm.get_process_triple(), llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()


def in_64_bits(frames, projection):
    inputs, _, input_scales = quantise_frames(frames)
    weights = projection.weights.transpose(0, 3, 1, 2, 4).reshape(len(projection.bias), -1, BLOCK)
    whole = np.einsum("bri,obi->bro", inputs.astype(np.int64), weights.astype(np.int64) - ZERO_POINT)
    return (whole * input_scales[..., None]).sum(axis=0)[: len(frames)] * projection.scales + projection.bias


@pytest.mark.parametrize("rows", [1, 2, 7, 30])
def test_a_projection_is_close_to_floating_point(rows):
    rng = np.random.default_rng(rows)
    frames, weight, bias = (rng.standard_normal(n, np.float32) for n in ((rows, 512), (96, 512), 96))
    exact, projection = frames @ weight.T + bias, Projection.quantised(weight, bias)
    result = Projector(threads=1)(frames, projection)
    np.testing.assert_allclose(result, in_64_bits(frames, projection), atol=1e-3)
    assert (result - exact).std() < 0.03 * exact.std()


def test_threads_change_nothing():
    rng = np.random.default_rng(0)
    frames, weight, bias = (rng.standard_normal(n, np.float32) for n in ((201, 1024), (1024, 1024), 1024))
    projection = Projection.quantised(weight, bias)
    np.testing.assert_array_equal(Projector(3)(frames, projection), Projector(1)(frames, projection))


def tile_module(way):
    module = ir.Module()
    tile = ir.Function(module, ir.FunctionType(ir.VoidType(), [ir.IntType(64)] * 6), "tile")
    code = ir.IRBuilder(tile.append_basic_block())
    write_tiles(code, way, *tile.args)
    code.ret_void()
    parsed = llvm.parse_assembly(str(module))
    parsed.verify()
    return parsed


def machine(triple, processor, features):
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    return llvm.Target.from_triple(triple).create_target_machine(processor, features)


@pytest.fixture(params=[*INSTRUCTION_SETS, PLAIN], ids=lambda way: way.feature or "plain")
def project_one_block(request):
    """In each way that this processor has."""
    way = request.param
    if way not in (PLAIN, instruction_set_for(*HOST)) and f"+{way.feature}" not in HOST[-1].split(","):
        pytest.skip(f"no {way.feature}")

    def project(frames, projection):
        totals = np.zeros((len(frames), COLUMNS), np.float32)
        arrays = projection.weights, totals, *quantise_frames(frames)
        tiles = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 6)(engine.get_function_address("tile"))
        tiles(len(frames), *(each.ctypes.data for each in arrays))
        return totals * projection.scales + projection.bias

    host = machine(*HOST)
    with llvm.create_mcjit_compiler(tile_module(way), host) as engine:
        yield project


@pytest.mark.parametrize("rows", [ROWS, 2 * ROWS, 5 * ROWS])
def test_each_way_gives_the_same_numbers(project_one_block, rows):
    rng = np.random.default_rng(0)
    frames, weight = (rng.standard_normal((n, BLOCK), np.float32) for n in (rows, COLUMNS))
    projection = Projection.quantised(weight, weight[:, 0])
    expected = in_64_bits(frames, projection)
    np.testing.assert_allclose(project_one_block(frames, projection), expected, atol=1e-4)


def test_no_sum_overflows_even_when_the_frames_are_the_weights(project_one_block):
    rng = np.random.default_rng(0)
    for values in 7 * [[1, 1], [-1, 1], [0.6, 1]]:
        is_used = rng.random((COLUMNS, BLOCK)) < rng.random((COLUMNS, 1))
        weight = (is_used * rng.choice(values, is_used.shape)).astype(np.float32)
        frames = np.concatenate([weight, -1e4 * weight, 1e-30 * weight, 0 * weight])
        projection = Projection.quantised(weight, np.zeros(COLUMNS, np.float32))
        expected = in_64_bits(frames, projection)
        for row, wanted in zip(project_one_block(frames, projection), expected, strict=True):
            np.testing.assert_allclose(row, wanted, atol=1e-5 * np.abs(wanted).max() + 1e-30)


@pytest.mark.parametrize(
    ("family", "processor", "features", "instruction"),
    [
        ("x86_64", "alderlake", "+avx2,+avxvnni,-avx512vnni", "vpdpbusd"),
        ("x86_64", "znver4", "+avx2,-avxvnni,+avx512vnni", "vpdpbusd.*%zmm"),
        ("x86_64", "znver3", "+avx2,-avxvnni,-avx512vnni", "vpmaddubsw"),
        ("x86_64", "tremont", "+sse4.2,-avx2", "pmullw"),
        ("aarch64", "cortex-a76", "+neon,+crc", "sdot"),
        ("aarch64", "cortex-a72", "+neon,+crc", "mla"),
    ],
)
def test_each_kind_of_processor_gets_its_own_instruction(family, processor, features, instruction):
    target = f"{family}-unknown-linux-gnu", processor, features
    assembly = machine(*target).emit_assembly(tile_module(instruction_set_for(*target)))
    assert len(re.findall(instruction, assembly)) >= ROWS * COLUMNS // 8
