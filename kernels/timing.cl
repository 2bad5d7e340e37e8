// Compares two buffers over a square of work-items. In each pass a work-item takes another slice,
// so that no pass can be optimized away. The buffers are equal: every word should count.
__kernel void compare_buffers(__global const uint* left, __global const uint* right,
                              __global uint* out, uint slice_words, uint passes) {
  const uint items = (uint)(get_global_size(0) * get_global_size(1));
  const uint item = (uint)(get_global_id(1) * get_global_size(0) + get_global_id(0));
  uint equal = 0;
  for (uint pass = 0; pass < passes; ++pass) {
    const uint first = (item + pass) % items * slice_words;
    for (uint i = first; i < first + slice_words; ++i) equal += left[i] == right[i];
  }
  out[item] = pattern_word(item) + equal - passes * slice_words;
}
