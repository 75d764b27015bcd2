"""Type inference for one pattern, by union-find over sets of possible types.

A variable also tracks what it could be in any hardware mode. A clash that some other mode would
not have only takes the pattern out of this one; any other clash is the pattern's mistake.
"""

from itertools import product
from math import prod
from typing import Final, final

from targetsmith.support.errors import InputError
from targetsmith.tablegen import Record
from targetsmith.target.reader.errors import Unsupported
from targetsmith.target.types import bit_width, type_name, vector_type

INTEGERS: Final = frozenset(range(1, 129))
FLOATS: Final = frozenset((-16, -32, -64, -80, -128))
_VECTORS: Final = frozenset(
    [vector_type(1 << power, scalable) for power in range(3, 12) for scalable in (False, True)]
)
_ANY: Final = INTEGERS | FLOATS | _VECTORS
MAX_TYPINGS: Final = 256


@final
class Variable:
    def __init__(self, label: str) -> None:
        self.label = label
        self.options = _ANY
        self.in_any_mode = _ANY
        self.joined: Variable | None = None
        self.chosen = 0

    def root(self) -> "Variable":
        variable = self
        while variable.joined is not None:
            variable = variable.joined
        return variable

    def is_open(self) -> bool:
        """Whether nothing has named its type."""
        return self.root().options in (_ANY, INTEGERS, FLOATS)

    @property
    def type(self) -> int:
        return self.root().chosen


@final
class Typing:
    def __init__(self, owner: Record, register_types: frozenset[int]) -> None:
        self._owner = owner
        self._register_types = register_types
        self._variables: list[Variable] = []
        self._preferences: list[tuple[Variable, Variable]] = []
        self._orders: list[tuple[Variable, Variable, bool, str]] = []

    def variable(self, label: str) -> Variable:
        self._variables.append(Variable(label))
        return self._variables[-1]

    def restrict(
        self,
        variable: Variable,
        options: frozenset[int],
        asker: str,
        in_any_mode: frozenset[int] = frozenset(),
    ) -> None:
        root = variable.root()
        anywhere = root.in_any_mode & (options | in_any_mode)
        if not root.options & options:
            raise self._clash(
                f"{asker} needs {variable.label} to be {_names(options)}, "
                f"but it is {_names(root.options)}",
                bool(anywhere),
            )
        root.options, root.in_any_mode = root.options & options, anywhere

    def unify(self, first: Variable, second: Variable, asker: str) -> None:
        one, other = first.root(), second.root()
        if not one.options & other.options:
            raise self._clash(
                f"{asker} needs {first.label} and {second.label} to have one type, "
                f"but they are {_names(one.options)} and {_names(other.options)}",
                bool(one.in_any_mode & other.in_any_mode),
            )
        if one is not other:
            self.restrict(one, other.options, asker, other.in_any_mode)
            other.joined = one

    def prefer(self, variable: Variable, like: Variable) -> None:
        """The same type as another, unless the pattern says otherwise."""
        self._preferences.append((variable, like))

    def prefer_type(self, variable: Variable, value_type: int) -> None:
        like = Variable("")
        like.options = like.in_any_mode = frozenset([value_type])
        self.prefer(variable, like)

    def narrower(self, small: Variable, big: Variable, asker: str) -> None:
        complaint = f"{asker} needs {small.label} to be narrower than {big.label}"
        self._orders.append((small, big, False, complaint))

    def as_wide(self, first: Variable, second: Variable, asker: str) -> None:
        complaint = f"{asker} needs {first.label} to be as wide as {second.label}, in another type"
        self._orders.append((first, second, True, complaint))

    def solutions(self) -> list[list[int]]:
        """Every consistent choice of types. What is still open may be any type of a register."""
        for variable, like in self._preferences:
            if variable.is_open() and variable.root().options & like.root().options:
                self.unify(like, variable, "")
        self._variables = list(dict.fromkeys([each.root() for each in self._variables]))
        choices: list[list[int]] = []
        for root in self._variables:
            options = root.options & self._register_types if root.is_open() else root.options
            if not options:
                raise self._owner.error(f"the type of {root.label} is not known: give it a cast")
            choices.append(sorted(options))
        if prod([len(each) for each in choices]) > MAX_TYPINGS:
            raise self._owner.error("too many types fit this pattern: give it casts")
        found: list[list[int]] = []
        complaint = ""
        for types in product(*choices):
            self.choose(list(types))
            broken = self._broken_order()
            complaint = complaint or broken
            if not broken:
                found.append(list(types))
        if not found:
            varies = any(each.options != each.in_any_mode for each in self._variables)
            raise self._clash(complaint, varies)
        return found

    def choose(self, solution: list[int]) -> None:
        for root, value_type in zip(self._variables, solution, strict=True):
            root.chosen = value_type

    def _broken_order(self) -> str:
        for first, second, is_equal, complaint in self._orders:
            one, other = bit_width(first.type), bit_width(second.type)
            if (one != other or first.type == second.type) if is_equal else one >= other:
                found = f"{type_name(first.type)} and {type_name(second.type)}"
                return f"{complaint}, but they are {found}"
        return ""

    def _clash(self, message: str, fits_another_mode: bool) -> InputError:
        if fits_another_mode:
            return Unsupported(f"in this hardware mode, {message}", self._owner.place)
        return self._owner.error(f"type error: {message}")


def _names(options: frozenset[int]) -> str:
    if options in (INTEGERS, FLOATS):
        return "an integer" if options == INTEGERS else "a float"
    return " or ".join([type_name(each) for each in sorted(options)])
