#include "random.h"

float __extendhfsf2(uint16_t);
double __extendhfdf2(uint16_t);
uint16_t __truncsfhf2(float), __truncdfhf2(double);

int main(int argc, char **argv) {
  ROUNDS ("") {
    uint16_t half = float_pattern(16, 10);
    double near = __extendhfdf2(half) * (1 + (int32_t)pattern(32) * 0x1p-40);
    printf("%d %a %a", half, __extendhfsf2(half), __extendhfdf2(half));
    printf(" %a %d %a %d", near, __truncdfhf2(near), (float)near, __truncsfhf2(near));
  }
  return 0;
}
