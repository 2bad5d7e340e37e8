// The middle stage of a pipeline: adds `key` to each word, after `steps` steps of x * a + c that
// together come to x * total_a + total_c.
__kernel void process(__global uint4* data, uint key, uint steps, uint a, uint c, uint total_a,
                      uint total_c) {
  const size_t i = get_global_id(0);
  const uint4 start = data[i];
  uint4 x = start;
  for (uint turn = 0; turn < steps; ++turn) x = x * a + c;
  data[i] = start + key + x - (start * total_a + total_c);
}
