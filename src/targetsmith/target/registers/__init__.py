"""The register bank: what a description's registers, classes and conventions come to."""

from targetsmith.target.registers.bank import BANK_CLASSES, Convention, RegisterBank
from targetsmith.target.registers.classes import RegisterClass, Sizes
from targetsmith.target.registers.parts import Register, SubRegisterIndex, Unit

__all__ = [
    "BANK_CLASSES",
    "Convention",
    "Register",
    "RegisterBank",
    "RegisterClass",
    "Sizes",
    "SubRegisterIndex",
    "Unit",
]
