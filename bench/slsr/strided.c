// Unrolled kernels that walk memory with strides known only at run time.
// They are compiled once with -DINDEX=int and once with -DINDEX=long.
typedef INDEX Index;

#define UNROLLED _Pragma("clang loop unroll(full)")

// Columns

void column_copy(float *restrict out, const float *restrict a, Index row, Index col, Index ld) {
  UNROLLED for (int k = 0; k < 8; k++) out[k] = a[(row + k) * ld + col];
}

double column_dot(const double *a, const double *x, Index row, Index col, Index ld, Index step) {
  double sum = 0;
  UNROLLED for (int k = 0; k < 8; k++) sum += a[(row + k) * ld + col] * x[(row + k) * step];
  return sum;
}

void column_fill(int *a, Index row, Index col, Index ld, Index rows, int value) {
  UNROLLED for (int k = 0; k < 8; k++) if (row + k < rows) a[(row + k) * ld + col] = value;
}

// Windows

float window_filter(const float *image, const float *weights, Index y, Index x, Index width) {
  float sum = 0;
  UNROLLED for (int dy = -1; dy <= 1; dy++) {
    UNROLLED for (int dx = -1; dx <= 1; dx++) {
      sum += *weights++ * image[(y + dy) * width + (x + dx)];
    }
  }
  return sum;
}

int window_sum(const unsigned char *image, Index y, Index x, Index width) {
  int sum = 0;
  UNROLLED for (int dy = -2; dy <= 2; dy++) {
    UNROLLED for (int dx = -2; dx <= 2; dx++) sum += image[(y + dy) * width + (x + dx)];
  }
  return sum;
}

// 3-D stencils

#define CELL(dz, dy, dx) (((z + (dz)) * ny + (y + (dy))) * nx + (x + (dx)))

void stencil_star(double *restrict out, const double *restrict in, Index z, Index y, Index x,
                  Index ny, Index nx) {
  double sum = in[CELL(0, 0, 0)];
  UNROLLED for (int r = 1; r <= 2; r++) {
    sum += in[CELL(-r, 0, 0)] + in[CELL(r, 0, 0)] + in[CELL(0, -r, 0)] + in[CELL(0, r, 0)] +
           in[CELL(0, 0, -r)] + in[CELL(0, 0, r)];
  }
  out[CELL(0, 0, 0)] = sum;
}

float stencil_box(const float *in, Index z, Index y, Index x, Index ny, Index nx) {
  float sum = 0;
  UNROLLED for (int dz = -1; dz <= 1; dz++) {
    UNROLLED for (int dy = -1; dy <= 1; dy++) {
      UNROLLED for (int dx = -1; dx <= 1; dx++) sum += in[CELL(dz, dy, dx)];
    }
  }
  return sum;
}

// Block transposes

void transpose_block(float *restrict out, const float *restrict in, Index row, Index col,
                     Index out_ld, Index in_ld) {
  UNROLLED for (int i = 0; i < 4; i++) {
    UNROLLED for (int j = 0; j < 4; j++) {
      out[(col + j) * out_ld + (row + i)] = in[(row + i) * in_ld + (col + j)];
    }
  }
}

void transpose_in_place(double *a, Index row, Index col, Index ld) {
  UNROLLED for (int i = 0; i < 3; i++) {
    UNROLLED for (int j = 0; j < 3; j++) {
      double upper = a[(row + i) * ld + (col + j)];
      a[(row + i) * ld + (col + j)] = a[(col + j) * ld + (row + i)];
      a[(col + j) * ld + (row + i)] = upper;
    }
  }
}

// Arrays of structs

struct particle {
  float position[3], velocity[3], mass;
};

float struct_momentum(const struct particle *particles, Index first, Index step) {
  float sum = 0;
  UNROLLED for (int k = 0; k < 8; k++) {
    const struct particle *each = &particles[first + k * step];
    sum += each->mass * each->velocity[0];
  }
  return sum;
}

struct pixel {
  unsigned char red, green, blue;
};

void struct_column(unsigned char *restrict grey, const struct pixel *restrict image, Index y,
                   Index x, Index width) {
  UNROLLED for (int k = 0; k < 6; k++) {
    struct pixel each = image[(y + k) * width + x];
    grey[k] = (each.red + 2 * each.green + each.blue) / 4;
  }
}
