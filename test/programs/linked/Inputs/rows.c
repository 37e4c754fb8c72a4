double row_sum(int width, double (*rows)[width], int row) {
  double scratch[width], sum = 0;
  for (int k = 0; k < width; k++) scratch[width - 1 - k] = rows[row][k];
  for (int k = 0; k < width; k++) sum += k * scratch[k];
  return sum;
}

double halved(x)
float x;
{
  return x / 2;
}
