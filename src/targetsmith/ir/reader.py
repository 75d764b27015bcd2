"""Read a module of textual LLVM IR, as clang 15 to 22 and rustc write it.

One regular expression finds the lines on which top-level entities start; each runs up to the next.
That gives every symbol an object before anything refers to it, and lets function bodies and
metadata go unread until they are wanted. Time and memory are linear in the text that is read.
"""

import re
from typing import Final, final

from targetsmith.ir import bitcode, types
from targetsmith.ir.attribute_reader import AttributeReader
from targetsmith.ir.body_reader import BodyReader
from targetsmith.ir.constant_reader import ConstantReader, label_of
from targetsmith.ir.debug import DebugReader
from targetsmith.ir.intrinsics import intrinsic_name
from targetsmith.ir.layout import DataLayout
from targetsmith.ir.lexer import BARE_NAME, END, Lexer, name_of
from targetsmith.ir.type_reader import TypeReader
from targetsmith.ir.types import POINTER, VOID_TYPE, Type
from targetsmith.ir.values import (
    Alias,
    Attributes,
    Function,
    Global,
    GlobalVariable,
    Module,
    Signature,
)
from targetsmith.ir.verifier import verify_function, verify_symbols
from targetsmith.support.errors import InputError, Place
from targetsmith.support.source import Source, encode

_NAME: Final = rf'(?:{BARE_NAME}|"[^"\n]*")'
_METADATA_LINE: Final = r"[!^][-\w$.\\]++[ \t]*=[^\n]*+"
_ENTITY: Final = re.compile(
    rf"""\n(?![ ][ ](?:%[\w.]++[ ]=[ ](?![ \t]|type)|[bcru]|st))  # a quick way out for instructions
    [ \t]*+(?:
        (?P<type>%{_NAME}[ \t]*=[ \t]*type\b)
      | (?P<data>@{_NAME})[ \t]*=(?P<alias>[\w() \t]*?\b(?:alias|ifunc)[ \t])?
      | (?P<keyword>define|declare)[ \t](?:[^@\n]*+(?P<function>@{_NAME}))?
      | (?P<setting>source_filename[ \t]*=|(?:target|module|attributes)[ \t]|\${_NAME}[ \t]*=)
      | (?P<metadata>{_METADATA_LINE}(?>\s*+{_METADATA_LINE})*+)
    )""",
    re.VERBOSE | re.ASCII,
)
_BLOCK_ADDRESS: Final = re.compile(
    rf'"[^"]*"|;.*|blockaddress\s*\(\s*(@{_NAME})\s*,\s*(%{_NAME})', re.ASCII
)

_DECLARING_LINKAGES: Final = frozenset(["external", "extern_weak"])
_LOCAL_LINKAGES: Final = frozenset(["private", "internal"])
_LINKAGES: Final = frozenset(
    [
        *_DECLARING_LINKAGES,
        *_LOCAL_LINKAGES,
        *["available_externally", "linkonce", "linkonce_odr", "weak", "weak_odr"],
        *["common", "appending"],
    ]
)
_IGNORED_PREFIXES: Final = frozenset(["dso_preemptable", "dllimport", "dllexport"])
_IGNORED_SUFFIXES: Final = frozenset(
    ["no_sanitize_address", "no_sanitize_hwaddress", "sanitize_address_dyninit", "sanitize_memtag"]
)
_THREAD_LOCAL_MODELS: Final = frozenset(["localdynamic", "initialexec", "localexec"])


@final
class _Extent:
    """The text of one top-level entity, from the start of its line."""

    def __init__(self, start: int, end: int) -> None:
        self.start = start
        self.end = end


@final
class ModuleReader:
    """Reads and verifies all but the function bodies, which `load` reads one at a time."""

    def __init__(self, source: Source) -> None:
        if encode(source.text[:4]).startswith(bitcode.MAGIC):
            raise InputError("this is LLVM bitcode, not textual IR", Place(source.path))
        self.module = Module(source)
        self._lexer = Lexer(source)
        self._types = TypeReader(self._lexer)
        self._constants = ConstantReader(self._lexer, self._types, self.module)
        self._attributes = AttributeReader(self._lexer, self._types, self._constants)
        self._debug = DebugReader(self._constants.metadata)
        self._scopes: dict[Global, str] = {}
        """The `!dbg` of each symbol."""
        self._extents: dict[Global, _Extent] = {}
        self._taken_addresses = _find_block_addresses(source.text)
        self._index()
        self._types.read_definitions()
        for symbol in self._extents:
            self._read_symbol(symbol)
        for symbol, type, mark in self._constants.early_uses:
            if symbol.type is not type:
                message = f"'@{symbol.name}' has type '{symbol.type}', not '{type}'"
                raise self._lexer.error_at(mark, message)
        verify_symbols(self.module)

    def load(self, function: Function) -> None:
        """Read and verify the body of a definition, unless it is loaded."""
        if function.blocks or not function.is_definition:
            return
        self._seek(self._extents[function])
        argument_names = self._function_header(function)
        layout = self.module.layout
        if function in self._scopes:
            function.subprogram = self._debug.subprogram(self._scopes[function])
        body = BodyReader(
            self._lexer, self._types, self._constants, self._attributes, self._debug, layout
        )
        body.read(function, argument_names)
        self._expect_end()
        self._mark_taken_addresses(function)
        verify_function(self.module, function)

    def plain_text_size(self, function: Function) -> int:
        """Of a definition without debug information, or else 0."""
        if not function.is_definition or function in self._scopes:
            return 0
        return self._extents[function].end - self._extents[function].start

    def unload(self, function: Function) -> None:
        """Free a body at once, without the cycle collector. Its objects are useless afterwards."""
        for block in function.blocks:
            for instruction in block.instructions:
                instruction.operands.clear()
                instruction.records.clear()
            block.instructions = []
        function.blocks = []
        function.arguments = []

    def _seek(self, extent: _Extent) -> None:
        self._lexer.seek(extent.start, extent.end)

    def _expect_end(self) -> None:
        if self._lexer.token != END:
            raise self._lexer.expected("a global, a function or a setting, on a line of its own")

    def _index(self) -> None:
        text = self.module.source.text
        matches = list(_ENTITY.finditer("\n" + text))
        starts = [match.start() for match in matches] + [len(text)]
        self._seek(_Extent(0, starts[0]))
        self._expect_end()
        for index, match in enumerate(matches):
            extent = _Extent(starts[index], starts[index + 1])
            kind = match.lastgroup
            if kind == "type":
                self._types.declare(extent.start, extent.end)
            elif kind == "setting":
                self._seek(extent)
                self._setting()
                self._expect_end()
            elif kind == "metadata":
                self._constants.metadata.add_definitions(text, extent.start, extent.end)
                self._seek(_Extent(match.end(), extent.end))
                self._expect_end()
            else:
                self._declare(match, extent)
        self.module.flags = self._constants.metadata.module_flags()

    def _declare(self, match: re.Match[str], extent: _Extent) -> None:
        module = self.module
        group = "data" if match["data"] else "function"
        if not match[group]:
            raise module.error("expected a function's name on this line", extent.start)
        name, offset = name_of(match[group]), match.start(group) - 1
        if name in module.symbols:
            raise module.error(f"'@{name}' is defined twice", offset)
        if not name or "\0" in name:
            raise module.error("a name cannot be empty or hold a zero byte", offset)
        symbol: Global
        if group == "function":
            symbol = function = Function(name, offset)
            function.intrinsic = intrinsic_name(name)
            function.is_definition = match["keyword"] == "define"
            module.functions.append(function)
        elif match["alias"]:
            symbol = alias = Alias(name, offset)
            module.aliases.append(alias)
        else:
            symbol = variable = GlobalVariable(name, offset)
            module.variables.append(variable)
        module.symbols[name] = symbol
        self._extents[symbol] = extent

    def _mark_taken_addresses(self, function: Function) -> None:
        labels = self._taken_addresses.get(function.name)
        if labels is None:
            return
        blocks = {block.name: block for block in function.blocks[1:]}
        for label, offset in labels.items():
            if label not in blocks:
                message = f"'@{function.name}' has no label '%{label}' after its entry"
                raise self.module.error(message, offset)
            blocks[label].address_taken = True

    def _setting(self) -> None:
        lexer, module = self._lexer, self.module
        if lexer.token == "attributes":
            self._attributes.group()
        elif lexer.accept("source_filename"):
            lexer.expect("=")
            module.source_filename = lexer.string()
        elif lexer.accept("module"):
            lexer.expect("asm")
            module.assembly.append(lexer.string())
        elif not lexer.accept("target"):
            name = name_of(lexer.advance())
            lexer.expect("=")
            lexer.expect("comdat")
            if lexer.token not in ("any", "exactmatch", "largest", "nodeduplicate", "samesize"):
                raise lexer.expected("a selection kind")
            module.comdats[name] = lexer.advance()
        elif lexer.accept("triple"):
            lexer.expect("=")
            module.triple = lexer.string()
        else:
            lexer.expect("datalayout")
            lexer.expect("=")
            mark = lexer.mark()
            try:
                module.layout = DataLayout(lexer.string())
            except ValueError as error:
                raise lexer.error_at(mark, f"malformed '{error}' in the data layout") from None

    def _read_symbol(self, symbol: Global) -> None:
        lexer = self._lexer
        self._seek(self._extents[symbol])
        if isinstance(symbol, Function):
            self._function_header(symbol)
            if symbol.is_definition:
                if lexer.token != "{":
                    raise lexer.expected("'{'")
                return
        else:
            lexer.advance()
            lexer.expect("=")
            symbol.is_definition = lexer.token not in _DECLARING_LINKAGES
            self._prefixes(symbol)
            if isinstance(symbol, Alias):
                self._alias(symbol)
            elif isinstance(symbol, GlobalVariable):
                self._variable(symbol)
            while lexer.accept(","):
                if not self._suffix(symbol):
                    raise lexer.expected("a property of a global")
            attributes = self._attributes.function()
            if isinstance(symbol, GlobalVariable):
                symbol.attributes = attributes
        self._expect_end()

    def _prefixes(self, symbol: Global) -> None:
        lexer = self._lexer
        while True:
            token = lexer.token
            if token in _LINKAGES:
                symbol.linkage = token
            elif token in ("default", "hidden", "protected"):
                symbol.visibility = token
            elif token == "dso_local":
                symbol.dso_local = True
            elif token in ("unnamed_addr", "local_unnamed_addr"):
                symbol.unnamed_addr = token
            elif token == "thread_local":
                symbol.thread_local = self._thread_local_model()
            elif token not in _IGNORED_PREFIXES:
                break
            lexer.advance()
        is_hidden = symbol.visibility != "default" and symbol.linkage != "extern_weak"
        symbol.dso_local |= is_hidden or symbol.linkage in _LOCAL_LINKAGES

    def _thread_local_model(self) -> str:
        """Stops on the last token of `thread_local` or `thread_local(model)`."""
        lexer = self._lexer
        if lexer.peek() != "(":
            return "generaldynamic"
        lexer.advance()
        lexer.advance()
        if lexer.token not in _THREAD_LOCAL_MODELS or lexer.peek() != ")":
            raise lexer.expected("a thread-local model")
        return lexer.advance()

    def _suffix(self, symbol: Global) -> bool:
        lexer = self._lexer
        if lexer.accept("align"):
            symbol.alignment = lexer.alignment()
        elif lexer.accept("section"):
            symbol.section = lexer.string()
        elif lexer.token == "comdat":
            self._comdat(symbol)
        elif lexer.accept("partition") or lexer.accept("code_model"):
            lexer.string()
        elif lexer.token in _IGNORED_SUFFIXES:
            lexer.advance()
        elif lexer.accept("!dbg"):
            self._scopes[symbol] = lexer.metadata()
        elif lexer.token.startswith("!"):
            lexer.advance()
            lexer.metadata()
        else:
            return False
        return True

    def _comdat(self, symbol: Global) -> None:
        lexer = self._lexer
        mark = lexer.mark()
        lexer.advance()
        symbol.comdat = symbol.name
        if lexer.accept("("):
            symbol.comdat = name_of(lexer.advance())
            lexer.expect(")")
        if symbol.comdat not in self.module.comdats:
            raise lexer.error_at(mark, f"comdat '${symbol.comdat}' is not defined")

    def _variable(self, variable: GlobalVariable) -> None:
        lexer = self._lexer
        variable.type = types.pointer_type(self._types.address_space(0))
        lexer.accept("externally_initialized")
        variable.is_constant = lexer.accept("constant")
        if not variable.is_constant:
            lexer.expect("global")
        if variable.is_definition:
            variable.value_type = self._types.read_sized()
            variable.initializer = self._constants.read(variable.value_type)
        else:
            variable.value_type = self._types.read()

    def _alias(self, alias: Alias) -> None:
        lexer = self._lexer
        alias.is_definition = True
        alias.is_ifunc = lexer.accept("ifunc")
        if not alias.is_ifunc:
            lexer.expect("alias")
        type = self._types.read()
        if lexer.token == "(":
            type = self._types.read_parameters(type)
        lexer.expect(",")
        if lexer.token == "ptr":
            alias.aliasee = self._constants.read_typed()
        else:
            alias.aliasee = self._constants.read_expression()
        if alias.aliasee.type.kind != POINTER:
            raise self.module.error("an alias must stand for a pointer", alias.offset)
        alias.type = alias.aliasee.type
        alias.value_type = type

    def _function_header(self, function: Function) -> list[str]:
        """Read up to the body, and return the names of the arguments."""
        lexer = self._lexer
        lexer.advance()
        while lexer.token.startswith("!"):
            self._suffix(function)
        self._prefixes(function)
        convention = self._attributes.convention()
        result = self._attributes.parameter()
        result_type = self._types.read()
        if not lexer.token.startswith("@") or name_of(lexer.token) != function.name:
            raise lexer.expected("the name of the function")
        lexer.advance()
        names: list[str] = []
        parameters: list[Attributes] = []
        type = self._parameters(result_type, parameters, names)
        if lexer.token in ("unnamed_addr", "local_unnamed_addr"):
            function.unnamed_addr = lexer.advance()
        space = self._types.address_space(self.module.layout.program_address_space)
        attributes = self._attributes.function()
        if function.value_type is VOID_TYPE:
            function.signature = Signature(type, convention, result, parameters, attributes)
        function.type = types.pointer_type(space)
        function.value_type = type
        self._function_suffixes(function)
        return names

    def _parameters(self, result: Type, attributes: list[Attributes], names: list[str]) -> Type:
        lexer = self._lexer
        parameters: list[Type] = []
        while self._types.has_parameter(parameters):
            parameters.append(self._types.read_member())
            attributes.append(self._attributes.parameter())
            names.append(lexer.advance() if lexer.token.startswith("%") else "")
        return self._types.end_parameters(result, parameters)

    def _function_suffixes(self, function: Function) -> None:
        lexer = self._lexer
        while True:
            if lexer.token in ("gc", "prefix", "prologue"):
                raise lexer.error(f"'{lexer.token}' on a function is not supported")
            if lexer.accept("personality"):
                function.personality = self._constants.read_typed()
            elif not self._suffix(function):
                return


def _find_block_addresses(text: str) -> dict[str, dict[str, int]]:
    """Where each label's address is taken, by function: maybe in a body that is not loaded."""
    taken: dict[str, dict[str, int]] = {}
    found = text.find("blockaddress")
    while found >= 0:
        line_end = text.find("\n", found)
        if line_end < 0:
            line_end = len(text)
        for match in _BLOCK_ADDRESS.finditer(text, text.rfind("\n", 0, found) + 1, line_end):
            if match[1]:
                taken.setdefault(name_of(match[1]), {})[label_of(match[2])] = match.start(2)
        found = text.find("blockaddress", line_end)
    return taken


def read_module(source: Source) -> Module:
    """A verified module with all its bodies."""
    reader = ModuleReader(source)
    for function in reader.module.functions:
        reader.load(function)
    return reader.module
