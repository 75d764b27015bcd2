/* With other.c: one of each kind of thing that a linker must resolve. */
#include <setjmp.h>
#include <stdio.h>

extern __thread int counter, zeros[50];
extern int shared, *address_of_shared(void), bump(int), pressure(int (*)(int));
extern const int __start_plugins[], __stop_plugins[];
extern int absent(void) __attribute__((weak));
double mix(float, long long, double);

int merged[4];
static volatile int order;
static __thread long long own __attribute__((aligned(64))) = 7;
static const int plugin __attribute__((section("plugins"), used)) = 30;

__attribute__((weak)) int chosen(void) { return 1; }
__attribute__((constructor)) static void last(void) { order = order * 10 + 3; }
__attribute__((constructor(200))) static void second(void) { order = order * 10 + 2; }
__attribute__((destructor)) static void goodbye(void) { puts("goodbye"); }
__attribute__((aligned(64), noinline)) static int aligned(int n) { return bump(n) + 1; }
void note(int digit) { order = order * 10 + digit; }

static int choose(int n) {
  switch (n) {
  case 0: return bump(1);
  case 1: return aligned(2);
  case 2: return chosen();
  case 3: return shared++;
  case 4: return own++;
  case 5: return zeros[49]++ + counter;
  default: return absent ? absent() : -1;
  }
}

int main(void) {
  static jmp_buf back;
  int plugins = 0, (*volatile function)(int) = aligned;
  long long *volatile place = &own;
  for (const int *each = __start_plugins; each < __stop_plugins; each++)
    plugins += *each;
  for (volatile int n = 0; n < 7; n++)
    printf("%d ", choose(n));
  merged[3] = 9;
  if (!setjmp(back))
    longjmp(back, 1);
  printf("%d %d %d %d\n", order, plugins, address_of_shared() == &shared, pressure(bump));
  printf("%d %d %.2f\n", (int)((long)function % 64), (int)((long)place % 64), mix(1.5f, 8, 0.25));
  return 42;
}
