// Times each kernel for the trip counts and periods that the arguments give: N PERIOD N PERIOD ...
#include "kernels.h"
#include "measure.h"

#include <algorithm>
#include <cstdlib>
#include <string>

namespace {
template <typename T> std::vector<T> random_values(size_t count, long least, long most) {
  static uint64_t state = 1;
  std::vector<T> values(count);
  for (T &value : values)
    value = T(least + long(measure_random(&state) % (most - least + 1)));
  return values;
}

template <typename T> Span span(std::vector<T> &values, size_t length) {
  return {values.data(), length};
}

// Gives `call` a zeroed array of `count` results.
template <typename T, typename Call> void time_case(std::string name, size_t count, Call call) {
  std::vector<T> out(count);
  MEASURE(name.c_str(), std::fill(out.begin(), out.end(), 0), call(out), out.data(),
          count * sizeof(T));
}

void time_kernels(size_t n, size_t period) {
  size_t room = 2 * n + period, start = period / 3;
  auto bytes = random_values<uint8_t>(room, 0, 255), key = random_values<uint8_t>(period, 0, 255);
  auto shorts = random_values<short>(room, -9999, 9999);
  auto ints = random_values<int>(room, -999999, 999999);
  auto words = random_values<uint32_t>(room, 0, 1 << 30);
  auto floats = random_values<float>(room, -99, 99), sample = random_values<float>(period, -9, 9);
  auto hashes = random_values<uint64_t>(n, 0, 1 << 30);
  for (uint64_t &hash : hashes)
    hash *= 0x9e3779b97f4a7c15;
  Ring ring{std::vector<short>(period), start};
  std::string suffix = " " + std::to_string(n) + " " + std::to_string(period);

#define CASE(NAME, TYPE, COUNT, ...)                                                               \
  time_case<TYPE>(#NAME + suffix, COUNT, [&](std::vector<TYPE> &out) { __VA_ARGS__; })
#define ARRAY(NAME, TYPE, ...) CASE(NAME, TYPE, n, NAME(out.data(), __VA_ARGS__))
#define SCALAR(NAME, TYPE, ...) CASE(NAME, TYPE, 1, out[0] = NAME(__VA_ARGS__))
  ARRAY(repeat_key, uint8_t, key.data(), n, period);
  SCALAR(drain_ring, int64_t, ints.data(), period, start, n);
  ARRAY(outer_product, float, floats.data(), sample.data(), n, period);
  ARRAY(periodic_stencil, float, floats.data(), n);
  ARRAY(accent_beats, int, ints.data(), n, period);
  ARRAY(clamped_blur, uint8_t, bytes.data(), n);
  ARRAY(padded_difference, short, shorts.data(), n, 2);
  ARRAY(quantise, int, ints.data(), n, period);
  ARRAY(hash_buckets, uint64_t, hashes.data(), n, period);
  SCALAR(stride_walk, uint32_t, words.data(), period, start, start + 1, n);
  SCALAR(skip_random, uint32_t, start, n);
  CASE(add_checked, int, n, add_checked(out, ints, ints, n));
  CASE(left_channel, short, n, left_channel(out, shorts, n));
  CASE(ring_push, short, period, ring.head = start, ring.slots.swap(out),
       ring.push(shorts.data(), n), ring.slots.swap(out));
  ARRAY(mix_loop, float, n, sample, start);
  CASE(vigenere, uint8_t, n, vigenere(span(out, n), span(bytes, n), span(key, period)));
  CASE(downsample, uint8_t, n, downsample(span(out, n), span(bytes, 2 * n), n));
  CASE(keep_positive, int, n, keep_positive(span(out, n), span(ints, n)));
  CASE(add_bias, float, n, add_bias(span(out, n), span(floats, room), period));
}
} // namespace

int main(int argc, char **argv) {
  for (int i = 1; i + 1 < argc; i += 2)
    time_kernels(std::atol(argv[i]), std::atol(argv[i + 1]));
}
