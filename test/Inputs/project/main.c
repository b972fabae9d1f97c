#include <stdio.h>

void multiply(int n, double c[n][n], double a[n][n], double b[n][n]);

static double cells[3][100 * 100];

int main(int argc, char **argv) {
  int n = 98 + argc;
  for (int i = 0; i < n * n; i++)
    cells[1][i] = cells[2][i] = i % 7;
  multiply(n, (void *)cells[0], (void *)cells[1], (void *)cells[2]);
  double sum = 0;
  for (int i = 0; i < n * n; i++)
    sum += cells[0][i];
  printf("sum %.0f\n", sum);
}
