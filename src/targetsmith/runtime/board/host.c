/* The way to the host for a description with a console, an exit address or an instruction
   that halts. What it has none of these for is left to its HostCalls, if it has those. */
#include <errno.h>
#include <stdint.h>

intptr_t __host_instruction(intptr_t number, intptr_t first, intptr_t second, intptr_t third);
void __halt(intptr_t status);

#define PORT(address) (*(volatile __MEMORY_UNIT *)(address))

intptr_t __host_call(intptr_t number, intptr_t first, intptr_t second, intptr_t third) {
#ifdef __CONSOLE_ADDRESS
  unsigned char *data = (unsigned char *)second;
  if (number == __HOST_WRITE && (first == 1 || first == 2)) {
    for (intptr_t index = 0; index < third; index++)
      PORT(__CONSOLE_ADDRESS) = data[index];
    return third;
  }
  if (number == __HOST_READ && first == 0)
    return third && (*data = PORT(__CONSOLE_ADDRESS)) != 0xff;
#endif
#ifdef __EXIT_ADDRESS
  if (number == __HOST_EXIT)
    return PORT(__EXIT_ADDRESS) = first;
#elif __HAS_HALT
  if (number == __HOST_EXIT)
    return __halt(first), 0;
#endif
#if __HAS_HOST_CALLS
  return __host_instruction(number, first, second, third);
#else
  return -ENOSYS;
#endif
}
