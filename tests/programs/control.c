/* Switches, computed gotos, function pointers, recursion and branches that reach far. */
#include "common.h"

static volatile int16_t seed = 3;

APART int dense(int value) {
  switch (value) {
    case -1: mix(1);
    case 0: return seed;
    case 1: return seed + 5;
    case 2: mix(2); break;
    case 3: return -seed;
    case 5: mix(seed); break;
    case 6: return seed ^ 9;
  }
  return 77;
}

APART int sparse(int32_t value) {
  switch (value) {
    case -70000: return 1;
    case 0: return 2;
    case 1000 ... 1003: return 3;
    case 70000: return 4;
    case 140000: return 5;
    default: return 0;
  }
}

APART int interpret(const uint8_t *code) {
  static void *const steps[] = {&&stop, &&increment, &&twice};
  int value = 0;
  goto *steps[*code++];
increment:
  value++;
  goto *steps[*code++];
twice:
  value *= 2;
  goto *steps[*code++];
stop:
  return value;
}

APART int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
APART int ackermann(int m, int n) {
  return m ? ackermann(m - 1, n ? ackermann(m, n - 1) : 1) : n + 1;
}
APART int third_ackermann(int n) { return ackermann(2, n); }
static int (*volatile const functions[])(int) = {fibonacci, third_ackermann, dense};

#define FOUR(step) step step step step

APART void far(int rounds) {
  while (rounds--)
    if (rounds & 1) {
      FOUR(FOUR(FOUR(seed ^= rounds; seed += 1;)))
    }
}

int main(void) {
  for (int i = -3; i < 9; i++) mix(dense(i)), mix(sparse(i * 70000L)), mix(sparse(i + 999));
  report("switches");
  printf("%d\n", interpret((const uint8_t[]){1, 2, 2, 1, 2, 0}));
  for (unsigned i = 0; i < COUNT(functions); i++) printf("%d\n", functions[i](12));
  far(seed + 2);
  printf("%d\n", seed);
}
