"""Work out how registers nest, so that each sub-register has one index in each super-register.

Three steps. A register takes over the parts of its parts: under their own index if that is free,
else under a declared composite, else under a new `outer_then_inner`. Then it gains the registers
that span several of its parts (the middle pair of a quadruple), under concatenated indices. Last,
every path through two indices gives a composite. The numbering of new indices and of units
follows the order of this walk, which is the one that LLVM's tables show.
"""

from __future__ import annotations

from typing import Final, final

from targetsmith.support.errors import InputError, Place
from targetsmith.tablegen.record import Record
from targetsmith.tablegen.records import Records
from targetsmith.target.registers.modes import Modes
from targetsmith.target.registers.parts import (
    UNKNOWN,
    Register,
    SubRegisterIndex,
    Unit,
    index_number,
)

MAX_DEPTH: Final = 100
MAX_INDICES: Final = 4_000


@final
class Indices:
    """All sub-register indices: the declared ones by name, then the inferred ones."""

    def __init__(self, records: Records, modes: Modes) -> None:
        self.all: list[SubRegisterIndex] = []
        self._file = Place(records.path)
        self._modes = modes
        self._by_pieces: dict[tuple[SubRegisterIndex, ...], SubRegisterIndex] = {}
        self._declared = {each: self._declare(each) for each in records.derived("SubRegIndex")}
        for record in self._declared:
            self._relate(record)

    def listed(self, record: Record, field: str) -> list[SubRegisterIndex]:
        return [self._declared[each] for each in record.get_records(field, "SubRegIndex")]

    def _add(self, name: str, namespace: str) -> SubRegisterIndex:
        if len(self.all) >= MAX_INDICES:
            raise InputError(
                f"there are more than {MAX_INDICES:,} sub-register indices", self._file
            )
        self.all.append(SubRegisterIndex(len(self.all) + 1, name, namespace, len(self._modes)))
        return self.all[-1]

    def _declare(self, record: Record) -> SubRegisterIndex:
        index = self._add(record.name, record.optional_str("Namespace") or "")
        index.record = record
        selector = record.optional_record("SubRegRanges")
        for mode in range(len(self._modes)):
            extent = record if selector is None else self._modes.choose(selector, mode) or record
            index.offsets[mode] = extent.get_int("Offset")
            index.sizes[mode] = extent.get_int("Size")
        return index

    def _relate(self, record: Record) -> None:
        index = self._declared[record]
        path = self.listed(record, "ComposedOf")
        if path and len(path) != 2:
            raise record.error(f"'{index.name}' must be composed of two indices", "ComposedOf")
        if path and path[0].compose(path[1], index) is not index:
            raise record.error(f"'{path[1]}' within '{path[0]}' has another name", "ComposedOf")
        index.pieces = self.listed(record, "CoveringSubRegIndices")
        if len(index.pieces) == 1:
            message = f"'{index.name}' must be covered by two indices or more"
            raise record.error(message, "CoveringSubRegIndices")

    def composite(self, outer: SubRegisterIndex, inner: SubRegisterIndex) -> SubRegisterIndex:
        if inner not in outer.composites:
            outer.compose(inner, self._add(f"{outer.name}_then_{inner.name}", outer.namespace))
        return outer.composites[inner]

    def flatten_concatenations(self) -> None:
        for index in self.all:
            if index.pieces:
                self._by_pieces.setdefault(tuple(self._smallest_pieces(index, 0)), index)

    def _smallest_pieces(self, index: SubRegisterIndex, depth: int) -> list[SubRegisterIndex]:
        if depth > MAX_DEPTH and index.record is not None:
            raise index.record.error(f"'{index.name}' is among its own pieces")
        index.pieces = [
            smallest
            for piece in index.pieces
            for smallest in self._smallest_pieces(piece, depth + 1)
        ]
        return index.pieces or [index]

    def concatenation(self, pieces: list[SubRegisterIndex]) -> SubRegisterIndex:
        key = tuple(pieces)
        if key not in self._by_pieces:
            name = "_".join([piece.name for piece in pieces])
            index = self._by_pieces[key] = self._add(name, pieces[0].namespace)
            index.pieces = pieces
            for mode in range(len(self._modes)):
                _span(index, mode)
        return self._by_pieces[key]


def _span(index: SubRegisterIndex, mode: int) -> None:
    """Give a concatenation its size, and its offset if the pieces adjoin."""
    sizes = [piece.sizes[mode] for piece in index.pieces]
    offsets = [piece.offsets[mode] for piece in index.pieces]
    index.sizes[mode] = UNKNOWN if UNKNOWN in sizes else sum(sizes)
    adjoin = all(offsets[at] + sizes[at] == offsets[at + 1] for at in range(len(sizes) - 1))
    index.offsets[mode] = offsets[0] if adjoin and UNKNOWN not in sizes[:-1] else UNKNOWN


def _sort_parts(register: Register) -> None:
    parts = register.parts
    register.parts = {index: parts[index] for index in sorted(parts, key=index_number)}


@final
class Structure:
    def __init__(self, registers: dict[Record, Register], indices: Indices) -> None:
        self.units: list[Unit] = []
        self.uncovering: set[SubRegisterIndex] = set()
        """Indices of a register that is more than its parts."""
        self.ambiguities: list[str] = []
        self._indices = indices
        self._aliases: dict[Register, list[Register]] = {each: [] for each in registers.values()}
        self._leads: dict[Register, list[Register]] = {each: [] for each in registers.values()}
        """The covered registers of several parts that start with this one."""
        self._heights: dict[Register, int] = {}
        """Of the registers whose turn has come: how deep their parts go."""
        self._shapes: dict[tuple[int, ...], int] = {}
        self._shape_of: dict[Register, int] = {}
        for register in registers.values():
            self._link(register, registers)
        for register in registers.values():
            self._build(register, 0)
        indices.flatten_concatenations()
        for register in registers.values():
            if register.is_covered:
                self._add_spanning_parts(register)
        for register in registers.values():
            self._note_in_parts(register)
        self.naming_composites = {index: index.composites.copy() for index in indices.all}
        """The composites that were declared, or that naming the parts took."""
        self._complete_composites(list(registers.values()))

    def _link(self, register: Register, registers: dict[Record, Register]) -> None:
        record = register.record
        indices = self._indices.listed(record, "SubRegIndices")
        parts = [registers[part] for part in record.get_records("SubRegs", "Register")]
        if len(indices) != len(parts):
            message = f"'{register}' has {len(parts)} SubRegs, and {len(indices)} SubRegIndices"
            raise record.error(message, "SubRegIndices")
        register.direct_parts = list(zip(indices, parts, strict=True))
        if register.is_covered and len(parts) > 1:
            self._leads[parts[0]].append(register)
        for alias in record.get_records("Aliases", "Register"):
            self._aliases[register].append(registers[alias])
            self._aliases[registers[alias]].append(register)

    def _build(self, register: Register, depth: int) -> None:
        if depth + self._heights.get(register, 0) > MAX_DEPTH:
            raise register.record.error(f"sub-registers nest more than {MAX_DEPTH} deep")
        if register in self._heights:
            return
        self._heights[register] = 0
        for index, part in register.direct_parts:
            if index in register.parts:
                raise register.record.error(f"'{register}' has the index '{index}' twice")
            index.is_artificial = index.is_artificial and part.is_artificial
            register.parts[index] = part
            register.index_of.setdefault(part, index)
        unnamed: set[Register] = set()
        for _, part in register.direct_parts:
            self._build(part, depth + 1)
            self._heights[register] = max(self._heights[register], self._heights[part] + 1)
            for index, inner in list(part.parts.items()):
                if index in register.parts:
                    unnamed.add(inner)
                else:
                    register.parts[index] = inner
        if unnamed:
            self._name_parts(register, unnamed)
        _sort_parts(register)
        self._check_names(register)
        self._note_concatenations(register)
        self._give_units(register)

    def _name_parts(self, register: Register, unnamed: set[Register]) -> None:
        parts = register.parts
        routes = [index for index, _ in register.direct_parts]
        for route in routes:
            for index, inner in list(parts[route].parts.items()):
                composite = route.composites.get(index)
                if composite is not None and composite not in parts and inner in unnamed:
                    unnamed.remove(inner)
                    parts[composite] = inner
                    routes.append(composite)
        for route in reversed(routes):
            for index, inner in list(parts[route].parts.items()):
                if inner in unnamed:
                    unnamed.remove(inner)
                    parts[self._indices.composite(route, index)] = inner

    def _check_names(self, register: Register) -> None:
        for index, part in register.parts.items():
            if part is register:
                raise register.record.error(f"'{register}' is a sub-register of itself", "SubRegs")
            first = register.index_of.setdefault(part, index)
            if first is not index:
                message = f"within '{register}', '{part}' is both '{first}' and '{index}'"
                raise register.record.error(message, "SubRegs")
        if not register.is_covered:
            self.uncovering.update(register.parts)

    def _note_concatenations(self, register: Register) -> None:
        """The index of a covered part is the concatenation of the indices of that part's parts."""
        for index, part in register.direct_parts:
            inner = part.direct_parts
            if part.is_covered and len(inner) > 1 and not part.is_artificial and not index.pieces:
                if not any(inner_index.is_artificial for inner_index, _ in inner):
                    index.pieces = [self._index_within(register, piece) for _, piece in inner]

    def _index_within(self, register: Register, part: Register) -> SubRegisterIndex:
        if part not in register.index_of:
            raise register.record.error(f"'{part}' has no index within '{register}'", "SubRegs")
        return register.index_of[part]

    def _give_units(self, register: Register) -> None:
        for _, part in register.direct_parts:
            register.units += part.units
        if not register.direct_parts:
            self._new_unit([register])
        for alias in self._aliases[register]:
            if alias not in self._heights:
                self._new_unit([register, alias])
        register.units = sorted(set(register.units))

    def _new_unit(self, roots: list[Register]) -> None:
        for root in roots:
            root.units.append(len(self.units))
        self.units.append(Unit(roots))

    def _add_spanning_parts(self, register: Register) -> None:
        known = list(register.parts.values())
        count = len(known)
        for part in known:
            for candidate in self._leads[part]:
                if candidate is not register and candidate not in register.index_of:
                    index = self._spanning_index(register, candidate)
                    if index is not None and index not in register.parts:
                        register.parts[index] = candidate
                        register.index_of[candidate] = index
                        known.append(candidate)
        _sort_parts(register)
        for added in known[count:]:
            outer = register.index_of[added]
            for index, inner in added.parts.items():
                if index not in outer.composites:
                    outer.compose(index, self._index_within(register, inner))

    def _spanning_index(self, register: Register, candidate: Register) -> SubRegisterIndex | None:
        index_of = register.index_of
        if candidate.direct_parts[-1][1] not in index_of:
            return None
        pieces: list[SubRegisterIndex] = []
        for _, part in candidate.direct_parts:
            index = index_of.get(part)
            if index is None:
                return None
            pieces += index.pieces or [index]
        return self._indices.concatenation(pieces)

    def _note_in_parts(self, register: Register) -> None:
        """List a register as a super-register, after its parts; and find its shape."""
        if register in self._shape_of:
            return
        self._shape_of[register] = -1
        for part in register.parts.values():
            self._note_in_parts(part)
        shape: list[int] = []
        for index, part in register.parts.items():
            shape.append(index.number)
            shape.append(self._shape_of[part])
            part.super_registers.append(register)
            if not (register.is_artificial or part.is_artificial):
                index.is_artificial = False
        self._shape_of[register] = self._shapes.setdefault(tuple(shape), len(self._shapes))

    def _complete_composites(self, registers: list[Register]) -> None:
        """One register of each shape shows all that the others would."""
        seen: set[int] = set()
        for register in registers:
            if self._shape_of[register] not in seen:
                seen.add(self._shape_of[register])
                for outer, part in register.parts.items():
                    for inner, piece in part.parts.items():
                        self._compose(outer, inner, self._index_within(register, piece))

    def _compose(
        self, outer: SubRegisterIndex, inner: SubRegisterIndex, result: SubRegisterIndex
    ) -> None:
        first = outer.compose(inner, result)
        if first is not result and inner not in self.naming_composites[outer]:
            self.ambiguities.append(f"'{inner}' within '{outer}' is both '{first}' and '{result}'")
