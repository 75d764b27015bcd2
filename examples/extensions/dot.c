// Dot products of a signal with itself, shifted: its autocorrelation.

#include <stdio.h>

#define LENGTH 512

static int signal[LENGTH];

__attribute__((noinline)) int dot(const int *a, const int *b, int count) {
  int sum = 0;
  for (int i = 0; i < count; i++)
    sum += a[i] * b[i];
  return sum;
}

int main(void) {
  for (int i = 0; i < LENGTH; i++)
    signal[i] = (i * 7 % 45 - 22) * (i % 3 + 1);

  int period = 1, best = 0;
  for (int shift = 1; shift < LENGTH / 2; shift++) {
    int likeness = dot(signal, signal + shift, LENGTH / 2);
    if (likeness > best) {
      best = likeness;
      period = shift;
    }
  }
  printf("the signal repeats after %d samples (%d)\n", period, best);
  return 0;
}
