"""Read calling conventions, and the attributes of parameters, results and functions."""

from typing import Final, final

from targetsmith.ir import opcodes as op
from targetsmith.ir.constant_reader import ConstantReader
from targetsmith.ir.lexer import END, Lexer, is_bare_name
from targetsmith.ir.type_reader import TypeReader
from targetsmith.ir.types import VOID_TYPE
from targetsmith.ir.values import NO_ATTRIBUTES, Attributes, ConstantInt


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


FUNCTION_KEYWORDS: Final = _words(
    "alignstack allockind allocsize alwaysinline argmemonly builtin cold convergent "
    "disable_sanitizer_instrumentation fn_ret_thunk_extern hot inaccessiblemem_or_argmemonly "
    "inaccessiblememonly inlinehint jumptable memory minsize mustprogress naked nobuiltin "
    "nocallback nocf_check nocreateundeforpoison noduplicate nofree noimplicitfloat noinline "
    "nomerge nonlazybind noprofile norecurse noredzone noreturn nosanitize_bounds "
    "nosanitize_coverage nosync nounwind null_pointer_is_valid optdebug optforfuzzing optnone "
    "optsize readnone readonly returns_twice safestack sanitize_address sanitize_hwaddress "
    "sanitize_memory sanitize_thread shadowcallstack skipprofile speculatable "
    "speculative_load_hardening ssp sspreq sspstrong strictfp uwtable vscale_range willreturn "
    "writeonly"
)
"""The function attributes that are written without quotes."""

_HINTS: Final = _words(
    "alignstack allocalign allocptr captures dead_on_return dead_on_unwind dereferenceable "
    "dereferenceable_or_null initializes nocapture noext nofpclass nofree readnone readonly "
    "swiftasync swifterror swiftself writable writeonly"
)
"""The parameter attributes that are read and dropped."""

_PARAMETER_KEYWORDS: Final = {**dict.fromkeys([*_HINTS, "align", "range"], 0), **op.ATTRIBUTE_FLAGS}
_NO_FUNCTION_ATTRIBUTES: Final[dict[str, str]] = {}


@final
class AttributeReader:
    def __init__(self, lexer: Lexer, types: TypeReader, constants: ConstantReader) -> None:
        self._lexer = lexer
        self._types = types
        self._constants = constants
        self._groups: dict[str, dict[str, str]] = {}
        self._shared = {0: NO_ATTRIBUTES}
        """The attributes that are only flags and an alignment."""

    def convention(self) -> str:
        lexer = self._lexer
        token = lexer.token
        if token == "cc":
            lexer.advance()
            return f"cc {lexer.number()}"
        if len(token) > 2 and token.endswith("cc") and not token.startswith("%"):
            return lexer.advance()
        return "ccc"

    def parameter(self) -> Attributes:
        lexer = self._lexer
        flags = alignment = 0
        type = VOID_TYPE
        bounds: tuple[int, int] | None = None
        while True:
            flag = _PARAMETER_KEYWORDS.get(lexer.token)
            if flag is None:
                if ord(lexer.token[0]) != ord('"'):
                    break
                self._quoted({})
                continue
            flags |= flag
            word = lexer.advance()
            if flag & op.TYPED_ATTRIBUTES:
                lexer.expect("(")
                type = self._types.read() if flag == op.ELEMENTTYPE else self._types.read_sized()
                lexer.expect(")")
            elif word == "align":
                alignment = lexer.alignment()
            elif word == "range":
                bounds = self._range()
            elif lexer.token == "(":
                lexer.skip_group()
        key = alignment << 24 | flags if type is VOID_TYPE and bounds is None else -1
        attributes = self._shared.get(key)
        if attributes is None:
            attributes = Attributes()
            attributes.flags = flags
            attributes.alignment = alignment
            attributes.type = type
            attributes.range = bounds
            if key >= 0:
                self._shared[key] = attributes
        return attributes

    def _range(self) -> tuple[int, int]:
        lexer = self._lexer
        lexer.expect("(")
        mark = lexer.mark()
        low = self._constants.read_typed()
        lexer.expect(",")
        high = self._constants.read(low.type)
        lexer.expect(")")
        if not isinstance(low, ConstantInt) or not isinstance(high, ConstantInt):
            raise lexer.error_at(mark, "the bounds of a range are integers")
        return low.value, high.value

    def function(self) -> dict[str, str]:
        """The attributes after a parameter list. A lone group is shared, not copied."""
        lexer = self._lexer
        attributes = _NO_FUNCTION_ATTRIBUTES
        while lexer.index > 0:
            token = lexer.token
            first = ord(token[0])
            if first == ord("#"):
                group = self._groups.get(token)
                if group is None:
                    raise lexer.error(f"attribute group '{token}' is not defined")
                attributes = {**attributes, **group} if attributes else group
                lexer.advance()
            elif first == ord('"') or token in FUNCTION_KEYWORDS:
                attributes = attributes.copy()
                self._function_attribute(attributes)
            else:
                break
        return attributes

    def group(self) -> None:
        """`attributes #0 = { ... }`"""
        lexer = self._lexer
        lexer.expect("attributes")
        attributes = self._groups.setdefault(lexer.advance(), {})
        lexer.expect("=")
        lexer.expect("{")
        while not lexer.accept("}"):
            self._function_attribute(attributes)

    def _function_attribute(self, attributes: dict[str, str]) -> None:
        lexer = self._lexer
        if lexer.token.startswith('"'):
            self._quoted(attributes)
            return
        if lexer.token == END or not is_bare_name(lexer.token):
            raise lexer.expected("an attribute")
        key = lexer.advance()
        if lexer.token == "(":
            attributes[key] = " ".join(lexer.skip_group()).replace(" ,", ",")
        else:
            attributes[key] = str(lexer.number()) if lexer.accept("=") else ""

    def _quoted(self, attributes: dict[str, str]) -> None:
        key = self._lexer.string()
        attributes[key] = self._lexer.string() if self._lexer.accept("=") else ""
