int next_id() {
  static int count = 0;
  return count++;
}

int twice(int value) { return 2 * value; }

const int* watched = nullptr;
void watch(const int& value) { watched = &value; }
