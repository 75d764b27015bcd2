// Zicsr, Zifencei and the privileged instructions.
