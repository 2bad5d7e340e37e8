__kernel void empty(void) {}

// One float to each work-item, as in the classic test of coalescing. It moves as an integer, since
// a device may rewrite a NaN.
__kernel void offset_copy(__global const uint* in, __global uint* out, uint offset) {
  const size_t i = get_global_id(0) + offset;
  out[i] = in[i];
}
