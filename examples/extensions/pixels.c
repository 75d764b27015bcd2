// Unpacks an RGB565 image, sharpens it, and measures how much that changed it.

#include <stdio.h>
#include <stdlib.h>

#define COUNT 2048

static unsigned packed[COUNT];
static unsigned char grey[COUNT], sharp[COUNT];

static int clamp(int value, int lowest, int highest) {
  value = value < lowest ? lowest : value;
  return value > highest ? highest : value;
}

__attribute__((noinline)) void unpack(int darkest, int lightest) {
  for (int i = 0; i < COUNT; i++) {
    unsigned red = packed[i] >> 11 & 31, green = packed[i] >> 5 & 63, blue = packed[i] & 31;
    grey[i] = clamp(red + green + blue, darkest, lightest);
  }
}

__attribute__((noinline)) void sharpen(void) {
  for (int i = 1; i < COUNT - 1; i++)
    sharp[i] = clamp(4 * grey[i] - grey[i - 1] - grey[i + 1], 0, 255);
}

__attribute__((noinline)) int distance(const unsigned char *a, const unsigned char *b, int count) {
  int sum = 0;
  for (int i = 0; i < count; i++)
    sum += abs(a[i] - b[i]);
  return sum;
}

int main(int argc, char **argv) {
  for (unsigned i = 0; i < COUNT; i++)
    packed[i] = i * i * 2654435761u >> 7;
  unpack(16 * argc, 110 * argc);
  sharpen();
  printf("distance %d\n", distance(grey, sharp, COUNT));
  return 0;
}
