/* Shifts, multiplication and division for a CPU that lacks them, under libgcc's names.

   A helper may use any operation on narrower integers. At its own width it uses only addition,
   logic, comparison, constant shifts, and what precedes it in the order: variable shifts,
   multiplication, unsigned division, signed division. So none can come to call itself. */
#include "names.h"

#define MODE qi
#define WIDTH 8
#include "integer.h"

#define MODE hi
#define WIDTH 16
#include "integer.h"

#define MODE si
#define WIDTH 32
#include "integer.h"

#define MODE di
#define HALF_MODE si
#define WIDTH 64
#include "integer.h"

#define MODE ti
#define HALF_MODE di
#define WIDTH 128
#include "integer.h"
