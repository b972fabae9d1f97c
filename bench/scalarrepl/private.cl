// OpenCL kernels that index private arrays of up to 64 bytes at run time.

#if defined(__AMDGCN__)
#define THREAD ((int)__builtin_amdgcn_workitem_id_x())
#else
#define THREAD __nvvm_read_ptx_sreg_tid_x()
#endif

typedef struct {
  int left, right;
  float low, high;
} Node;

kernel void tree_walk(global const Node *nodes, global const float *keys, global int *out) {
  int stack[16], depth = 0, hits = 0;
  stack[depth++] = 0;
  while (depth > 0) {
    Node node = nodes[stack[--depth]];
    if (keys[THREAD] < node.low || keys[THREAD] > node.high)
      continue;
    hits++;
    if (node.left && depth < 15) {
      stack[depth++] = node.left;
      stack[depth++] = node.right;
    }
  }
  out[THREAD] = hits;
}

typedef struct Link {
  global const struct Link *first, *second;
  int weight;
} Link;

kernel void pointer_stack(global const Link *roots, global int *out) {
  global const Link *stack[8];
  global const Link **top = stack;
  int total = 0;
  *top++ = roots + THREAD;
  while (top != stack) {
    global const Link *link = *--top;
    total += link->weight;
    if (link->first)
      *top++ = link->first;
    if (link->second)
      *top++ = link->second;
  }
  out[THREAD] = total;
}

typedef struct {
  float item[7];
  int depth;
} Operands;

kernel void postfix(global const uchar *code, int length, global float *values) {
  Operands stack = {{0}, 0};
  for (int i = 0; i < length; i++) {
    if (code[i] < 128) {
      stack.item[stack.depth++] = values[THREAD + code[i]];
    } else {
      float right = stack.item[--stack.depth], *left = &stack.item[stack.depth - 1];
      *left = code[i] & 1 ? *left + right : *left * right;
    }
  }
  values[THREAD] = stack.item[0];
}

kernel void top_scores(global const float *scores, int count, global float *out) {
  float best[8] = {0};
  for (int i = 0; i < count; i++) {
    float score = scores[i * 64 + THREAD];
    int place = 0;
    while (place < 8 && best[place] >= score)
      place++;
    if (place == 8)
      continue;
    for (int j = 7; j > place; j--)
      best[j] = best[j - 1];
    best[place] = score;
  }
  for (int j = 0; j < 8; j++)
    out[THREAD * 8 + j] = best[j];
}

typedef struct {
  float distance;
  int point;
} Neighbour;

kernel void nearest(global const float *points, int count, int k, global Neighbour *out) {
  Neighbour near[8];
  for (int j = 0; j < k; j++)
    near[j] = (Neighbour){1e30f, -1};
  for (int i = 0; i < count; i++) {
    float gap = points[i] - points[THREAD];
    int j = k - 1;
    if (gap * gap >= near[j].distance)
      continue;
    for (; j > 0 && near[j - 1].distance > gap * gap; j--)
      near[j] = near[j - 1];
    near[j] = (Neighbour){gap * gap, i};
  }
  for (int j = 0; j < k; j++)
    out[THREAD * k + j] = near[j];
}

kernel void pivot_3x3(global float *matrices) {
  global float *mine = matrices + 9 * THREAD;
  float m[3][3];
  __builtin_memcpy(m, mine, sizeof m);
  for (int column = 0; column < 2; column++) {
    int pivot = column;
    for (int row = column + 1; row < 3; row++)
      if (__builtin_fabsf(m[row][column]) > __builtin_fabsf(m[pivot][column]))
        pivot = row;
    for (int j = 0; j < 3; j++) {
      float held = m[column][j];
      m[column][j] = m[pivot][j];
      m[pivot][j] = held;
    }
    for (int row = column + 1; row < 3; row++)
      for (int j = 2; j >= column; j--)
        m[row][j] -= m[row][column] / m[column][column] * m[column][j];
  }
  __builtin_memcpy(mine, m, sizeof m);
}

kernel void rotation_3x3(global const float *matrices, global float *out) {
  float m[3][3], q[4];
  for (int i = 0; i < 9; i++)
    m[i / 3][i % 3] = matrices[9 * THREAD + i];
  int i = m[1][1] > m[0][0];
  if (m[2][2] > m[i][i])
    i = 2;
  int j = (i + 1) % 3, k = (j + 1) % 3;
  q[i] = m[i][i] - m[j][j] - m[k][k] + 1;
  q[j] = m[j][i] + m[i][j];
  q[k] = m[k][i] + m[i][k];
  q[3] = m[k][j] - m[j][k];
  for (int n = 0; n < 4; n++)
    out[4 * THREAD + n] = q[n];
}

kernel void histogram(global const uchar *pixels, int count, global uint *out) {
  uint bins[16] = {0};
  for (int i = 0; i < count; i++)
    bins[pixels[i * 64 + THREAD] >> 4]++;
  for (int i = 0; i < 16; i++)
    out[16 * THREAD + i] = bins[i];
}

kernel void byte_histogram(global const uchar *pixels, int count, global int *out) {
  uchar bins[64] = {0};
  int mode = 0;
  for (int i = 0; i < count; i++) {
    int bin = pixels[i * 64 + THREAD] >> 2;
    if (++bins[bin] > bins[mode])
      mode = bin;
  }
  out[THREAD] = mode;
}

kernel void orientations(global const float2 *gradients, int count, global float *out) {
  float bins[9] = {0};
  for (int i = 0; i < count; i++) {
    float2 gradient = gradients[i * 64 + THREAD];
    bins[(int)gradient.x] += gradient.y;
  }
  for (int i = 0; i < 9; i++)
    out[9 * THREAD + i] = bins[i];
}

kernel void padded_block(global const uchar *text, global const int *lengths, global uint *out) {
  union {
    uchar bytes[32];
    uint words[8];
  } block = {{0}};
  int length = lengths[THREAD] & 31;
  for (int i = 0; i < length; i++)
    block.bytes[i] = text[32 * THREAD + i];
  block.bytes[length] = 0x80;
  uint hash = 0;
  for (int i = 0; i < 8; i++)
    hash = hash * 0x01000193 ^ block.words[i];
  out[THREAD] = hash;
}

kernel void median(global const short *samples, int count, global short *out) {
  short window[25];
  for (int i = 0; i < count; i++) {
    short sample = samples[THREAD + i];
    int j = i;
    for (; j > 0 && window[j - 1] > sample; j--)
      window[j] = window[j - 1];
    window[j] = sample;
  }
  out[THREAD] = window[count / 2];
}

kernel void grid_march(global const float4 *rays, int steps, global int *out) {
  union {
    float4 all;
    float axis[4];
  } next = {rays[2 * THREAD]}, delta = {rays[2 * THREAD + 1]};
  int cell[3] = {0, 0, 0};
  for (int i = 0; i < steps; i++) {
    int axis = next.all.x < next.all.y ? 0 : 1;
    if (next.all.z < next.axis[axis])
      axis = 2;
    next.axis[axis] += delta.axis[axis];
    cell[axis]++;
  }
  out[THREAD] = cell[0] + 64 * cell[1] + 4096 * cell[2];
}

kernel void move_to_front(global uchar *symbols, int count) {
  uchar order[16];
  for (int i = 0; i < 16; i++)
    order[i] = i;
  for (int i = 0; i < count; i++) {
    int rank = symbols[i * 64 + THREAD] & 15;
    uchar symbol = order[rank];
    __builtin_memmove(order + 1, order, rank);
    symbols[i * 64 + THREAD] = order[0] = symbol;
  }
}
