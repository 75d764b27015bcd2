/* Inline assembly on any of the bundled CPUs. The exit status is the line of a check that fails. */
#if defined(__MSP430__)
#define SET(to, number) "mov " to ", " number "\n"
#define MOVE(to, from) "mov " to ", " from "\n"
#define ADD(to, from) "add " to ", " from "\n"
#define LOAD "ld "
#define STORE "st "
#define IF_ZERO(value, label) "cmp " value ", 0\njeq " label "\n"
#define FIRST "r1"
#define SAVED "r4"
#define STACK "sp"
#else
#define SET(to, number) "li " to ", " number "\n"
#define MOVE(to, from) "or " to ", " from ", " from "\n"
#define LOAD "lw "
#define STORE "sw "
#define IF_ZERO(value, label) "beqz " value ", " label "\n"
#ifdef __mips__
#define ADD(to, from) "addu " to ", " to ", " from "\n"
#define FIRST "$5"
#define SAVED "$16"
#define STACK "$29"
#else
#define ADD(to, from) "add " to ", " to ", " from "\n"
#define FIRST "a1"
#define SAVED "s1"
#define STACK "sp"
#endif
#endif

#define APART __attribute__((noinline))
#define CHECK(condition) if (!(condition)) return __LINE__

__asm__(".data\n.balign 4\n.globl outside\noutside: .byte 7\n.text");
extern unsigned char outside;
register char *stack __asm__(STACK);
int table[4] = {10, 20, 30, 40};
volatile int one = 1;

APART int early(int a, int b) {
  int sum;
  __asm__(SET("%0", "100") ADD("%0", "%1") ADD("%0", "%2") : "=&r"(sum) : "r"(a), "r"(b));
  return sum;
}

APART int tied(int a, int b) {
  int sum;
  __asm__(ADD("%[sum]", "%[b]") : [sum] "=r"(sum) : "%0"(a), [b] "r"(b));
  return sum + a;
}

APART int in_memory(int *p) {
  int local = 5, spare;
  __asm__(LOAD "%0, %2\n" STORE "%0, %1" : "=&r"(spare), "=m"(p[1]) : "m"(local));
  __asm__(LOAD "%0, %2\n" STORE "%0, %1" : "=&r"(spare), "+m"(local) : "m"(p[3]));
  return local + p[1];
}

APART int far_in_the_frame(void) {
  enum { LAST = sizeof(int) == 2 ? 2999 : 8999 }; /* beyond an offset, and within the stack */
  volatile int large[LAST + 1];
  int value;
  large[0] = 3, large[LAST] = 4;
  __asm__(LOAD "%0, %2\n" STORE "%0, %1" : "=&r"(value), "=m"(large[0]) : "m"(large[LAST]));
  return large[0];
}

APART int choices(int a, int *p) {
  int constant;
  __asm__(SET("%0", "%n1") : "=r"(constant) : "g"(-9));
  __asm__(MOVE("%0", "%1") : "=rm"(*p) : "rm"(a));
  __asm__(ADD("%0", "%1") : "+rm"(*p) : "r"(constant));
  __asm__(STORE "%1, %0" : "=m,m"(p[1]) : "i,r"(a));
  return p[0] + p[1];
}

APART int named(int a) {
  register int first __asm__(FIRST) = a;
  __asm__(ADD(FIRST, FIRST) : "+r"(first));
  return first;
}

APART void spoil(void) { __asm__ volatile(SET(SAVED, "0") ::: SAVED); }

APART int kept_by_callee(int a) {
  register int saved __asm__(SAVED) = a;
  __asm__ volatile("" : "+r"(saved));
  spoil();
  __asm__ volatile("" : "+r"(saved));
  return saved;
}

APART int jump(int a, int b) {
  int total = 0;
again:
  __asm__ goto(IF_ZERO("%0", "%l[done]") IF_ZERO("%1", "%l[skip]") ::"r"(a), "r"(b)::done, skip);
  total += 10;
skip:
  total++, a--, b = !b;
  goto again;
done:
  return total;
}

APART int jump_with_output(int a) {
  int value;
  __asm__ goto(SET("%0", "3") IF_ZERO("%1", "%l2") SET("%0", "4") : "=&r"(value) : "r"(a)::zero);
  value += 10;
zero:
  return value;
}

static inline __attribute__((always_inline)) int unless_zero(int a) {
  __asm__(IF_ZERO("%0", ".Lskip%=") ADD("%0", "%0") ".Lskip%=:" IF_ZERO("%0", "1f") "1:" : "+r"(a));
  return a;
}

APART int over_a_long_statement(int a) {
  if (__builtin_expect(a, 1)) __asm__ volatile(".rept 300\n" ADD("%0", "%1") ".endr" : "+r"(a) : "r"(one));
  return a;
}

APART long long passed_through(long long wide, float real, signed char narrow) {
  __asm__("" : "+r"(wide));
  __asm__("" : "+r"(real), "+r"(narrow));
  return wide + (int)real + narrow;
}

int main(void) {
  char local;
  CHECK(outside == 7);
  CHECK((__UINTPTR_TYPE__)&local - (__UINTPTR_TYPE__)stack < 200);
  CHECK(early(one, 2) == 103);
  CHECK(tied(one + 1, 5) == 9);
  CHECK(in_memory(table) == 45);
  CHECK(far_in_the_frame() == 4);
  CHECK(choices(one + 2, table) == 15);
  CHECK(named(one + 3) == 8);
  CHECK(kept_by_callee(one + 4) == 5);
  CHECK(jump(one + 2, one) == 23);
  CHECK(jump_with_output(one) == 14 && jump_with_output(!one) == 3);
  CHECK(unless_zero(one) + unless_zero(one + 1) + unless_zero(!one) == 6);
  CHECK(over_a_long_statement(one) == 301 && over_a_long_statement(!one) == 0);
  CHECK(passed_through((long long)one << 40, 2.5f * one, -one) == (1LL << 40) + 1);
  return 0;
}
