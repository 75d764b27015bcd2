#include <stdio.h>

int main(int argc, char **argv) {
  printf("hello %d\n", 41 + argc);
  return 3;
}
