// Ordinary loops over arrays, with indices and with pointers.

#include <stdio.h>

#define COUNT 2000

static short samples[COUNT], halved[COUNT];
static int totals[COUNT];
static char text[COUNT + 1], shouted[COUNT + 1];

__attribute__((noinline)) void halve(short *to, const short *from, int count) {
  for (int i = 0; i < count; i++)
    to[i] = from[i] >> 1;
}

__attribute__((noinline)) void accumulate(int *to, const short *from, const short *end) {
  int total = 0;
  while (from != end)
    *to++ = total += *from++;
}

__attribute__((noinline)) int sum_backwards(const int *first, const int *last) {
  int sum = 0;
  for (const int *at = last; at != first; at--)
    sum += *at;
  return sum;
}

__attribute__((noinline)) void shout(char *to, const char *from) {
  while ((*to++ = *from++ & ~32))
    ;
}

int main(void) {
  for (int i = 0; i < COUNT; i++) {
    samples[i] = i * i % 1000 - 400;
    text[i] = 'a' + i % 26;
  }
  halve(halved, samples, COUNT);
  accumulate(totals, halved, halved + COUNT);
  shout(shouted, text);
  printf("%d %.12s\n", sum_backwards(totals, totals + COUNT - 1), shouted + COUNT - 12);
  return 0;
}
