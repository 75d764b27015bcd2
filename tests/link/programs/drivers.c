int table[5] = {1, 2, 3, 4, 5};
__attribute__((aligned(64))) char dma[100];
__thread int errors = 2, retries[3];
extern int helper(int);

int scale(int n) { return helper(n) + dma[n] + errors++ + retries[n]++; }
const char *name_of(int n) { return n > 2 ? "idle" : n ? "the motor is idle" : "running"; }
