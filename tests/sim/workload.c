/* Sorts, hashes, divides and recurses for argv[1] rounds, and prints a checksum. It needs no
   library, so that it runs alike on a RISC-V simulator and under qemu-user. */
typedef unsigned char uint8_t;
typedef short int16_t;
typedef int int32_t;
typedef unsigned uint32_t;

static long host(long number, long x, long y, long z) {
  register long a0 __asm__("a0") = x, a1 __asm__("a1") = y, a2 __asm__("a2") = z;
  register long a7 __asm__("a7") = number;
  __asm__ volatile("ecall" : "+r"(a0) : "r"(a1), "r"(a2), "r"(a7) : "memory");
  return a0;
}

enum { COUNT = 200, SIDE = 8 };
static uint32_t state = 1, items[COUNT];
static int16_t matrix[SIDE][SIDE];

static uint32_t next(void) { return state = state * 1664525 + 1013904223; }

static int ascending(uint32_t a, uint32_t b) { return a < b; }
static int (*volatile precedes)(uint32_t, uint32_t) = ascending;

static void sort(uint32_t *first, uint32_t *end) {
  if (end - first < 2) return;
  uint32_t *middle = first;
  for (uint32_t *item = first; item < end; item++)
    if (item == end - 1 || precedes(*item, end[-1])) {
      uint32_t moved = *item;
      *item = *middle;
      *middle++ = moved;
    }
  sort(first, middle - 1);
  sort(middle, end);
}

static uint32_t round_of_work(uint32_t sum) {
  for (int n = 0; n < COUNT; n++) items[n] = next();
  sort(items, items + COUNT);
  for (unsigned n = 0; n < sizeof items; n++) sum = (sum ^ ((uint8_t *)items)[n]) * 16777619;
  for (int n = 0; n < SIDE * SIDE; n++) matrix[n / SIDE][n % SIDE] = (int32_t)next() % (n + 900);
  for (int row = 0; row < SIDE; row++)
    for (int column = 0; column < SIDE; column++)
      for (int n = 0; n < SIDE; n++) sum += matrix[row][n] * matrix[n][column];
  return sum;
}

void enter(char **stack) {
  uint32_t rounds = 0, sum = 0;
  for (char *digit = stack[2]; *digit; digit++) rounds = rounds * 10 + *digit - '0';
  while (rounds--) sum = round_of_work(sum);
  char text[9];
  for (int n = 0; n < 8; n++) text[n] = "0123456789abcdef"[sum >> (28 - 4 * n) & 15];
  text[8] = '\n';
  host(64, 1, (long)text, sizeof text);
  host(93, sum & 63, 0, 0);
}

__asm__(".globl _start\n_start: mv a0, sp\ntail enter");
