"""The ways in which instructions are written: AsmStrings, aliases and assembler expansions."""

import re
from typing import final

from targetsmith.tablegen import Dag, Record
from targetsmith.target.assembly import MNEMONIC, Case, Form, Piece
from targetsmith.target.model import (
    FROM_NUMBER,
    FROM_REGISTER,
    FROM_VARIABLE,
    NONE,
    Argument,
    Instruction,
    Step,
)
from targetsmith.target.reader.asm_strings import choose_variant, split_runs
from targetsmith.target.reader.assembly.templates import read_operand_names, read_template
from targetsmith.target.reader.description import Description, OperandGroup
from targetsmith.target.snippets import Snippet


@final
class Forms:
    def __init__(self, description: Description) -> None:
        self.description = description
        self.variant = _writer_variant(description)
        self.numbers = read_operand_names(description, to_print=False)
        self.printed_numbers = read_operand_names(description, to_print=True)
        self.owners: list[tuple[Form, Record]] = []
        self.printed: dict[int, tuple[Form, ...]] = {}
        for instruction in description.instructions:
            if instruction.has_syntax and not _is_unread(description, instruction):
                self.printed[instruction.number] = (self._own_form(instruction),)
        aliases = [
            (record.get_int("EmitPriority"), self._alias(record))
            for record in description.records.derived_in_order("InstAlias")
            if not names_unread(description, [record.get_dag("ResultInst")])
        ]
        aliases.sort(key=lambda alias: -alias[0])
        for priority, form in reversed(aliases):
            if priority > 0 and not form.unavailable and form.instruction in self.printed:
                self.printed[form.instruction] = (form, *self.printed[form.instruction])

    def mnemonics(self) -> dict[str, tuple[Form, ...]]:
        table: dict[str, list[Form]] = {}
        for form, _ in self.owners:
            table.setdefault(_mnemonic(form), []).append(form)
        for record in self.description.active("MnemonicAlias"):
            old, new = record.get_str("ToMnemonic").lower(), record.get_str("FromMnemonic").lower()
            if not old or old not in table:
                raise record.error(f"no instruction has the mnemonic '{old}'")
            for form in table[old].copy():
                first = form.pieces[0]._replace(text=new + form.pieces[0].text[len(old) :])
                table.setdefault(new, []).append(form._replace(pieces=(first, *form.pieces[1:])))
        return {name: tuple(sorted(forms, key=self._preference)) for name, forms in table.items()}

    def _preference(self, form: Form) -> tuple[bool, int, int, bool, bool, int]:
        """An expression can look like most things, so forms that spell out more come first."""
        instruction = self.description.instructions[form.instruction]
        record = self.description.instruction_records[form.instruction]
        operands = [instruction.operands[p.operand] for p in form.pieces if p.operand != NONE]
        return (
            bool(form.unavailable),
            -len("".join("".join([piece.text for piece in form.pieces]).split())),
            len([operand for operand in operands if operand.register_class == NONE]),
            instruction.is_pseudo,
            bool(record.optional_bool("isCodeGenOnly")),
            instruction.size,
        )

    def _text(self, record: Record) -> str:
        text = choose_variant(record, self.variant).strip()
        if not text or any("\n" in run.text for run in split_runs(text)):
            raise record.error("an AsmString must be one line of text", "AsmString")
        return text

    def _own_form(self, instruction: Instruction) -> Form:
        description = self.description
        record = description.instruction_records[instruction.number]
        groups: dict[str, OperandGroup] = {}
        for group in description.operand_groups[instruction.number]:
            for index, part in enumerate(group.parts, group.first):
                name = instruction.operands[index].name
                groups[name] = OperandGroup(name, part, index, (part,))
            groups[group.name] = group
        pieces, printed = read_template(self._text(record), record, instruction, groups)
        pieces = _with_numbers(pieces, instruction, self.numbers)
        printed = _with_numbers(printed, instruction, self.printed_numbers)
        implied = self._unwritten(instruction, {piece.operand for piece in pieces})
        form = _form(instruction, pieces, printed, implied, instruction.unavailable)
        self.owners.append((form, record))
        return form

    def _unwritten(self, instruction: Instruction, written: set[int]) -> dict[int, Argument]:
        defaults = self.description.default_arguments(instruction.number)
        twins: dict[int, int] = {}
        for index, operand in enumerate(instruction.operands):
            if operand.tied_to != NONE:
                twins[index] = operand.tied_to
                if index in written:
                    twins[operand.tied_to] = index
        implied: dict[int, Argument] = {}
        for index, operand in enumerate(instruction.operands):
            if index in written:
                continue
            if index in twins:
                implied[index] = Argument(FROM_VARIABLE, twins[index])
            elif index in defaults:
                implied[index] = defaults[index]
            elif operand.immediate is None:
                members = self.description.classes[operand.register_class].members
                implied[index] = Argument(FROM_REGISTER, members[0] if members else 0)
            else:
                value = min(max(0, operand.immediate.minimum), operand.immediate.maximum)
                implied[index] = Argument(FROM_NUMBER, value)
        return implied

    def _alias(self, record: Record) -> Form:
        description, dag = self.description, record.get_dag("ResultInst")
        kinds = named_operands(dag)
        variables: dict[str, list[int]] = {}
        count = 0
        for name, kind in kinds.items():
            variables[name] = list(range(count, count + len(_parts(kind))))
            count += len(variables[name])
        step = description.step(dag, record, variables)
        instruction = description.instructions[step.instruction]
        homes, implied = find_homes(step, record)
        parts = [p for group in description.operand_groups[step.instruction] for p in group.parts]
        groups: dict[str, OperandGroup] = {}
        for name, kind in kinds.items():
            first = homes[variables[name][0]]
            own = tuple([part or parts[first] for part in _parts(kind)])
            groups[name] = OperandGroup(name, kind or parts[first], first, own)
        text = re.sub(r"\s+", "\t", self._text(record), count=1)
        pieces, printed = read_template(text, record, instruction, groups)
        pieces = _with_numbers(pieces, instruction, self.numbers)
        printed = _with_numbers(printed, instruction, self.printed_numbers)
        for group in groups.values():
            if group.first not in [piece.operand for piece in pieces]:
                raise record.error(f"the alias does not write ${group.name}", "AsmString")
            if len(group.parts) == 1 and group.record is not parts[group.first]:
                pieces = [self._narrowed(p, instruction, group, record) for p in pieces]
        unavailable = instruction.unavailable or description.lacks(record)
        form = _form(instruction, pieces, printed, implied, unavailable)
        self.owners.append((form, record))
        return form

    def _narrowed(
        self, piece: Piece, instruction: Instruction, group: OperandGroup, alias: Record
    ) -> Piece:
        """With what an alias's own type for the operand asks of it."""
        if piece.operand != group.first:
            return piece
        operand, kind = instruction.operands[group.first], group.record
        is_register = kind.is_a("RegisterClass") or kind.is_a("RegisterOperand")
        if is_register != (operand.register_class != NONE):
            raise alias.error(f"${operand.name} of '{instruction.name}' cannot be a '{kind.name}'")
        if is_register:
            return piece._replace(register_class=self.description.class_number(kind))
        return piece._replace(tests=self.description.tests(kind, operand.type))


def _is_unread(description: Description, instruction: Instruction) -> bool:
    """Whether the loader gave up on its operands, so that nothing about them can be read."""
    record = description.instruction_records[instruction.number]
    lists = [record.optional_dag(field) for field in ("OutOperandList", "InOperandList")]
    declares_some = any(each is not None and each.names for each in lists)
    return bool(instruction.unavailable) and declares_some and not instruction.operands


def names_unread(description: Description, dags: list[Dag]) -> bool:
    heads = [dag.operator for dag in dags]
    return any(
        _is_unread(description, description.instructions[description.instruction_number(head)])
        for head in heads
        if isinstance(head, Record) and head.is_a("Instruction")
    )


def _writer_variant(description: Description) -> int:
    for target in description.records.derived_in_order("Target"):
        for writer in target.get_records("AssemblyWriters"):
            return max(0, writer.get_int("Variant"))
    return 0


def _with_numbers(
    pieces: list[Piece], instruction: Instruction, tables: dict[str, dict[str, int]]
) -> list[Piece]:
    kinds = ["" if p.operand == NONE else instruction.operands[p.operand].kind for p in pieces]
    return [
        piece._replace(numbers=tables[kind]) if kind in tables else piece
        for piece, kind in zip(pieces, kinds, strict=True)
    ]


def _form(
    instruction: Instruction,
    pieces: list[Piece],
    printed: list[Piece],
    implied: dict[int, Argument],
    unavailable: str,
) -> Form:
    read = tuple(pieces)
    differs = any(piece.hook for piece in printed) or any(piece.numbers for piece in pieces)
    shown = tuple(printed) if differs else read
    return Form(instruction.number, read, shown, tuple(implied.items()), unavailable)


def _mnemonic(form: Form) -> str:
    first = form.pieces[0] if form.pieces else Piece("")
    word = re.match(MNEMONIC, first.text)
    runs_into_operand = word is None or (word[0] == first.text and first.operand != NONE)
    return "" if word is None or runs_into_operand else word[0].lower()


def named_operands(dag: Dag) -> dict[str, Record | None]:
    """The variables of a dag, with the types that it gives them."""
    kinds: dict[str, Record | None] = {}
    pending = [dag]
    for each in pending:
        for value, name in zip(each.arguments, each.names, strict=True):
            if isinstance(value, Dag):
                pending.append(value)
            elif name is not None and value is None:
                kinds.setdefault(name, None)
            elif name is not None and isinstance(value, Record) and not value.is_a("Register"):
                kinds[name] = kinds.get(name) or value
    return kinds


def _parts(kind: Record | None) -> list[Record | None]:
    info = None if kind is None else kind.optional_dag("MIOperandInfo")
    parts: list[Record | None] = []
    if info is not None:
        parts += [part for part in info.arguments if isinstance(part, Record)]
    return parts or [kind]


def find_homes(step: Step, owner: Record) -> tuple[dict[int, int], dict[int, Argument]]:
    """The first operand that takes each variable, and what the other operands take."""
    homes: dict[int, int] = {}
    implied: dict[int, Argument] = {}
    for index, argument in enumerate(step.arguments):
        if argument.transforms:
            raise owner.error("this cannot transform an operand; an AssemblerExpansion can")
        if argument.source != FROM_VARIABLE:
            implied[index] = argument
        elif argument.value in homes:
            implied[index] = Argument(FROM_VARIABLE, homes[argument.value])
        else:
            homes[argument.value] = index
    return homes, implied


def read_cases(description: Description) -> dict[int, tuple[Case, ...]]:
    cases: dict[int, tuple[Case, ...]] = {}
    for record in description.active("AssemblerExpansion"):
        match = record.get_dag("Match")
        if names_unread(description, [match, *record.get_dags("ResultInsts")]):
            continue
        head = match.operator
        if not isinstance(head, Record) or head not in description.numbers:
            raise record.error(f"'{match.head.text()}' is not an instruction of this CPU")
        pseudo = description.instructions[description.instruction_number(head)]
        groups = description.operand_groups[pseudo.number]
        if not pseudo.is_pseudo or len(groups) != len(match.names):
            raise record.error(f"'{head.name}' is no pseudo with {len(match.names)} operands")
        variables = {"start": [len(pseudo.operands)]}
        tests: list[tuple[int, Snippet]] = []
        for group, kind, name in zip(groups, match.arguments, match.names, strict=True):
            operand = pseudo.operands[group.first]
            if name is None:
                raise record.error(f"the operand ${group.name} needs a name here")
            variables[name] = list(range(group.first, group.first + len(group.parts)))
            if isinstance(kind, Record) and operand.immediate is not None:
                tests += [(group.first, test) for test in description.tests(kind, operand.type)]
        steps = [description.step(dag, record, variables) for dag in record.get_dags("ResultInsts")]
        for step in steps:
            check_kinds(description, pseudo, step, record)
        if not any(description.instructions[step.instruction].unavailable for step in steps):
            start = Argument(FROM_VARIABLE, len(pseudo.operands))
            has_label = any(a[:2] == start[:2] for step in steps for a in step.arguments)
            case = Case(
                tuple(tests),
                tuple(steps),
                (record.get_str("LabelName") or "start") if has_label else "",
                record.get_bool("IsForPIC"),
                record.get_bool("IsAlternative"),
            )
            cases[pseudo.number] = (*cases.get(pseudo.number, ()), case)
    return cases


def check_kinds(description: Description, pseudo: Instruction, step: Step, owner: Record) -> None:
    is_register = [operand.register_class != NONE for operand in pseudo.operands] + [False]
    instruction = description.instructions[step.instruction]
    for operand, argument in zip(instruction.operands, step.arguments, strict=True):
        wants_register = operand.register_class != NONE
        if argument.source == FROM_VARIABLE and is_register[argument.value] != wants_register:
            wanted = "a register" if wants_register else "a number"
            raise owner.error(f"${operand.name} of '{instruction.name}' takes {wanted}")
