double pressure(int phase);

int main() {
  double cells[8];
  [[parallel]] for (int i = 0; i < 8; ++i)
    cells[i] = pressure(i % 2);
  return cells[6] == 1.5 && cells[7] == 2.5 ? 0 : 1;
}
