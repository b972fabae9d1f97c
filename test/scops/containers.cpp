// Sizes and pointers inside containers, and checks that throw.
// RUN: %models O2 %s | FileCheck %s
// RUN: %models O3 %s | FileCheck %s
// RUN: %same_output -geppasses-always -O2 %s | FileCheck %s --check-prefix=OUTPUT
#include <cstdio>
#include <stdexcept>
#include <vector>

using Row = std::vector<double>;

// CHECK-LABEL: 'checked'
// CHECK: Model of depth 2
// CHECK: assume {{.*}} - n*n >= 0
// CHECK: [i1] = {{.*}}[i0][i1]
extern "C" [[gnu::noinline]] void checked(size_t n, Row &sums, const Row &cells) {
  for (size_t j = 0; j < n; j++)
    for (size_t i = 0; i < n; i++)
      sums.at(i) += cells.at(j * n + i);
}

// CHECK-LABEL: 'nested'
// CHECK: assume the rows of {{.*}} do not overlap
// CHECK: rows double {{.*}} by 24][{{.*}} by 8]
extern "C" [[gnu::noinline]] void nested(std::vector<Row> &out, const std::vector<Row> &in) {
  for (size_t i = 0; i < out.size(); i++)
    for (size_t j = 0; j < in.size(); j++)
      out[i][j] += in[j][i];
}

// OUTPUT: 380 380
// OUTPUT-NEXT: threw
// OUTPUT-NEXT: 380 361
// OUTPUT-NEXT: 3
int main() {
  for (size_t size : {400, 390}) {
    Row sums(20);
    try {
      checked(20, sums, Row(size, 19));
    } catch (const std::out_of_range &) {
      std::puts("threw");
    }
    std::printf("%g %g\n", sums[9], sums[10]);
  }
  std::vector<Row> out(20, Row(30, 1));
  nested(out, std::vector<Row>(30, Row(20, 2)));
  std::printf("%g\n", out[19][29]);
}
