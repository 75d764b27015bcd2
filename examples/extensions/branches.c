// Sorts packets by the flags and the kind in their headers.

#include <stdio.h>

#define COUNT 4096
#define URGENT (1 << 14)
#define DAMAGED (1 << 20)

static unsigned headers[COUNT];
static volatile int urgent, pings;

__attribute__((noinline)) void count_ping(void) { pings++; }

__attribute__((noinline)) unsigned route(unsigned header, unsigned near, unsigned far) {
  if (header & DAMAGED)
    return 0;
  if (header & URGENT)
    urgent++;
  if (header % 16 == 9)
    count_ping();
  return header >> 30 ? near : far;
}

int main(void) {
  for (unsigned i = 0; i < COUNT; i++)
    headers[i] = i * i * 2654435761u + i / 3;
  unsigned load = 0;
  for (int i = 0; i < COUNT; i++)
    load += route(headers[i], i, 3);
  printf("%d urgent, %d pings, load %u\n", urgent, pings, load);
  return 0;
}
