// Values in registers and on the stack must survive the way to each handler.
#include <cstdio>
#include <stdexcept>

struct Loud {
  int number;
  ~Loud() { std::printf("~%d ", number); }
};

template <typename T> [[gnu::noinline]] T risky(T value, int kind) {
  Loud loud{kind};
  if (kind == 1) throw 42;
  if (kind == 2) throw std::runtime_error("text");
  if (kind == 3) throw 2.5;
  return value + 1;
}

[[gnu::noinline]] long large_frame(int kind, int size) {
  volatile char fixed[5000], variable[size];
  fixed[4999] = 3, variable[size - 1] = 4;
  try {
    return risky(fixed[4999], kind);
  } catch (double) {
    std::printf("again%d ", fixed[4999] + variable[size - 1]);
    throw;
  }
}

[[gnu::noinline]] void only_int(int kind) throw(int, std::runtime_error, double) { risky(0, kind); }

volatile long seed = 3;

int main() {
  long a = seed, b = a * seed, c = b * seed, d = c * seed, e = d * seed, f = e * seed, g = f * seed,
       h = g * seed, i = h * seed, j = i * seed, k = j * seed, l = k * seed, m = l * seed;
  double x = seed / 2.0;
  for (int kind = 0; kind < 4; kind++) {
    int stage = 0;
    try {
      Loud outer{10 + kind};
      only_int(kind == 1);
      stage = 1, a += b, x *= 2;
      b += large_frame(kind, seed);
      stage = 2;
    } catch (int number) {
      c += number;
    } catch (const std::exception &error) {
      std::printf("%s ", error.what());
    } catch (...) {
      m++;
    }
    std::printf("%d %ld %ld %ld %g\n", stage, a, b, c + d + e + f + g + h + i + j + k + l + m, x);
  }
}
