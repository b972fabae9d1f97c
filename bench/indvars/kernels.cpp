// Checked accesses and a ring buffer, as C++ spells them.
#include "kernels.h"

void add_checked(std::vector<int> &out, const std::vector<int> &a, const std::vector<int> &b,
                 size_t n) {
  for (size_t i = 0; i < n; i++)
    out.at(i) = a.at(i) + b.at(i + 1);
}

void left_channel(std::vector<short> &out, const std::vector<short> &stereo, size_t n) {
  for (size_t i = 0; i < n; i++)
    out.at(i) = stereo.at(2 * i);
}

void Ring::push(const short *samples, size_t n) {
  for (size_t i = 0; i < n; i++)
    slots[(head + i) % slots.size()] = samples[i];
  head = (head + n) % slots.size();
}

void mix_loop(float *out, size_t n, const std::vector<float> &sample, size_t at) {
  for (size_t i = 0; i < n; i++) {
    out[i] += sample[at];
    if (++at == sample.size())
      at = 0;
  }
}
