/* Floats, atomics and bit operations as a compiler uses them. It writes its results as bytes. */

static long host(long number, long a, long b, long c) {
  register long a0 __asm__("a0") = a, a1 __asm__("a1") = b, a2 __asm__("a2") = c;
  register long a7 __asm__("a7") = number;
  __asm__ volatile("ecall" : "+r"(a0) : "r"(a1), "r"(a2), "r"(a7) : "memory");
  return a0;
}

#define SHOW(value) ({ __auto_type shown = (value); host(64, 1, (long)&shown, sizeof shown); })

static __attribute__((noinline)) int escapes_after(double real, double imaginary) {
  double x = 0, y = 0;
  int steps = 0;
  for (; steps < 30 && x * x + y * y < 4; steps++) {
    double next = x * x - y * y + real;
    y = 2 * x * y + imaginary, x = next;
  }
  return steps;
}

static volatile float seed = 0.3f;
static int total;

void _start(void) {
  for (int row = -8; row < 8; row++)
    for (int column = -12; column < 4; column++)
      __atomic_fetch_add(&total, escapes_after(column / 6.0, row / 7.0), __ATOMIC_SEQ_CST);
  int expected = total;
  SHOW(__atomic_compare_exchange_n(&total, &expected, -total, 0, __ATOMIC_SEQ_CST, 0));
  SHOW(total);

  for (int mode = 0; mode < 5; mode++) {
    __asm__ volatile("fscsr %0" : : "r"(mode << 5));
    float small = seed, large = seed, sum = 0;
    unsigned mixed = 1;
    for (int n = 1; n < 140; n++) {
      small /= 2.3f, large *= 2.1f;
      sum += __builtin_sqrtf(n * seed) + __builtin_fminf(small, large);
      mixed = (mixed << 5 | mixed >> 27) + (unsigned)sum + __builtin_popcount(mixed & ~n);
    }
    SHOW(small), SHOW(large), SHOW((double)sum), SHOW(mixed);
    int flags;
    __asm__ volatile("frflags %0" : "=r"(flags));
    SHOW(flags);
  }
  host(93, 0, 0, 0);
}
