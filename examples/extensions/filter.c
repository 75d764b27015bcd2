// Smooths a signal: with the accelerator where the CPU has it, and otherwise in plain C.

#include <stdint.h>
#include <stdio.h>

#ifdef __riscv_xfilter

#define load __builtin_filter_load
#define step __builtin_filter_step
#define overflows __builtin_filter_overflows

#else

static int16_t weights[16], history[16];
static int taps, overflow_count;

static void load(const int16_t *from, int count) {
  for (taps = 0; taps < count; taps++) {
    weights[taps] = from[taps];
    history[taps] = 0;
  }
}

static int step(int16_t sample) {
  int sum = 0;
  for (int i = taps - 1; i >= 0; i--) {
    history[i] = i ? history[i - 1] : sample;
    sum += history[i] * weights[i];
  }
  sum >>= 8;
  int limited = sum < -32768 ? -32768 : sum > 32767 ? 32767 : sum;
  overflow_count += limited != sum;
  return limited;
}

static int overflows(void) {
  int count = overflow_count;
  overflow_count = 0;
  return count;
}

#endif

int main(void) {
  int16_t bell[] = {8, 30, 70, 110, 110, 70, 30, 8};
  load(bell, 8);
  for (int i = 0; i < 7; i++)
    step(1000); // only fills the history
  unsigned hash = 0;
  for (int i = 0; i < 1000; i++)
    hash = hash * 31 + step(i % 50 * 1200 - 30000);
  int first = overflows(), second = overflows();
  printf("hash %08x, %d overflows and then %d\n", hash, first, second);
  return 0;
}
