"""The objects of a module: constants, globals, functions, blocks and instructions.

Operands refer to values directly, and there are no use lists. Empty lists, attributes and
constants are shared between their users, so replace a field rather than change what it holds.
"""

from typing import Final, final

from targetsmith.ir.debug import Computation, Location, Subprogram, Variable
from targetsmith.ir.layout import DataLayout
from targetsmith.ir.types import METADATA, PTR, VOID_TYPE, Type, function_type
from targetsmith.support.errors import InputError
from targetsmith.support.source import Source


class Value:
    def __init__(self, type: Type) -> None:
        self.type = type
        self.number = -1
        """Dense within a function: arguments, then all instructions in order. Otherwise -1."""


@final
class ConstantInt(Value):
    def __init__(self, type: Type, value: int) -> None:
        super().__init__(type)
        self.value = value
        """Signed, so `i1 true` is -1."""


@final
class ConstantFloat(Value):
    def __init__(self, type: Type, bits: int) -> None:
        super().__init__(type)
        self.bits = bits
        """The unsigned bit pattern, in the format of the type."""


@final
class ConstantZero(Value):
    """A null pointer, `none`, or the `zeroinitializer` of an aggregate or a vector."""


@final
class Undefined(Value):
    def __init__(self, type: Type, poison: bool) -> None:
        super().__init__(type)
        self.poison = poison


@final
class ConstantBytes(Value):
    """An array of `i8`, written as a string."""

    def __init__(self, type: Type, data: bytes) -> None:
        super().__init__(type)
        self.data = data


@final
class ConstantAggregate(Value):
    """An array, a structure or a vector. A `splat` is written out, to its type's `count`."""

    def __init__(self, type: Type, elements: list[Value]) -> None:
        super().__init__(type)
        self.elements = elements


@final
class ConstantExpression(Value):
    """An instruction over constants that stands in no block."""

    def __init__(self, instruction: "Instruction") -> None:
        super().__init__(instruction.type)
        self.instruction = instruction


@final
class BlockAddress(Value):
    """The address of the block of `function` whose `name` is `label`."""

    def __init__(self, function: "Function", label: str) -> None:
        super().__init__(function.type)
        self.function = function
        self.label = label


@final
class InlineAsm(Value):
    """The callee of an `asm` statement."""

    def __init__(self, template: str, constraints: str, keywords: list[str]) -> None:
        super().__init__(PTR)
        self.template = template
        self.constraints = constraints
        self.keywords = keywords
        """Among `sideeffect`, `alignstack`, `inteldialect` and `unwind`."""


@final
class Metadata(Value):
    """An argument of an intrinsic. Only a string, alone or first in a node, is kept."""

    def __init__(self, text: str, is_node: bool) -> None:
        super().__init__(METADATA)
        self.text = text
        self.is_node = is_node


@final
class Attributes:
    """What is said about one parameter, argument or result."""

    def __init__(self) -> None:
        self.flags = 0
        self.type = VOID_TYPE
        """What the pointer of `byval`, `sret`, `elementtype` and their kin points to."""
        self.alignment = 0
        self.range: tuple[int, int] | None = None
        """Signed bounds: from the first up to, but without, the second. It may wrap around."""


NO_ATTRIBUTES: Final = Attributes()


@final
class Signature:
    """How a function is defined or called. A call does not repeat all that its callee says."""

    def __init__(
        self,
        type: Type,
        convention: str,
        result: Attributes,
        parameters: list[Attributes],
        attributes: dict[str, str],
    ) -> None:
        self.type = type
        """The function type."""
        self.convention = convention
        """`ccc`, `fastcc`, `cc 10` and so on."""
        self.result = result
        self.parameters = parameters
        """For a call, one for each argument, variadic ones included."""
        self.attributes = attributes
        """Function attributes without quotes: `noreturn` gives "", `"key"="value"` its value."""


NO_SIGNATURE: Final = Signature(function_type(VOID_TYPE, []), "ccc", NO_ATTRIBUTES, [], {})


@final
class Argument(Value):
    """A parameter, whose attributes are `function.signature.parameters[number]`."""


@final
class Block:
    def __init__(self, name: str) -> None:
        self.name = name
        self.number = -1
        """The index in `function.blocks`; the entry is 0."""
        self.instructions: list[Instruction] = []
        """Phis first, and one terminator last."""
        self.address_taken = False

    @property
    def successors(self) -> "list[Block]":
        return self.instructions[-1].blocks


@final
class VariableRecord:
    """From here on, a variable of the source is this value, or lies at this address."""

    def __init__(self, variable: Variable, computation: Computation, is_address: bool) -> None:
        self.variable = variable
        self.computation = computation
        self.is_address = is_address
        self.value: Value | None = None
        """None where it is optimised out. It need not dominate the record."""


_NO_RECORDS: Final[list[VariableRecord]] = []
_NO_BLOCK: Final = Block("")
_NO_BLOCKS: Final[list[Block]] = []
_NO_NUMBERS: Final[list[int]] = []


@final
class Instruction(Value):
    """Any instruction. The module `opcodes` says which fields each one uses."""

    def __init__(self, opcode: int, type: Type, operands: list[Value]) -> None:
        self.type = type
        self.number = -1
        self.opcode = opcode
        self.operands = operands
        self.block = _NO_BLOCK
        self.offset = 0
        """Where it stands in the source, for `Module.error`."""
        self.flags = 0
        self.predicate = 0
        self.ordering = 0
        self.alignment = 0
        """In bytes. Where the text has none, the reader puts that of the type."""
        self.element_type = VOID_TYPE
        self.blocks = _NO_BLOCKS
        self.indices = _NO_NUMBERS
        self.weights = _NO_NUMBERS
        """Relative frequencies, one for each of `blocks`, or none."""
        self.signature = NO_SIGNATURE
        self.location: Location | None = None
        self.records = _NO_RECORDS
        """Those that stand just before it."""


class Global(Value):
    """A symbol. As a value it is its address."""

    def __init__(self, name: str, offset: int) -> None:
        super().__init__(PTR)
        self.name = name
        """Without `@` and quotes. That of an unnamed global is its number."""
        self.offset = offset
        self.is_definition = False
        self.value_type = VOID_TYPE
        self.linkage = "external"
        self.visibility = "default"
        self.dso_local = False
        """Also set where the linkage or the visibility implies it."""
        self.unnamed_addr = ""
        """Empty, `unnamed_addr` or `local_unnamed_addr`."""
        self.thread_local = ""
        """Empty, `generaldynamic`, `localdynamic`, `initialexec` or `localexec`."""
        self.section = ""
        self.comdat = ""
        self.alignment = 0
        """In bytes; 0 where the text has none."""


@final
class GlobalVariable(Global):
    def __init__(self, name: str, offset: int) -> None:
        super().__init__(name, offset)
        self.is_constant = False
        self.initializer: Value | None = None
        self.attributes = NO_SIGNATURE.attributes


@final
class Alias(Global):
    def __init__(self, name: str, offset: int) -> None:
        super().__init__(name, offset)
        self.aliasee: Value = self
        self.is_ifunc = False
        """Then `aliasee` is the resolver."""


@final
class Function(Global):
    """A definition has `arguments` and `blocks` only while its body is loaded."""

    def __init__(self, name: str, offset: int) -> None:
        super().__init__(name, offset)
        self.signature = NO_SIGNATURE
        self.intrinsic = ""
        """For `llvm.sadd.sat.i32`, `sadd.sat`: the name without its prefix and its types."""
        self.personality: Value | None = None
        self.subprogram: Subprogram | None = None
        """Known from the time that the body is loaded."""
        self.arguments: list[Argument] = []
        self.blocks: list[Block] = []
        self.value_count = 0
        """One more than the highest `number` of an argument or an instruction."""


@final
class Module:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.source_filename = ""
        self.triple = ""
        self.layout = DataLayout()
        self.assembly: list[str] = []
        """The lines of `module asm`."""
        self.flags: dict[str, int | str] = {}
        """The module flags that are a number or a string, such as `target-abi`."""
        self.comdats: dict[str, str] = {}
        """The selection kind of each comdat."""
        self.symbols: dict[str, Global] = {}
        self.variables: list[GlobalVariable] = []
        self.aliases: list[Alias] = []
        self.functions: list[Function] = []

    def error(self, message: str, offset: int) -> InputError:
        """An error to raise at the `offset` of an instruction or a global."""
        return InputError(message, self.source.place(offset))
