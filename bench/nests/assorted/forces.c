// The pull of all bodies on each, with the bodies in an array of structs.
#include "nest.h"

struct body {
  float x, y, z, mass;
};

KERNEL void forces(size_t n, struct body *pulls, const struct body *bodies) {
  for (size_t i = 0; i < n; i++) {
    float fx = 0, fy = 0, fz = 0;
    for (size_t j = 0; j < n; j++) {
      float dx = bodies[j].x - bodies[i].x, dy = bodies[j].y - bodies[i].y,
            dz = bodies[j].z - bodies[i].z;
      float square = dx * dx + dy * dy + dz * dz + 0.01f;
      float pull = bodies[j].mass / (square * sqrtf(square));
      fx += dx * pull, fy += dy * pull, fz += dz * pull;
    }
    pulls[i].x = fx, pulls[i].y = fy, pulls[i].z = fz;
  }
}

NEST(forces, F32, (3000, 100, 1024), (4 * n, 4 * n), forces(n, x[0], x[1]))
