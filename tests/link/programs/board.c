/* With reset.s: firmware that has a section of each usual kind. */
extern int scale(int), table[];
extern const char *name_of(int);

int counter = 3, zeros[40];
static char buffer[13];
short small = 1;
const long long wide[3] = {1, 2, 3};
__attribute__((section(".noinit"))) int boots;
__attribute__((section(".config"), used)) const char version[] = "1.0.3";
__attribute__((section(".commands.20"), used)) const char second[] = "stop";
__attribute__((section(".commands.10"), used)) const char first[] = "go";

__attribute__((constructor(300))) static void late(void) { counter++; }
__attribute__((constructor(101))) static void early(void) { counter *= 2; }
__attribute__((constructor)) static void last(void) { buffer[counter] = 1; }
__attribute__((section(".ramfunc"), noinline)) int flash(int n) { return n * small; }
int unused(void) { return zeros[3]; }

int main(void) {
  const char *volatile text = "the motor is idle";
  return flash(scale(counter)) + wide[counter] + buffer[boots++] + *name_of(table[1]) + *text;
}
