// What GCC's tables need beyond the registers and the ABI.
