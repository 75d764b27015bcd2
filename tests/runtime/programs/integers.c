#include "random.h"

#ifdef REFERENCE
#define APPLY(name, mode, Type, Right, left, symbol, right) \
  ((Type)((Type)left symbol(Right) right))
#else
#define APPLY(name, mode, Type, Right, left, symbol, right) \
  ({                                                          \
    Type __##name##mode##3(Type, Right);                      \
    __##name##mode##3(left, right);                           \
  })
#endif

#define CHECK(mode, Unsigned, Signed)                              \
  ROUNDS (#mode) {                                                 \
    Unsigned x = pattern(8 * sizeof x), y = pattern(8 * sizeof x); \
    int amount = below(8 * sizeof x);                              \
    show(x), show(y), show(amount);                                \
    show(APPLY(ashl, mode, Unsigned, int, x, <<, amount));         \
    show(APPLY(lshr, mode, Unsigned, int, x, >>, amount));         \
    show(APPLY(ashr, mode, Signed, int, x, >>, amount));           \
    show(APPLY(mul, mode, Unsigned, Unsigned, x, *, y));           \
    if (!y)                                                        \
      continue;                                                    \
    show(APPLY(udiv, mode, Unsigned, Unsigned, x, /, y));          \
    show(APPLY(umod, mode, Unsigned, Unsigned, x, %, y));          \
    show(APPLY(div, mode, Signed, Signed, x, /, y));               \
    show(APPLY(mod, mode, Signed, Signed, x, %, y));               \
  }

int main(int argc, char **argv) {
  setvbuf(stdout, NULL, _IOFBF, 0);
  CHECK(qi, uint8_t, int8_t)
  CHECK(hi, uint16_t, int16_t)
  CHECK(si, uint32_t, int32_t)
  CHECK(di, uint64_t, int64_t)
  CHECK(ti, Wide, __int128)
  return 0;
}
