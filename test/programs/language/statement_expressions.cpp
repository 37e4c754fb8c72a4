// GNU statement expressions in a body.
#include "case.hpp"

#include <complex>
#include <vector>

#define LARGER(a, b)                                                                                                   \
  ({                                                                                                                   \
    const auto first = (a), second = (b);                                                                              \
    first > second ? first : second;                                                                                   \
  })

// Appends a digit to the log as it ends.
struct noted {
  long& log;
  int digit;
  noted(long& log, int digit) : log(log), digit(digit) {}
  noted(const noted& other) : log(other.log), digit(other.digit + 1) {}
  ~noted() { log = log * 10 + digit; }
};

struct point {
  int x, y;
};

int halved_or_negative(int value) {
  return 100 + ({
           if (value % 2 != 0) return -1;
           value / 2;
         });
}

int main() {
  const int n = 40;
  std::vector<long> out(n);
  long sum = 0;

  [[parallel]] for (int i = 0; i < n; ++i)
    ({
      const int square = i * i;
      out[i] = square;
      sum += square;
    });
  show("as the body", out, sum);

  [[parallel]] for (int i = 0; i < n; ++i) {
    const int inner = LARGER(i % 7, 3);
    const point p = ({
      point made{inner, ({ i + LARGER(i, 20); })};
      made;
    });
    const __int128 wide = 1 + ({ __int128{i} << 70; });
    const double _Complex z = 2.0 * ({ std::complex<double>(i, 1).__rep(); });
    long* const place = ({ &out[i]; });
    *place = p.x + p.y + long(wide >> 69) + long(__real__ z) + (i > 5 && ({ i % 2 == 0; }));
  }
  show("as values", out);

  [[parallel]] for (int i = 0; i < n; ++i) {
    long log = i;
    {
      const int value = ({
        const noted local(log, 1);
        noted(log, 2).digit + local.digit;
      });
      const noted kept = ({
        const noted local(log, value);
        noted(log, 5);
      });
      ({
        const noted local(log, 7);
        local;
      });
    }
    out[i] = log;
  }
  show("destructors", out);

  [[parallel]] for (int i = 0; i < n; ++i) {
    long log = halved_or_negative(i);
    for (int k = 0; k < 4; ++k)
      log += ({
        const noted local(log, k);
        if (k == i % 5) break;
        if (k == i % 3) continue;
        k;
      });
    out[i] = log;
    out[i] += ({
      if (i % 4 == 0) continue;
      if (i % 4 == 1) goto next;
      int value = 1;
      if (i % 8 == 2) goto last;
      value = 2;
    last:
      value;
    });
    out[i] *= 2;
  next:
    ++out[i];
  }
  show("jumps", out);
}
