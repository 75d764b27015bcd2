"""All that differs between the releases of LLVM whose files we write."""

from typing import Final, NamedTuple


class Release(NamedTuple):
    splits_register_info: bool
    """Each part has a file of its own, and the main file includes them."""
    unit_type: str
    unit_number: str
    """The C++ for the number of the unit `RegUnit`."""
    unsigned_copy_cost: bool


RELEASES: Final = {
    21: Release(
        splits_register_info=False,
        unit_type="unsigned",
        unit_number="RegUnit",
        unsigned_copy_cost=False,
    ),
    22: Release(
        splits_register_info=True,
        unit_type="MCRegUnit",
        unit_number="static_cast<unsigned>(RegUnit)",
        unsigned_copy_cost=True,
    ),
}
DEFAULT_RELEASE: Final = 21
