// Code for every pass to rewrite, with no headers, so that it compiles for any target.
// A test may choose the integer type, the qualifier of the data, and a statement to put in its way.
#ifndef INDEX
#define INDEX int
#endif
#ifndef DATA
#define DATA
#endif
#ifndef OBSTACLE
#define OBSTACLE
#endif

void product(INDEX n, DATA float *c, DATA float *a, DATA float *b) {
  for (INDEX i = 0; i < n; i++)
    for (INDEX j = 0; j < n; j++)
      for (INDEX k = 0; k < n; k++) {
        c[i * n + j] += a[i * n + k] * b[k * n + j];
        OBSTACLE;
      }
}

void stencil(INDEX steps, INDEX n, DATA float *a, DATA float *b) {
  for (INDEX t = 0; t < steps; t++) {
    for (INDEX i = 1; i < n - 1; i++)
      b[i] = a[i - 1] + a[i] + a[i + 1];
    OBSTACLE;
    for (INDEX i = 1; i < n - 1; i++)
      a[i] = b[i - 1] - b[i + 1];
  }
}

void remainders(INDEX n, INDEX period, DATA int *to, DATA int *from) {
  INDEX i;
  for (i = 0; i < n; i++) {
    to[i] = from[i % period];
    OBSTACLE;
  }
  for (i = 0; i < n; i++) {
    OBSTACLE;
    to[i] = (INDEX)to[i] / period;
  }
}

int column(INDEX x, INDEX y, INDEX pitch, DATA int *p) {
  int sum = p[y * pitch + x] + p[(y + 1) * pitch + x];
  OBSTACLE;
  return sum + p[(y + 2) * pitch + x] + p[(y + 3) * pitch + x] + x / y + (x + 1) / y;
}

int objects(INDEX i, DATA int *p) {
  struct {
    int count;
    DATA int *pointers[2];
    union {
      unsigned char bytes[8];
      long long word;
    } u;
  } a = {p[0], {p, p + 1}, {.word = p[1]}}, b;
  b = a;
  OBSTACLE;
  b.u.bytes[i & 7]++;
  return b.count + *b.pointers[i & 1] + (int)(b.u.word >> 24);
}
