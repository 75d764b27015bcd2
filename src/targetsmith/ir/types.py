"""The types of LLVM IR, interned so that `is` compares them.

A named structure is only its fields: with opaque pointers no type contains itself, and equal
layouts from different modules become the same object. Make types with the functions below.
"""

from typing import Final, final

VOID: Final = 0
INTEGER: Final = 1
FLOAT: Final = 2
POINTER: Final = 3
VECTOR: Final = 4
ARRAY: Final = 5
STRUCT: Final = 6
FUNCTION: Final = 7
OTHER: Final = 8
"""Types without a size: label, token, metadata, opaque structures and `target(...)`."""

SPELLING_LIMIT: Final = 200


@final
class Type:
    """One type. The fields that its `kind` does not use are zero or empty."""

    def __init__(self, kind: int, name: str = "", members: "tuple[Type, ...]" = ()) -> None:
        self.kind = kind
        self.name = name
        """The spelling of a type that has no members: `i32`, `double`, `ptr`."""
        self.members = members
        """The fields of a structure; one element type; a function's result, then its parameters."""
        self.bits = 0
        """The width of an integer or a float. That of a pointer is in the data layout."""
        self.count = 0
        """The length of an array or a vector."""
        self.address_space = 0
        self.packed = False
        self.scalable = False
        """A vector of `vscale` times `count` elements."""
        self.variadic = False
        self.sized: bool = VOID < kind < FUNCTION and all(member.sized for member in members)
        self.depth: int = 1 + max([member.depth for member in members]) if members else 0

    @property
    def element(self) -> "Type":
        return self.members[0]

    @property
    def result(self) -> "Type":
        return self.members[0]

    @property
    def parameters(self) -> "tuple[Type, ...]":
        return self.members[1:]

    @property
    def scalar(self) -> "Type":
        """The element of a vector; any other type itself."""
        return self.members[0] if self.kind == VECTOR else self

    def spell(self, members: list[str]) -> str:
        """The type's text, given that of its members."""
        if self.kind == ARRAY:
            return f"[{self.count} x {members[0]}]"
        if self.kind == VECTOR:
            return f"<{'vscale x ' if self.scalable else ''}{self.count} x {members[0]}>"
        if self.kind == STRUCT:
            body = "{ " + ", ".join(members) + " }" if members else "{}"
            return f"<{body}>" if self.packed else body
        if self.kind == FUNCTION:
            return f"{members[0]} ({', '.join(members[1:] + ['...'] * self.variadic)})"
        return self.name

    def _abridged(self, room: int) -> str:
        members: list[str] = []
        for member in self.members:
            if room <= 0:
                members.append("...")
                break
            members.append(member._abridged(room - 4))
            room -= len(members[-1]) + 2
        return self.spell(members)

    def __repr__(self) -> str:
        """The text for messages, in which a huge type is cut short."""
        return self._abridged(SPELLING_LIMIT)


_integers: Final[dict[int, Type]] = {}
_pointers: Final[dict[int, Type]] = {}
_others: Final[dict[str, Type]] = {}
_derived: Final[dict[tuple[int, int, bool, tuple[Type, ...]], Type]] = {}


def integer_type(bits: int) -> Type:
    found = _integers.get(bits)
    if found is None:
        found = _integers[bits] = Type(INTEGER, f"i{bits}")
        found.bits = bits
    return found


def pointer_type(address_space: int = 0) -> Type:
    found = _pointers.get(address_space)
    if found is None:
        name = f"ptr addrspace({address_space})" if address_space else "ptr"
        found = _pointers[address_space] = Type(POINTER, name)
        found.address_space = address_space
    return found


def other_type(name: str) -> Type:
    found = _others.get(name)
    if found is None:
        found = _others[name] = Type(OTHER, name)
    return found


def _derive(kind: int, members: tuple[Type, ...], count: int, variant: bool) -> Type:
    key = (kind, count, variant, members)
    found = _derived.get(key)
    if found is None:
        found = _derived[key] = Type(kind, "", members)
        found.count = count
        found.scalable = variant and kind == VECTOR
        found.packed = variant and kind == STRUCT
        found.variadic = variant and kind == FUNCTION
    return found


def array_type(element: Type, count: int) -> Type:
    return _derive(ARRAY, (element,), count, False)


def vector_type(element: Type, count: int, scalable: bool = False) -> Type:
    return _derive(VECTOR, (element,), count, scalable)


def struct_type(fields: list[Type], packed: bool = False) -> Type:
    return _derive(STRUCT, tuple(fields), 0, packed)


def function_type(result: Type, parameters: list[Type], variadic: bool = False) -> Type:
    return _derive(FUNCTION, (result, *parameters), 0, variadic)


def with_scalar(shape: Type, scalar: Type) -> Type:
    """A vector of `scalar` as long as `shape`, or `scalar` itself if `shape` is no vector."""
    return vector_type(scalar, shape.count, shape.scalable) if shape.kind == VECTOR else scalar


def _float_type(name: str, bits: int) -> Type:
    made = Type(FLOAT, name)
    made.bits = bits
    return made


VOID_TYPE: Final = Type(VOID, "void")
I1: Final = integer_type(1)
I8: Final = integer_type(8)
I32: Final = integer_type(32)
PTR: Final = pointer_type()
F16: Final = _float_type("half", 16)
BF16: Final = _float_type("bfloat", 16)
F32: Final = _float_type("float", 32)
F64: Final = _float_type("double", 64)
F80: Final = _float_type("x86_fp80", 80)
F128: Final = _float_type("fp128", 128)
DOUBLE_DOUBLE: Final = _float_type("ppc_fp128", 128)
LABEL: Final = other_type("label")
TOKEN: Final = other_type("token")
METADATA: Final = other_type("metadata")
OPAQUE: Final = other_type("opaque")
