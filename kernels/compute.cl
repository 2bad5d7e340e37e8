// Built once for each type, with SCALAR (half, float, double or int) and LANES (1 to 16) defined.
#ifdef NEEDS_FP16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif
#ifdef NEEDS_FP64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#pragma OPENCL FP_CONTRACT ON

#define PASTE(left, right) left##right
#define EXPAND_AND_PASTE(left, right) PASTE(left, right)
#if LANES == 1
typedef SCALAR number;
#else
typedef EXPAND_AND_PASTE(SCALAR, LANES) number;
#endif

// Eight independent chains hide the latency of a multiply-add.
#define EACH_CHAIN(work) work(0) work(1) work(2) work(3) work(4) work(5) work(6) work(7)
#define BEGIN(chain) number x##chain = start + (number)((SCALAR)chain);
// With a constant to add, an instruction reads two registers. Three cost an H100 7% of its fp64.
#define UP(chain) x##chain = x##chain * factor + (number)((SCALAR)1);
#define DOWN(chain) x##chain = x##chain * factor + (number)((SCALAR)-1);
#define TOTAL(chain) total.vector += x##chain - start;

// On a processor without half arithmetic, Intel's CPU runtime takes minutes to compile this many
// half16 operations in a row.
#if defined(NEEDS_FP16) && LANES == 16
#define TIMES_20(work) _Pragma("unroll 1") for (int turn = 0; turn < 20; ++turn) { work }
#else
// Written out, it would take NVIDIA's driver five times as long to find in its cache.
#define TIMES_20(work) _Pragma("unroll") for (int turn = 0; turn < 20; ++turn) { work }
#endif

// A round is 128 multiply-adds on each lane of each chain: 1,024 * LANES in all. The host passes
// one = 1, which the compiler cannot know, so a round adds 2 and every value stays a small whole
// number that even a half holds exactly.
__kernel void multiply_add(__global uint* out, uint rounds, int one, uint start_mask,
                           uint expected) {
  const uint item = (uint)get_global_id(0);
  union {
    number vector;
    SCALAR lanes[LANES];
  } total;
  // Different in every lane and in neighbouring items, so that no work can be shared.
  for (uint lane = 0; lane < LANES; ++lane) {
    total.lanes[lane] = (SCALAR)((item + lane) & start_mask);
  }
  const number start = total.vector;
  const number factor = (number)((SCALAR)one);
  EACH_CHAIN(BEGIN)
  for (uint round = 0; round < rounds; ++round) {
    TIMES_20(EACH_CHAIN(UP) EACH_CHAIN(DOWN) EACH_CHAIN(UP) EACH_CHAIN(DOWN)
             EACH_CHAIN(UP) EACH_CHAIN(DOWN))
    EACH_CHAIN(UP) EACH_CHAIN(DOWN) EACH_CHAIN(UP) EACH_CHAIN(DOWN)
    EACH_CHAIN(UP) EACH_CHAIN(DOWN) EACH_CHAIN(UP) EACH_CHAIN(UP)
  }
  total.vector = (number)((SCALAR)0);
  EACH_CHAIN(TOTAL)
  uint sum = 0;
  for (uint lane = 0; lane < LANES; ++lane) sum += (uint)total.lanes[lane];
  out[item] = pattern_word(item) + sum - expected;
}
