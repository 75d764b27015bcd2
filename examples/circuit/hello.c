#include <stdio.h>

char greeting[] = "hello, circuit";

static long factorial(int n) { return n ? n * factorial(n - 1) : 1; }

int main(void) {
  volatile int n = 10;
  greeting[0] -= 'a' - 'A';
  printf("%s: %d! = %ld\n", greeting, n, factorial(n));
}
