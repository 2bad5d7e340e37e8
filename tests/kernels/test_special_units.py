"""kernels/dot.cl and kernels/matrix.cl, which no test machine has the hardware for."""

import os
import subprocess
import tempfile
import unittest
import warnings
from pathlib import Path

import numpy
import pyopencl

KERNELS = Path(__file__).resolve().parents[2] / "kernels"


def source(*names):
    return "".join((KERNELS / f"{name}.cl").read_text() for name in ("pattern", *names))


DOT = source("dot")
MATRIX = source("mma", "wgmma", "matrix")

# NVIDIA's compiler takes `asm` as a keyword.
NVIDIA = "-target nvptx64-nvidia-nvcl -Dasm=__asm__ -march="
AMD = "-target amdgcn-amd-amdhsa -mcpu="


class Compiled(unittest.TestCase):
    def test_each_vendor_gets_its_instruction(self):
        # A round of the matrix kernel is unrolled in full, so its count is known.
        for text, options, instruction, count in (
                (DOT, NVIDIA + "sm_61 -DPTX", "dp4a.u32.u32", None),
                (DOT, AMD + "gfx906 -DAMD", "v_dot4_u32_u8", None),
                (MATRIX, NVIDIA + "sm_70 -DMATRIX_DEPTH=4 -DLANES=8", ".m8n8k4.", 256),
                (MATRIX, NVIDIA + "sm_75 -DMATRIX_DEPTH=8 -DLANES=4", ".m16n8k8.", 128),
                (MATRIX, NVIDIA + "sm_90 -DMATRIX_DEPTH=16 -DLANES=4", ".m16n8k16.", 64),
                (MATRIX, NVIDIA + "sm_90 -DWARP_GROUP=128 -DLANES=8", ".m64n128k16.", 8),
                (MATRIX, AMD + "gfx90a -DAMD_WAVE=64 -DLANES=4", "v_mfma_f32_16x16x16f16", 64),
                (MATRIX, AMD + "gfx1100 -DAMD_WAVE=32 -DLANES=8", "v_wmma_f32_16x16x16_f16", 64),
                (MATRIX, AMD + "gfx1201 -DAMD_WAVE=32 -DLANES=8", "v_wmma_f32_16x16x16_f16", 64)):
            with self.subTest(options):
                assembly = subprocess.check_output(
                    ["clang-22", "-x", "cl", "-cl-std=CL1.2", "-nogpulib", "-O1", "-S", "-o", "-",
                     *options.split(), "-"], input=text, text=True)
                self.assertIn(instruction, assembly)
                if count:
                    # clang emits a kernel's body once or twice.
                    self.assertIn(assembly.count(instruction), (count, 2 * count))


# The built-in functions in plain OpenCL C. Every work-item holds the same operands, so one can
# stand for its sub-group.
STAND_INS = """
__attribute__((noinline)) uint dot_acc_sat_4x8packed_uu_uint(uint left, uint right, uint sum) {
  for (uint shift = 0; shift < 32; shift += 8)
    sum = add_sat(sum, (left >> shift & 255u) * (right >> shift & 255u));
  return sum;
}
#define intel_reqd_sub_group_size(size) unused
__attribute__((noinline))
float8 intel_sub_group_f16_f16_matrix_mad_k16(short8 left, int8 right, float8 sums) {
  for (uint k = 0; k < 16; ++k)
    sums += vload_half8(0, (__private half*)&left) * vload_half(k, (__private half*)&right);
  return sums;
}
"""


class Emulated(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cache = cls.enterClassContext(tempfile.TemporaryDirectory())
        os.environ.update(OCL_ICD_VENDORS="/etc/OpenCL/vendors/pocl.icd", POCL_CACHE_DIR=cache,
                          PYOPENCL_NO_CACHE="1")
        cls.context = pyopencl.Context(pyopencl.get_platforms()[0].get_devices()[:1])

    def test_the_sums_are_right_only_after_every_round(self):
        warnings.simplefilter("ignore", pyopencl.CompilerWarning)
        queue = pyopencl.CommandQueue(self.context)
        words = numpy.zeros(64, numpy.uint32)
        mixed = numpy.arange(1, 65, dtype=numpy.uint32) * numpy.uint32(0x9E3779B1)
        out = pyopencl.Buffer(self.context, pyopencl.mem_flags.WRITE_ONLY, words.nbytes)
        for text, options, lanes, longest in ((DOT, "-DKHRONOS", 4, 64),
                                              (MATRIX, "-DINTEL_GROUP=16 -DLANES=8", 8, 128)):
            kernel, = pyopencl.Program(self.context, STAND_INS + text).build(options).all_kernels()
            # As server/benchmarks/compute.cpp has it, for its longest work-item.
            expected = lanes * (28 + 16 * longest)
            for rounds in (longest, longest - 1):
                with self.subTest(options=options, rounds=rounds):
                    kernel(queue, words.shape, (1,), out,
                           *map(numpy.uint32, (rounds, 1, 31, expected)))
                    pyopencl.enqueue_copy(queue, words, out)
                    self.assertEqual(set(words == mixed ^ mixed >> 15), {rounds == longest})
