"""Read types. A named structure is read when it is first used, so definitions come in any order."""

from typing import Final, final

from targetsmith.ir import types
from targetsmith.ir.lexer import END, NESTING_LIMIT, Lexer, is_number
from targetsmith.ir.types import FLOAT, INTEGER, POINTER, PTR, VOID_TYPE, Type

INTEGER_BITS_LIMIT: Final = 1 << 23
VECTOR_LENGTH_LIMIT: Final = 1 << 16
_KEYWORD_TYPES: Final = [
    VOID_TYPE,
    PTR,
    types.F16,
    types.BF16,
    types.F32,
    types.F64,
    types.F80,
    types.F128,
    types.DOUBLE_DOUBLE,
    types.LABEL,
    types.TOKEN,
    types.METADATA,
    types.other_type("x86_amx"),
    types.other_type("x86_mmx"),
]


@final
class TypeReader:
    def __init__(self, lexer: Lexer) -> None:
        self._lexer = lexer
        self._known = {type.name: type for type in _KEYWORD_TYPES}
        """By the single token that spells each."""
        self._definitions: dict[str, tuple[int, int]] = {}
        self._in_progress: set[str] = set()

    def declare(self, start: int, end: int) -> None:
        """Note where `%name = type ...` stands."""
        self._lexer.seek(start, end)
        name = self._lexer.token
        if name in self._definitions:
            raise self._lexer.error(f"type '{name}' is defined twice")
        self._definitions[name] = (start, end)

    def read_definitions(self) -> None:
        for name in self._definitions:
            if name not in self._known:
                self._define(name)

    def read(self) -> Type:
        lexer = self._lexer
        type = self._known.get(lexer.token)
        if type is None:
            type = self._read_uncommon()
        else:
            lexer.advance()
        if len(lexer.token) == 9 and lexer.token == "addrspace" and type is PTR:
            type = types.pointer_type(self.address_space(0))
        if ord(lexer.token[0]) == ord("*"):
            raise self._typed_pointer()
        return type

    def _typed_pointer(self) -> Exception:
        return self._lexer.error(
            "typed pointers are not supported: write 'ptr', as clang does from version 15"
        )

    def read_sized(self) -> Type:
        mark = self._lexer.mark()
        type = self.read()
        if not type.sized:
            self._refuse_function_pointer()
            raise self._lexer.error_at(mark, f"type '{type}' has no size")
        return type

    def _refuse_function_pointer(self) -> None:
        if self._lexer.token == "(":
            self._lexer.skip_group()
            if self._lexer.token == "*":
                raise self._typed_pointer()

    def read_parameters(self, result: Type) -> Type:
        """The rest of a function type, from its opening parenthesis."""
        parameters: list[Type] = []
        while self.has_parameter(parameters):
            parameters.append(self.read_member())
        return self.end_parameters(result, parameters)

    def has_parameter(self, earlier: list[Type]) -> bool:
        """Step over the parenthesis or the comma before a parameter, and say if one follows."""
        lexer = self._lexer
        if earlier:
            return lexer.accept(",") and lexer.token != "..."
        lexer.expect("(")
        return lexer.token not in ("...", ")")

    def end_parameters(self, result: Type, parameters: list[Type]) -> Type:
        variadic = self._lexer.accept("...")
        self._lexer.expect(")")
        if self._lexer.token == "*":
            raise self._typed_pointer()
        return types.function_type(result, parameters, variadic)

    def address_space(self, default: int) -> int:
        lexer = self._lexer
        if not lexer.accept("addrspace"):
            return default
        lexer.expect("(")
        number = lexer.number()
        lexer.expect(")")
        return number

    def _read_uncommon(self) -> Type:
        lexer = self._lexer
        token = lexer.token
        if token.startswith("i") and is_number(token[1:]):
            if not 0 < int(token[1:]) <= INTEGER_BITS_LIMIT:
                raise lexer.error(f"an integer has from 1 to {INTEGER_BITS_LIMIT} bits")
            type = self._known[lexer.advance()] = types.integer_type(int(token[1:]))
            return type
        lexer.descend()
        if token.startswith("%"):
            type = self._define(token)
            lexer.advance()
        elif lexer.accept("["):
            type = self._array()
        elif token == "{":
            type = self._struct(False)
        elif lexer.accept("<"):
            type = self._struct(True) if lexer.token == "{" else self._vector()
            lexer.expect(">")
        elif token == "target" and lexer.peek() == "(":
            lexer.advance()
            type = self._target_type()
        else:
            raise lexer.expected("a type")
        lexer.depth -= 1
        if type.depth > NESTING_LIMIT:
            raise lexer.too_deep()
        return type

    def _target_type(self) -> Type:
        inside = " ".join(self._lexer.skip_group())
        type = types.other_type(f"target({inside.replace(' ,', ',')})")
        type.sized = True
        return type

    def _define(self, name: str) -> Type:
        user = self._lexer
        extent = self._definitions.get(name)
        if extent is None:
            raise user.error(f"type '{name}' is not defined")
        if name in self._in_progress:
            self._refuse_pointer_to_itself()
            raise user.error(f"type '{name}' contains itself")
        self._in_progress.add(name)
        lexer = self._lexer = Lexer(user.source)
        lexer.seek(extent[0], extent[1])
        lexer.depth = user.depth
        lexer.advance()
        lexer.expect("=")
        lexer.expect("type")
        type = self._known[name] = types.OPAQUE if lexer.accept("opaque") else self.read()
        if lexer.token != END:
            raise lexer.expected("the end of the type")
        self._lexer = user
        return type

    def _refuse_pointer_to_itself(self) -> None:
        if self._lexer.peek() == "*":
            self._lexer.advance()
            raise self._typed_pointer()

    def read_member(self) -> Type:
        """The type of a field, an element or a parameter."""
        mark = self._lexer.mark()
        type = self.read()
        self._refuse_function_pointer()
        if type is VOID_TYPE or type is types.LABEL:
            raise self._lexer.error_at(mark, f"'{type}' cannot be part of another type")
        return type

    def _array(self) -> Type:
        count = self._lexer.number()
        self._lexer.expect("x")
        element = self.read_member()
        self._lexer.expect("]")
        return types.array_type(element, count)

    def _vector(self) -> Type:
        lexer = self._lexer
        scalable = lexer.accept("vscale")
        if scalable:
            lexer.expect("x")
        mark = lexer.mark()
        count = lexer.number()
        if not 0 < count <= VECTOR_LENGTH_LIMIT:
            raise lexer.error_at(mark, f"a vector has from 1 to {VECTOR_LENGTH_LIMIT} elements")
        lexer.expect("x")
        mark = lexer.mark()
        element = self.read()
        if element.kind not in (INTEGER, FLOAT, POINTER):
            raise lexer.error_at(mark, "a vector holds integers, floats or pointers")
        return types.vector_type(element, count, scalable)

    def _struct(self, packed: bool) -> Type:
        lexer = self._lexer
        lexer.expect("{")
        fields: list[Type] = []
        while not lexer.accept("}"):
            if fields:
                lexer.expect(",")
            fields.append(self.read_member())
        return types.struct_type(fields, packed)
