/* The __atomic and __sync calls, for one thread that nothing interrupts. Memory orders are no
   matter then. Clang knows these names as builtins, so they are given as labels. */
#include "../helpers/names.h"
#include <stddef.h>
#include <string.h>

#define DEFINE(Result, name, ...)                  \
  Result helper##name(__VA_ARGS__) __asm__(#name); \
  Result helper##name(__VA_ARGS__)

#define UPDATE(Type, name, change, result)      \
  DEFINE(Type, name, Type *place, Type value) { \
    Type old = *place;                          \
    *place = change;                            \
    return result;                              \
  }

#define OPERATION(Type, size, name, change)                    \
  UPDATE(Type, __atomic_fetch_##name##_##size, change, old)    \
  UPDATE(Type, __atomic_##name##_fetch_##size, change, *place) \
  UPDATE(Type, __sync_fetch_and_##name##_##size, change, old)  \
  UPDATE(Type, __sync_##name##_and_fetch_##size, change, *place)

#define CHOICE(Type, size, name, keeps) \
  UPDATE(Type, __sync_fetch_and_##name##_##size, keeps ? old : value, old)

#define ATOMICS(Type, Signed, size)                                                                \
  OPERATION(Type, size, add, old + value)                                                          \
  OPERATION(Type, size, sub, old - value)                                                          \
  OPERATION(Type, size, and, (old & value))                                                        \
  OPERATION(Type, size, or, old | value)                                                           \
  OPERATION(Type, size, xor, old ^ value)                                                          \
  OPERATION(Type, size, nand, ~(old & value))                                                      \
  CHOICE(Type, size, max, (Signed)old > (Signed)value)                                             \
  CHOICE(Type, size, min, (Signed)old < (Signed)value)                                             \
  CHOICE(Type, size, umax, old > value)                                                            \
  CHOICE(Type, size, umin, old < value)                                                            \
  UPDATE(Type, __atomic_exchange_##size, value, old)                                               \
  UPDATE(Type, __sync_lock_test_and_set_##size, value, old)                                        \
  DEFINE(Type, __atomic_load_##size, Type *place) { return *place; }                               \
  DEFINE(void, __atomic_store_##size, Type *place, Type value) { *place = value; }                 \
  DEFINE(void, __sync_lock_release_##size, Type *place) { *place = 0; }                            \
  DEFINE(Type, __sync_val_compare_and_swap_##size, Type *place, Type expected, Type value) {       \
    Type old = *place;                                                                             \
    *place = old == expected ? value : old;                                                        \
    return old;                                                                                    \
  }                                                                                                \
  DEFINE(bool, __sync_bool_compare_and_swap_##size, Type *place, Type expected, Type value) {      \
    return helper__sync_val_compare_and_swap_##size(place, expected, value) == expected;           \
  }                                                                                                \
  DEFINE(bool, __atomic_compare_exchange_##size, Type *place, Type *expected, Type value) {        \
    Type wanted = *expected;                                                                       \
    return (*expected = helper__sync_val_compare_and_swap_##size(place, wanted, value)) == wanted; \
  }

ATOMICS(qi_bits, qi_signed, 1)
ATOMICS(hi_bits, hi_signed, 2)
ATOMICS(si_bits, si_signed, 4)
ATOMICS(di_bits, di_signed, 8)
ATOMICS(ti_bits, ti_signed, 16)

DEFINE(void, __sync_synchronize, void) {}
DEFINE(bool, __atomic_is_lock_free, size_t size, void *place) { return false; }
DEFINE(void, __atomic_load, size_t size, void *place, void *old) { memcpy(old, place, size); }
DEFINE(void, __atomic_store, size_t size, void *place, void *value) { memcpy(place, value, size); }

DEFINE(void, __atomic_exchange, size_t size, char *place, char *value, char *old) {
  while (size--) {
    char byte = *place;
    *place++ = *value++;
    *old++ = byte;
  }
}

DEFINE(bool, __atomic_compare_exchange, size_t size, void *place, void *expected, void *value) {
  bool is_equal = !memcmp(place, expected, size);
  memcpy(is_equal ? place : expected, is_equal ? value : place, size);
  return is_equal;
}
