// Products of matrices of halves, added to floats. Built with LANES, the floats of one sum that a
// work-item holds, and with one of these:
//
//   WARP_GROUP     128: NVIDIA's wgmma, behind wgmma.cl
//   MATRIX_DEPTH   4, 8 or 16: NVIDIA's mma.sync, behind mma.cl
//   INTEL_GROUP    8 or 16, the size of a sub-group: cl_intel_subgroup_matrix_multiply_accumulate
//   AMD_WAVE       32 for WMMA, 64 for MFMA
//
// ADD_PRODUCT gives each float of a chain 16 multiply-adds. Every left element is 1/128, and each
// column on the right alternates 1 and 3. So it adds exactly 1/4, however the vendor deals the
// elements out to the work-items.
#define LEFT_PAIR 0x20002000u
#define RIGHT_PAIR 0x42003C00u

#if defined(WARP_GROUP)

#define OPERANDS                                              \
  __local uint tile[TILE_PAIRS] __attribute__((aligned(128))); \
  const ulong descriptor = describe_tile(tile, right);
// One product covers all eight chains.
#define ROUND \
  BEFORE_PRODUCTS TIMES_4(GROUP_PRODUCT(left, descriptor) GROUP_PRODUCT(left, descriptor)) AFTER_PRODUCTS

#elif defined(MATRIX_DEPTH)

#define OPERANDS const uint pairs[6] = {left, left, left, left, right, right};
#if MATRIX_DEPTH == 4
// Volta's only shape: each quarter of a warp multiplies 8 x 4 by 4 x 8.
#define QUARTER_PRODUCT(sum)                                                              \
  asm volatile(                                                                           \
      "mma.sync.aligned.m8n8k4.row.col.f32.f16.f16.f32 "                                  \
      "{%0,%1,%2,%3,%4,%5,%6,%7}, {%8,%9}, {%10,%11}, {%0,%1,%2,%3,%4,%5,%6,%7};"         \
      : "+f"(sums[sum]), "+f"(sums[sum + 1]), "+f"(sums[sum + 2]), "+f"(sums[sum + 3]),   \
        "+f"(sums[sum + 4]), "+f"(sums[sum + 5]), "+f"(sums[sum + 6]), "+f"(sums[sum + 7]) \
      : "r"(pairs[0]), "r"(pairs[1]), "r"(pairs[4]), "r"(pairs[5]));
#define ADD_PRODUCT(chain) TIMES_4(QUARTER_PRODUCT(LANES * chain))
#else
#define ADD_PRODUCT(chain) PRODUCT(LANES * chain, 0, 4)
#endif

#else

#define OPERANDS
#if defined(INTEL_GROUP) && INTEL_GROUP == 8
#define BUILT_IN(sum) intel_sub_group_f16_f16_matrix_mad_k16((int8)((int)left), (int8)((int)right), sum)
#elif defined(INTEL_GROUP)
#define BUILT_IN(sum) \
  intel_sub_group_f16_f16_matrix_mad_k16((short8)((short)left), (int8)((int)right), sum)
#else
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#if AMD_WAVE == 64
#define BUILT_IN(sum) \
  __builtin_amdgcn_mfma_f32_16x16x16f16(as_half4((uint2)(left)), as_half4((uint2)(right)), sum, 0, 0, 0)
#elif defined(__GFX12__)
#define BUILT_IN(sum) \
  __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(as_half8((uint4)(left)), as_half8((uint4)(right)), sum)
#else
#define BUILT_IN(sum) \
  __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(as_half16((uint8)(left)), as_half16((uint8)(right)), sum)
#endif
#endif

#if LANES == 4
#define ADD_PRODUCT(chain) vstore4(BUILT_IN(vload4(chain, sums)), chain, sums);
#else
#define ADD_PRODUCT(chain) vstore8(BUILT_IN(vload8(chain, sums)), chain, sums);
#endif

#endif

#define EACH_CHAIN(work) work(0) work(1) work(2) work(3) work(4) work(5) work(6) work(7)
#ifndef ROUND
#define ROUND TIMES_4(EACH_CHAIN(ADD_PRODUCT) EACH_CHAIN(ADD_PRODUCT))
#endif

// The arguments and the count are those of multiply_add in compute.cl: a round is 8 products on each
// chain, so 128 multiply-adds on each of its floats, and adds 2 to them.
#ifdef INTEL_GROUP
__attribute__((intel_reqd_sub_group_size(INTEL_GROUP)))
#endif
__kernel void matrix_products(__global uint* out, uint rounds, int one, uint start_mask,
                              uint expected) {
  const uint item = (uint)get_global_id(0);
  const uint left = LEFT_PAIR * (uint)one;
  const uint right = RIGHT_PAIR * (uint)one;
  OPERANDS
  const float start = (float)(item & start_mask);
  float sums[8 * LANES];
#pragma unroll
  for (uint i = 0; i < 8 * LANES; ++i) sums[i] = start + (float)(i / LANES);
  for (uint round = 0; round < rounds; ++round) {
    ROUND
  }
  float sum = -8 * LANES * start;
#pragma unroll
  for (uint i = 0; i < 8 * LANES; ++i) sum += sums[i];
  // In quarters, so that a single missing product shows.
  out[item] = pattern_word(item) + convert_uint_rte(4.0f * sum) - 4u * expected;
}
