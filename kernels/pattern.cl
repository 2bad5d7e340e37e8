// Goes in front of every other file.
//
// Each kernel that writes leaves the test pattern behind if, and only if, it did its work: it adds
// (what it computed - what the host expects) to the pattern. So one check serves them all.

// Must match pattern_word() in server/harness/pattern.h.
uint pattern_word(uint index) {
  const uint mixed = (index + 1u) * 0x9E3779B1u;
  return mixed ^ (mixed >> 15);
}

// Words 4 * index to 4 * index + 3.
uint4 pattern_vector(uint index) {
  const uint4 mixed = ((uint4)(4u * index) + (uint4)(1u, 2u, 3u, 4u)) * 0x9E3779B1u;
  return mixed ^ (mixed >> 15);
}

uint sum_lanes(uint4 lanes) { return lanes.x + lanes.y + lanes.z + lanes.w; }

// Mesa's llvmpipe ends any loop after 65,535 turns, so long work is unrolled.
#define TIMES_4(work) work work work work
#define TIMES_16(work) TIMES_4(TIMES_4(work))
#define TIMES_64(work) TIMES_4(TIMES_16(work))
