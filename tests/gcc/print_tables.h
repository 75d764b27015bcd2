/* Print a port's tables as JSON. It comes after the port's header, and is both C and C++. */
#undef printf
#define COUNT(array) ((int) (sizeof (array) / sizeof (array)[0]))
#define LIST(key, count, ...) \
  printf ("\"" key "\": ["); \
  for (int i = 0; i < (count); i++) printf ("%s", i ? "," : ""), printf (__VA_ARGS__); \
  printf ("],\n")

#ifdef CALL_REALLY_USED_REGISTERS
#define CALL_USED_REGISTERS CALL_REALLY_USED_REGISTERS
#endif
enum { WORDS = (FIRST_PSEUDO_REGISTER + 31) / 32 };

int main (void) {
  const int fixed[] = FIXED_REGISTERS, used[] = CALL_USED_REGISTERS;
  const char *const names[] = REGISTER_NAMES, *const classes[] = REG_CLASS_NAMES;
  const unsigned contents[N_REG_CLASSES][WORDS] = REG_CLASS_CONTENTS;
  printf ("{");
  LIST ("fixed", COUNT (fixed), "%d", fixed[i]);
  LIST ("call_used", COUNT (used), "%d", used[i]);
  LIST ("names", COUNT (names), "\"%s\"", names[i]);
  LIST ("classes", N_REG_CLASSES, "\"%s\"", classes[i]);
  LIST ("words", N_REG_CLASSES * WORDS, "%u", contents[i / WORDS][i % WORDS]);
#ifdef REG_ALLOC_ORDER
  const int order[] = REG_ALLOC_ORDER;
  LIST ("order", COUNT (order), "%d", order[i]);
#endif
#ifdef ADDITIONAL_REGISTER_NAMES
  const struct { const char *name; int number; } aliases[] = ADDITIONAL_REGISTER_NAMES;
  LIST ("aliases", COUNT (aliases), "[\"%s\", %d]", aliases[i].name, aliases[i].number);
#endif
#ifdef TARGETSMITH_REGISTERS_H
  LIST ("smallest", FIRST_PSEUDO_REGISTER, "\"%s\"", classes[REGNO_REG_CLASS (i)]);
  LIST ("dwarf", FIRST_PSEUDO_REGISTER, "%d", (int) DBX_REGISTER_NUMBER (i));
#endif
  printf ("\"stack\": %d, \"frame\": %d, \"arg\": %d, \"general\": %d, \"count\": %d}\n",
          (int) STACK_POINTER_REGNUM, (int) FRAME_POINTER_REGNUM, (int) ARG_POINTER_REGNUM,
          (int) GENERAL_REGS, (int) FIRST_PSEUDO_REGISTER);
  return 0;
}
