/* Values in vector registers: the draft's, or else the standard ones. The exit status is the line of
   a check that fails. */
#include <string.h>
typedef int lanes __attribute__((vector_size(16)));
#ifdef DRAFT
#define V "v"
#define LOAD(value, place) __asm__ volatile("vlw.v %0, %1" : "=v"(value) : "A"(place) : "memory")
#define STORE(value, place) __asm__ volatile("vsw.v %1, %0" : "=A"(place) : "v"(value) : "memory")
#else
#define V "vr"
#define FOUR "vsetivli zero, 4, e32, m1, ta, ma\n"
#define LOAD(value, place) __asm__ volatile(FOUR "vle32.v %0, %1" : "=vr"(value) : "A"(place) : "memory")
#define STORE(value, place) __asm__ volatile(FOUR "vse32.v %1, %0" : "=A"(place) : "vr"(value) : "memory")
#endif
#define APART __attribute__((noinline))
#define CHECK(condition) if (!(condition)) return __LINE__
#define EIGHT(f, n) f(n##0) f(n##1) f(n##2) f(n##3) f(n##4) f(n##5) f(n##6) f(n##7)
#define FORTY(f) EIGHT(f, 1) EIGHT(f, 2) EIGHT(f, 3) EIGHT(f, 4) EIGHT(f, 5)

int words[300], out[300];
lanes zeros;
volatile int one = 1;

APART void spoil(void) {
#define SPOIL(n) lanes v##n; LOAD(v##n, zeros);
#define KEEP(n) __asm__ volatile("" ::V(v##n));
  EIGHT(SPOIL, 1) EIGHT(SPOIL, 2) EIGHT(SPOIL, 3) EIGHT(SPOIL, 4)
  EIGHT(KEEP, 1) EIGHT(KEEP, 2) EIGHT(KEEP, 3) EIGHT(KEEP, 4)
}

APART int under_pressure(void) {
#define GET(n) lanes v##n; LOAD(v##n, words[n]);
#define PUT(n) STORE(v##n, out[4 * n]);
  FORTY(GET)
  spoil();
  FORTY(PUT)
  return out[40] + out[43] + out[4 * 57 + 2];
}

APART int as_int(int a) {
  int value;
  LOAD(value, words[10]);
  spoil();
  __asm__("" : "+" V(a));
  return value + a;
}

APART int chosen(int count) {
  lanes a, b;
  LOAD(a, words[4]);
  b = *(lanes *)(words + 8);
  for (int i = 0; i < count; i++) {
    lanes swap = a;
    a = b, b = swap;
    if (i & 1) spoil();
    __asm__ volatile("" : "+" V(a));
  }
  STORE(count > 2 ? a : b, out[0]);
  return out[3];
}

APART lanes computed(lanes a) {
  a += 1;
  __asm__("" : "+" V(a));
  return a * a;
}

APART int unaligned(char *bytes) {
  lanes a;
  memcpy(&a, bytes, sizeof a);
  __asm__("" : "+" V(a));
  memcpy(bytes + 16, &a, sizeof a);
  return bytes[16] + bytes[31] + bytes[32];
}

APART int jumping(int a) {
  lanes v = {1, 2, 3, 4};
  __asm__ goto("beqz %1, %l[out]" : "+" V(v) : "r"(a)::out);
  v[1] = 7;
out:
  return v[1];
}

#ifndef DRAFT
typedef __rvv_int32m1_t single;
typedef __rvv_int32m8_t eight;
typedef __rvv_int32mf2_t half;
typedef __rvv_bool32_t mask;

APART void keep(half *to, mask *flags) {
  half h;
  mask m;
  __asm__ volatile("vsetivli zero, 2, e32, mf2, ta, ma\n vid.v %0\n vmsne.vi %1, %0, 0" : "=&vr"(h), "=&vr"(m));
  *to = h, *flags = m;
}

/* Two groups of eight fill the argument registers, and the rest goes by reference. */
APART single passed(eight a, mask first, eight b, single c, half d, mask second) {
  spoil();
  __asm__ volatile("vsetivli zero, 2, e32, m1, ta, mu\n vadd.vv %0, %0, %1\n vadd.vv %0, %0, %2, %3.t\n"
                   "vsub.vv %0, %0, %4" : "+&vd"(c) : "vr"(a), "vr"(b), "vm"(first), "vr"(d));
  __asm__ volatile("vadd.vi %0, %0, 9, %1.t" : "+vd"(c) : "vm"(second));
  return c;
}

APART int passing(void) {
  eight a, b;
  single c;
  half h;
  mask m;
  keep(&h, &m);
  __asm__ volatile("vsetvli t0, zero, e32, m8, ta, ma\n vmv.v.i %0, 1\n vmv.v.i %1, 10" : "=vr"(a), "=vr"(b)::"t0");
  __asm__ volatile(FOUR "vmv.v.x %0, %1" : "=vr"(c) : "r"(100));
  STORE(passed(a, m, b, c, h, m), out[0]);
  return out[0] * 1000 + out[1];
}

/* One statement sets vtype and later ones rely on it, though values are spilled in between. */
APART int scalable(int count, int a, int b, int c, int d, int e, int f, int g, int on_stack) {
  int fixed[3] = {a, b, c}, variable[count], sum;
  single s;
  half h;
  mask m;
  eight e0, e1, e2, e3, e4;
  keep(&h, &m);
  __asm__ volatile("vsetvli t0, zero, e32, m8, ta, ma" ::: "t0");
#define FILL(e, n) __asm__ volatile("vmv.v.i %0, " #n : "=vr"(e));
#define ADD(e) __asm__ volatile("vadd.vv %0, %0, %1" : "+vr"(e0) : "vr"(e));
  FILL(e0, 1) FILL(e1, 2) FILL(e2, 3) FILL(e3, 4) FILL(e4, 5)
  ADD(e1) ADD(e2) ADD(e3) ADD(e4)
  for (int i = 0; i < count; i++) {
    variable[i] = fixed[i];
    spoil();
  }
  __asm__ volatile("vsetvli %0, zero, e32, m8, ta, ma\n addi %0, %0, -1\n vslidedown.vx %1, %1, %0\n"
                   "vmv.x.s %0, %1" : "=&r"(sum), "+vr"(e0));
  __asm__ volatile("vsetivli zero, 2, e32, mf2, ta, mu\n vadd.vi %0, %0, 5, %1.t" : "+vd"(h) : "vm"(m));
  __asm__ volatile("vse32.v %1, %0" : "=A"(out) : "vr"(h));
  __asm__ volatile(FOUR "vmv.v.x %0, %1" : "=vr"(s) : "r"(on_stack));
  spoil();
  STORE(s, out[2]);
  return sum + out[0] + out[1] + out[5] + variable[count - 1];
}
#endif

int main(void) {
  char bytes[40];
  for (int i = 0; i < 300; i += one) words[i] = bytes[i % 40] = i % 100;
  CHECK(under_pressure() == 10 + 13 + 59);
  CHECK(as_int(one) == 11);
  CHECK(chosen(one + 1) == 11 && chosen(one + 2) == 11 && chosen(one + 3) == 7);
  CHECK(computed((lanes){one, 2, 3, 4})[3] == 25);
  CHECK(unaligned(bytes + 1) == 81 + 96 + 73);
  CHECK(jumping(one) == 7 && jumping(!one) == 2);
#ifndef DRAFT
  CHECK(passing() == 101119);
  CHECK(scalable(one + 1, 100, 200, 0, 0, 0, 0, 0, 1000) == 15 + 0 + 6 + 1000 + 200);
#endif
  return 0;
}
