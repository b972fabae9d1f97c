// With debug information, a model speaks of the source's variables and lines.
// RUN: %models O2 %s -g -fdiscard-value-names | FileCheck %s

struct image {
  int height, width;
  float *pixels;
};

void brighten(struct image *in, float gain, float *max) {
  // CHECK: Model of depth 2 at %{{.*}}, line [[@LINE+3]]
  // CHECK-DAG: parameter in_height =
  // CHECK-DAG: parameter in_width =
  for (int y = 0; y < in->height; y++)
    for (int x = 0; x < in->width; x++)
      // `max` is a word of isl's.
      // CHECK: S0, line [[@LINE+1]]: A[i0][i1] = gain * in_pixels[i0][i1];
      max[y * in->width + x] = gain * in->pixels[y * in->width + x];
}
