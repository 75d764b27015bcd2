/* setjmp and longjmp, which must bring back the registers that callers rely on. */
#include <setjmp.h>

#include "common.h"

static jmp_buf outer, inner;
static volatile int one = 1;

APART static void dive(int depth, jmp_buf to, int value) {
  int a = one + depth, b = one * 3, c = one - 9;
  if (!depth) longjmp(to, value);
  if (one) dive(depth - 1, to, value);
  mix(a), mix(b), mix(c);
}

APART static int attempt(void) {
  volatile int tries = 0;
  switch (setjmp(outer)) {
    case 0: tries++, dive(5, outer, 0);
    case 1:
      if (!setjmp(inner)) tries += 10, dive(2, inner, 7);
      tries += 100, dive(3, outer, -2);
    case -2: return tries;
  }
  return -1;
}

int main(void) {
  int a = one + 1, b = one + 2, c = one + 3, d = one + 4;
  int tries = attempt();
  printf("%d %d %d %d %d\n", tries, a, b, c, d);
}
