// Calls the common BLAS routines on square matrices.
#include "measure.h"
#include <gsl/gsl_cblas.h>
#include <stdlib.h>
#include <string.h>

enum { N = 300 };
static double a[N * N], b[N * N], c[N * N];
static float fa[N * N], fb[N * N], fc[N * N];

void cblas_xerbla(int argument, const char *routine, const char *format, ...) { abort(); }

#define TIME(NAME, ROUTINE, ...)                                                                   \
  MEASURE(NAME, memcpy(c, b, sizeof c), cblas_##ROUTINE(CblasRowMajor, __VA_ARGS__), c, sizeof c)

int main(void) {
  uint64_t state = 1;
  for (int i = 0; i < N * N; i++) {
    fa[i] = a[i] = measure_random(&state) / 0x1p31 / N + (i % (N + 1) == 0);
    fb[i] = b[i] = measure_random(&state) / 0x1p31;
  }
  enum CBLAS_TRANSPOSE plain = CblasNoTrans, turned = CblasTrans;
  TIME("dgemm", dgemm, plain, plain, N, N, N, 1.5, a, N, b, N, 0.5, c, N);
  TIME("dgemm-nt", dgemm, plain, turned, N, N, N, 1.5, a, N, b, N, 0.5, c, N);
  TIME("dgemm-tn", dgemm, turned, plain, N, N, N, 1.5, a, N, b, N, 0.5, c, N);
  TIME("dsymm", dsymm, CblasLeft, CblasUpper, N, N, 1.5, a, N, b, N, 0.5, c, N);
  TIME("dsyrk", dsyrk, CblasUpper, plain, N, N, 1.5, a, N, 0.5, c, N);
  TIME("dsyr2k", dsyr2k, CblasUpper, plain, N, N, 1.5, a, N, b, N, 0.5, c, N);
  TIME("dtrmm", dtrmm, CblasLeft, CblasUpper, plain, CblasNonUnit, N, N, 1, a, N, c, N);
  TIME("dtrsm", dtrsm, CblasLeft, CblasLower, plain, CblasNonUnit, N, N, 1, a, N, c, N);
  TIME("dgemv", dgemv, plain, N, N, 1.5, a, N, b, 1, 0.5, c, 1);
  TIME("dger", dger, N, N, 1.5, a, 1, b, 1, c, N);
  MEASURE("sgemm", memset(fc, 0, sizeof fc),
          cblas_sgemm(CblasRowMajor, plain, plain, N, N, N, 1.5, fa, N, fb, N, 0.5, fc, N), fc,
          sizeof fc);
}
