// Kernels that several benchmarks share.

// One work-item to each vector of four words. Word i becomes pattern_word(i) + key.
__kernel void fill_pattern(__global uint4* out, uint vectors, uint key) {
  const uint i = (uint)get_global_id(0);
  if (i < vectors) out[i] = pattern_vector(i) + key;
}

// One work-item to each vector of four words. Lowers verdict[0] to the first word in [first, end)
// that is not pattern_word(i) + key, and sets verdict[1] to `end` to show that it ran.
__kernel void find_mismatch(__global const uint4* in, uint first, uint end, uint key,
                            __global uint* verdict) {
  const uint i = (uint)get_global_id(0);
  if (i == 0) verdict[1] = end;
  if (4u * i >= end) return;
  const uint4 wrong = in[i] ^ (pattern_vector(i) + key);
  if ((wrong.x | wrong.y | wrong.z | wrong.w) == 0) return;
  const uint lanes[4] = {wrong.x, wrong.y, wrong.z, wrong.w};
  for (uint lane = 0; lane < 4; ++lane) {
    const uint word = 4u * i + lane;
    if (lanes[lane] != 0 && word >= first && word < end) atomic_min(verdict, word);
  }
}

// Keeps the device busy without using its memory: 64 * rounds dependent steps of x * a + c, which
// together come to x * total_a + total_c.
__kernel void spin(__global uint* out, uint rounds, uint a, uint c, uint total_a, uint total_c) {
  const uint i = (uint)get_global_id(0);
  uint x = i;
  for (uint round = 0; round < rounds; ++round) {
    TIMES_64(x = x * a + c;)
  }
  out[i] = pattern_word(i) + x - (i * total_a + total_c);
}
