/* A little of everything that C brings, with no headers. */
struct pair { char tag; long long value; unsigned bits : 3; };
typedef int lanes __attribute__((vector_size(16)));
int printf(const char *, ...);
_Thread_local int counter;
struct pair table[3] = {{'a', 1, 2}, [2] = {'c', -1, 7}};
struct pair *second = &table[1];

struct pair swap(struct pair pair, long double scale) {
  pair.value *= scale + 0.1f;
  return pair;
}

lanes twice(lanes value) { return value + value; }

int run(const unsigned char *code, int count, ...) {
  static void *labels[] = {&&add, &&stop};
  __builtin_va_list rest;
  __builtin_va_start(rest, count);
  int totals[count];
  for (int index = 0; index < count; index++)
    totals[index] = __builtin_va_arg(rest, int);
add:
  switch (*code) {
  case 2: counter += totals[code[1]]; break;
  case 3: counter ^= __builtin_popcount(count); break;
  case 9: printf("%s %f\n", "nine", 9.5); break;
  }
  if (__builtin_expect(counter > 99, 0))
    return swap(*second, 2).tag;
  goto *labels[*code++ & 1];
stop:
  return counter;
}
