void product(int n, double c[n][n], double a[n][n], double b[n][n]) __asm__("<script>");
void product(int n, double c[n][n], double a[n][n], double b[n][n]) {
  for (int i = 0; i < n; i++) // </pre><script>
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
}

void total(int n, double *sum, double a[n][n]) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      *sum += a[i][j];
}

void visit(int, int);
void calls(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      visit(i, j);
}
