// A check that fails midway throws the same error after the same writes.
// RUN: %rewrites | FileCheck %s
// RUN: %nests -march=native
#include "arrays.h"
#include <stdexcept>
#include <vector>

// CHECK: product:{{.*}} Vectorised
extern "C" KERNEL void product(size_t n, std::vector<double> &c, std::vector<double> &a) {
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j < n; j++)
      for (size_t k = 0; k < n; k++)
        c.at(i * n + j) += a.at(i * n + k) * a.at(k * n + j);
}

int main() {
  for (size_t missing : {0, 1, 700})
    for (bool from_c : {false, true}) {
      std::vector<double> c(1600 - missing * from_c), a(1600 - missing * !from_c);
      fill(a.data(), a.size());
      try {
        product(40, c, a);
      } catch (const std::out_of_range &error) {
        puts(error.what());
      }
      show("product", c.data(), c.size() * sizeof c[0]);
    }
}
