// Times a plain triple loop and OpenBLAS on the same products. The arguments are the sizes.
#include "measure.h"
#include <stdlib.h>
#include <string.h>

void scipy_cblas_dgemm(int order, int transpose_a, int transpose_b, int m, int n, int k,
                       double alpha, const double *a, int a_pitch, const double *b, int b_pitch,
                       double beta, double *c, int c_pitch);
enum { ROW_MAJOR = 101, AS_IT_IS = 111 };

__attribute__((noinline)) void product(int n, double c[n][n], double a[n][n], double b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
}

int main(int argc, char **argv) {
  for (int argument = 1; argument < argc; argument++) {
    int n = atoi(argv[argument]);
    size_t size = sizeof(double) * n * n;
    double *a = aligned_alloc(64, size), *b = aligned_alloc(64, size), *c = aligned_alloc(64, size);
    uint64_t seed = 1;
    for (int i = 0; i < n * n; i++) {
      a[i] = measure_random(&seed) / 2147483647.0;
      b[i] = measure_random(&seed) / 2147483647.0;
    }
#ifdef OPENBLAS
    MEASURE(argv[argument], memset(c, 0, size),
            scipy_cblas_dgemm(ROW_MAJOR, AS_IT_IS, AS_IT_IS, n, n, n, 1, a, n, b, n, 1, c, n), c,
            size);
#else
    MEASURE(argv[argument], memset(c, 0, size), product(n, (void *)c, (void *)a, (void *)b), c,
            size);
#endif
    free(a);
    free(b);
    free(c);
  }
}
