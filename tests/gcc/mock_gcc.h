// As much of GCC as the exported hooks use. It comes after the exported header.
#include <stdio.h>

#define UNITS_PER_WORD 4
#define UNITS_PER_FP_REG 8
#define UNITS_PER_FP_ARG 4

#define MODES(X) \
  X (QI, 1, MODE_INT) X (HI, 2, MODE_INT) X (SI, 4, MODE_INT) X (DI, 8, MODE_INT) \
  X (SF, 4, MODE_FLOAT) X (DF, 8, MODE_FLOAT) X (CC, 4, MODE_CC) VECTORS (X)
#define AS_NAME(name, size, kind) E_##name##mode, name##mode = E_##name##mode,
#define AS_FACTS(name, size, kind) {#name, size, kind},
enum mode_class { MODE_INT, MODE_FLOAT, MODE_CC, MODE_VECTOR };
enum machine_mode { MODES (AS_NAME) NUM_MODES };
const struct { const char *name; int size; mode_class kind; } modes[] = { MODES (AS_FACTS) };

#define GET_MODE_SIZE(mode) modes[mode].size
#define GET_MODE_CLASS(mode) modes[mode].kind
#define SCALAR_INT_MODE_P(mode) (GET_MODE_CLASS (mode) == MODE_INT)
#define SCALAR_FLOAT_MODE_P(mode) (GET_MODE_CLASS (mode) == MODE_FLOAT)
#define VECTOR_MODE_P(mode) (GET_MODE_CLASS (mode) == MODE_VECTOR)
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CEIL(a, b) (((a) + (b) - 1) / (b))
#define IN_RANGE(value, low, high) ((int) (value) >= (low) && (int) (value) <= (high))

typedef int reg_class_t, rtx;
struct secondary_reload_info { int icode; };
const unsigned reg_class_contents[][(FIRST_PSEUDO_REGISTER + 31) / 32] = REG_CLASS_CONTENTS;
const char call_used[] = CALL_USED_REGISTERS;
#define TEST_HARD_REG_BIT(set, regno) ((set)[(regno) / 32] >> (regno) % 32 & 1)
#define call_used_or_fixed_reg_p(regno) call_used[regno]

// An operand is a register's number, or one of these.
enum { SPILLED = -1, MEMORY = -2, NUMBER = -3 };
#define true_regnum(x) ((x) < 0 ? -1 : (x))
#define MEM_P(x) ((x) == MEMORY)
#define CONSTANT_P(x) ((x) == NUMBER)

inline int the_ports_hook (...) { return 0; }
#define TARGET_VECTOR_MODE_SUPPORTED_P the_ports_hook
#define TARGET_MODES_TIEABLE_P the_ports_hook
#define TARGET_CAN_CHANGE_MODE_CLASS the_ports_hook
#define TARGET_REGISTER_MOVE_COST the_ports_hook
#define TARGET_MEMORY_MOVE_COST the_ports_hook
#define TARGET_SECONDARY_MEMORY_NEEDED the_ports_hook
#define TARGET_SECONDARY_RELOAD the_ports_hook
