// What GCC's port calls the registers.
