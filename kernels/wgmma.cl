// The matrix units of compute capability 9.0, which only wgmma can keep busy. Goes in front of
// matrix.cl.
//
// A product adds that of a 64 x 16 and a 16 x 128 matrix of halves to 64 x 128 floats. The 128
// work-items of four warps hold the left matrix and the sums. The right one lies in local memory.
#ifdef WARP_GROUP

// The driver compiles OpenCL C for sm_90, which lacks these instructions. So they pass through it as
// comments, which for_sm_90a() in server/harness/special_units.cpp then opens.
#define LATER "//sm_90a "

#define TILE_PAIRS (16 * 128 / 2)

// Fills the tile with one pair of halves, and returns PTX's descriptor of it. Blocks of 8 x 8 halves
// lie 128 bytes apart along the sum, and 256 across it. The fields count in units of 16 bytes.
ulong describe_tile(__local uint* tile, uint pair) {
  for (uint i = get_local_id(0); i < TILE_PAIRS; i += get_local_size(0)) tile[i] = pair;
  asm volatile(LATER "fence.proxy.async;" ::: "memory");
  barrier(CLK_LOCAL_MEM_FENCE);
  return ((ulong)tile & 0x3FFFF) / 16 | (128UL / 16) << 16 | (256UL / 16) << 32;
}

#define FOUR_SUMS(i) "+f"(sums[i]), "+f"(sums[i + 1]), "+f"(sums[i + 2]), "+f"(sums[i + 3])
#define SIXTEEN_SUMS(i) FOUR_SUMS(i), FOUR_SUMS(i + 4), FOUR_SUMS(i + 8), FOUR_SUMS(i + 12)
#define ALL_SUMS SIXTEEN_SUMS(0), SIXTEEN_SUMS(16), SIXTEEN_SUMS(32), SIXTEEN_SUMS(48)

// These name the sums, so that the compiler moves no use of them in among the products.
#define BEFORE_PRODUCTS asm volatile(LATER "wgmma.fence.sync.aligned;" : ALL_SUMS);
#define AFTER_PRODUCTS \
  asm volatile(LATER "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;" : ALL_SUMS);

#define GROUP_PRODUCT(left, descriptor)                                                    \
  asm volatile(                                                                            \
      LATER "wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 "                         \
      "{%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,"                            \
      "%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31,"                   \
      "%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47,"                   \
      "%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63}, "                 \
      "{%64,%64,%64,%64}, %65, 1, 1, 1, 0;"                                                \
      : ALL_SUMS                                                                           \
      : "r"(left), "l"(descriptor));

#endif
