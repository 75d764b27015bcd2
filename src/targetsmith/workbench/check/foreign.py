"""Which of our readers' complaints also hold for a target of LLVM's.

There, C++ may encode an operand, decode an instruction or expand it. A record or an operand that
only the code generator sees is never encoded at all.
"""

import re

from targetsmith.target.reader.description import Forgiven
from targetsmith.workbench.check.subject import Subject, is_twin


def is_true_in_llvm(subject: Subject, mistake: Forgiven) -> bool:
    rule, record, error = mistake
    if not record.is_a("Instruction") or is_twin(record):
        return False
    if rule not in ("operand-without-bits", "register-field"):
        return rule in ("size", "field-without-operand")
    description = subject.description
    for group in description.operand_groups[description.numbers[record]]:
        if f"${group.name} " in error.message:
            is_written = re.search(rf"\$\{{?{re.escape(group.name)}\b", record.get_str("AsmString"))
            if rule == "register-field":
                return not group.record.optional_str("EncoderMethod")
            return bool(is_written) and not record.get_str("DecoderMethod")
    return False
