"""Whether a Predicate holds for a set of features, and if not, what it lacks."""

import re
from typing import Final, final

from targetsmith.tablegen import Dag, Data, Record, Records
from targetsmith.target.reader.cpp.compiler import Context, compile_condition
from targetsmith.target.reader.errors import Unsupported
from targetsmith.target.snippets import evaluate

MAX_NESTING: Final = 100
_VERB: Final = re.compile(r"^(has|is|get)")


@final
class Subtarget:
    """LLVM's name for a CPU with its features."""

    def __init__(self, records: Records, features: frozenset[Record], big_endian: bool) -> None:
        self._all = records.derived_in_order("SubtargetFeature")
        self._on = features
        self._big_endian = big_endian
        self._reasons: dict[Record, str] = {}
        self.answers = self._answers(features)
        self.unreadable: dict[Record, Unsupported] = {}
        """The predicates, of those asked about, that count as false for want of an answer."""

    def lacks(self, predicate: Record) -> str:
        """Why a predicate does not hold, as in "needs the feature 'x'"; empty if it does."""
        if predicate not in self._reasons:
            try:
                holds = self._holds(predicate, self._on, self.answers)
                reason = "" if holds else self._explain(predicate)
            except Unsupported as error:
                self.unreadable[predicate] = error
                reason = f"needs the predicate '{predicate.name}', which cannot be evaluated"
            self._reasons[predicate] = reason
        return self._reasons[predicate]

    def holding(self, predicates: list[Record], features: frozenset[Record]) -> set[Record]:
        """Those of the predicates that would hold with other features."""
        answers = self._answers(features)
        readable = [each for each in predicates if each not in self.unreadable]
        return {each for each in readable if self._holds(each, features, answers)}

    def _answers(self, features: frozenset[Record]) -> dict[str, int]:
        """What C++ may ask: a feature's field, with or without a verb, or else its name."""
        little = int(not self._big_endian)
        answers = {"islittle": little, "islittleendian": little, "isbigendian": 1 - little}
        fields: dict[str, int] = {}
        for feature in self._all:
            is_on = feature in features
            answers[feature.name] = answers["has" + feature.get_str("Name").lower()] = int(is_on)
            field, value = feature.get_str("FieldName").lower(), feature.get_str("Value")
            if value == "false":
                fields[field] = fields.get(field, 1) & int(not is_on)
            elif value == "true" or re.fullmatch(r"[0-9]{1,9}", value):
                number = 1 if value == "true" else int(value)
                fields[field] = max(fields.get(field, 0), number if is_on else 0)
        for field, number in fields.items():
            stem = _VERB.sub("", field)
            answers.update(dict.fromkeys(["has" + stem, "is" + stem, "get" + stem], number))
        return answers | fields

    def _holds(self, predicate: Record, on: frozenset[Record], answers: dict[str, int]) -> bool:
        text, dag = predicate.get_str("CondString"), predicate.optional_dag("AssemblerCondDag")
        if text.strip():
            try:
                condition = compile_condition(text, Context(answers, 0), predicate.place)
                return evaluate(condition, 0) != 0
            except Unsupported:
                if dag is None:
                    raise
        return dag is None or _dag_holds(dag, on, predicate, 0)

    def _explain(self, predicate: Record) -> str:
        """Name the features that would each change the answer."""
        text = f"{predicate.get_str('CondString')} {predicate.value('AssemblerCondDag')}".lower()
        wanted: list[str] = []
        unwanted: list[str] = []
        for feature in self._all:
            stem = _VERB.sub("", feature.get_str("FieldName").lower())
            if stem in text or feature.name.lower() in text:
                toggled = self._on ^ frozenset([feature])
                if self._holds(predicate, toggled, self._answers(toggled)):
                    names = unwanted if feature in self._on else wanted
                    names.append(f"'{feature.get_str('Name')}'")
        if wanted:
            return f"needs the feature {' or '.join(wanted)}"
        if unwanted:
            return f"cannot be used with the feature {' and '.join(unwanted)}"
        return f"needs the predicate '{predicate.name}'"


def _dag_holds(condition: Data, on: frozenset[Record], predicate: Record, depth: int) -> bool:
    if isinstance(condition, Record) and condition.is_a("SubtargetFeature"):
        return condition in on
    if isinstance(condition, Dag) and depth < MAX_NESTING:
        parts = [_dag_holds(part, on, predicate, depth + 1) for part in condition.arguments]
        operator = condition.head.text()
        if operator in ("all_of", "any_of"):
            return all(parts) if operator == "all_of" else any(parts)
        if operator == "not" and len(parts) == 1:
            return not parts[0]
    raise predicate.error(
        "an assembler predicate is made of features, all_of, any_of and not", "AssemblerCondDag"
    )
