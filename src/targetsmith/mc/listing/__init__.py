"""What `targetsmith objdump` prints, in llvm-objdump's formats."""
