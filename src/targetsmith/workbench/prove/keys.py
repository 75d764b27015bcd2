"""Names for claims, under which the cache remembers that they were proved.

A name covers all that the prover reads: the claim's own data, every instruction that it can reach,
and the machine around them. It leaves out places, so editing one instruction or moving a file has
only the claims about that instruction proved again.
"""

from targetsmith.support import cache
from targetsmith.support.errors import InputError, Place
from targetsmith.target.assembly import Form
from targetsmith.target.model import Instruction, Step
from targetsmith.target.target import Target


class Keys:
    def __init__(self, target: Target) -> None:
        self._target = target
        self._instructions: dict[int, tuple[str, list[int]]] = {}
        semantics = target.semantics
        try:
            abi: object = target.abi
        except InputError:
            abi = None
        filler = None if target.nop is None else target.instructions[target.nop.instruction]
        machine = (
            (target.big_endian, target.spaces, target.registers, target.classes, target.transforms),
            (semantics.storage, semantics.quotient_by_zero, abi, filler),
            sorted(
                {each.size for each in target.instructions if each.width and not each.unavailable}
            ),
        )
        self._machine = cache.key(cache.code_key("workbench/prove"), repr(_plain(machine, [])))

    def of(self, claim: object) -> str:
        reached: list[int] = []
        parts = [self._machine, repr(_plain(claim, reached))]
        for number in reached:
            digest, further = self._instruction(number)
            parts.append(digest)
            reached += [each for each in further if each not in reached]
        return cache.key(*parts)

    def _instruction(self, number: int) -> tuple[str, list[int]]:
        """Its digest, and the instructions that it stands for."""
        if number not in self._instructions:
            semantics, assembly, reached = (
                self._target.semantics,
                self._target.assembly,
                list[int](),
            )
            relocations = [
                (key, assembly.relocations[each])
                for key, each in assembly.operand_relocations.items()
                if key[0] == number
            ]
            own = self._target.instructions[number], semantics.equivalents.get(number)
            text = repr(_plain((own, assembly.cases.get(number), relocations), reached))
            self._instructions[number] = (
                cache.key(text, repr(semantics.meanings.get(number))),
                reached,
            )
        return self._instructions[number]


def _plain(value: object, reached: list[int]) -> object:
    """The value without its places. The instructions that it names are added to `reached`."""
    if isinstance(value, Step | Form):
        reached.append(value.instruction)
    elif isinstance(value, Instruction):
        reached.append(value.number)
    if isinstance(value, Place):
        return None
    return [_plain(each, reached) for each in value] if isinstance(value, tuple | list) else value
