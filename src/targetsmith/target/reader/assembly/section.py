"""Read the section of the model that assembler, printer, decoder and linker work from."""

from targetsmith.target.assembly import Assembly
from targetsmith.target.reader.assembly.compression import read_sizing
from targetsmith.target.reader.assembly.encodings import (
    read_decode_tables,
    read_nops,
    read_sums,
    read_word_order,
)
from targetsmith.target.reader.assembly.forms import Forms, read_cases
from targetsmith.target.reader.assembly.objects import (
    read_attributes,
    read_mapping_symbols,
    read_object_format,
)
from targetsmith.target.reader.assembly.relocations import Relocations
from targetsmith.target.reader.assembly.syntax import read_directives, read_syntax
from targetsmith.target.reader.description import Description


def read_assembly(description: Description) -> Assembly:
    forms = Forms(description)
    relocations = Relocations(description)
    return Assembly(
        syntax=read_syntax(description, forms.owners),
        directives=read_directives(description),
        printed_forms=forms.printed,
        mnemonics=forms.mnemonics(),
        cases=read_cases(description),
        word_order=read_word_order(description),
        decode_tables=read_decode_tables(description),
        sums=read_sums(description),
        object_format=read_object_format(description, list(relocations.by_shape)),
        relocations=relocations.types,
        operand_relocations=relocations.of_operands,
        data_relocations=relocations.of_data,
        differences=relocations.differences(),
        spans=relocations.spans,
        sizing=read_sizing(description),
        nops=read_nops(description),
        relaxation=relocations.relaxation,
        attributes=read_attributes(description),
        mapping_symbols=read_mapping_symbols(description),
    )
