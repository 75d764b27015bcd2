"""What LLVM demands of the processor models before it writes the instruction tables."""

from targetsmith.export.llvm.instructions.scheduling import Schedule
from targetsmith.support.errors import Note
from targetsmith.tablegen.record import Record
from targetsmith.tablegen.records import Records


def check_schedule(schedule: Schedule) -> None:
    records = schedule.instructions.records
    models = _models(records)
    used = _used_accesses(schedule)
    _check_aliases(schedule, used)
    _check_itineraries(schedule, models)
    _check_resources(records, used)
    _check_predicates(records)
    for model, has_itineraries in models.items():
        if model.get_bool("CompleteModel"):
            _check_completeness(schedule, model, has_itineraries)


def _claim(claims: dict[str, Record], what: str, record: Record) -> None:
    """Let a record be the only one of which something can be said."""
    other = claims.setdefault(what, record)
    if other is not record:
        raise record.error(f"there are two {what}", notes=[Note("the other is here", other.place)])


def _of_model(record: Record) -> str:
    return f"in '{record.get_record('SchedModel').name}'"


def _models(records: Records) -> dict[Record, bool]:
    """Those that a processor uses, and whether each has itineraries."""
    models: dict[Record, bool] = {}
    claims: dict[str, Record] = {}
    for processor in records.derived("Processor"):
        _claim(claims, f"processors named '{processor.get_str('Name')}'", processor)
        model = processor.get_record("SchedModel")
        itineraries = [processor.get_record("ProcItin"), model.get_record("Itineraries")]
        models.setdefault(model, any(each.get_records("IID") for each in itineraries))
    return models


def _used_accesses(schedule: Schedule) -> set[Record]:
    """The writes and reads that an instruction can come to have."""
    records = schedule.instructions.records
    pending = [access for each in schedule.classes for access in each.accesses]
    for record in records.derived_in_order("InstRW") + records.derived_in_order("ItinRW"):
        pending += record.get_records("OperandReadWrites")
    pending += [alias.get_record("AliasRW") for alias in records.derived_in_order("SchedAlias")]
    used: set[Record] = set()
    while pending:
        access = pending.pop()
        if access not in used:
            used.add(access)
            if access.is_a("WriteSequence"):
                pending += access.get_records("Writes")
            elif access.is_a("SchedVariant"):
                for variant in access.get_records("Variants"):
                    pending += variant.get_records("Selected")
    return used


def _check_aliases(schedule: Schedule, used: set[Record]) -> None:
    listed = {access for each in schedule.classes for access in each.accesses}
    targets: set[Record] = set()
    varied: set[str] = set()
    for alias in schedule.instructions.records.derived("SchedAlias"):
        old, new = alias.get_record("MatchRW"), alias.get_record("AliasRW")
        if old.is_a("SchedWrite") != new.is_a("SchedWrite"):
            raise alias.error(f"of '{old.name}' and '{new.name}', only one is a write")
        targets.add(new)
        if old in targets and old in used:
            raise alias.error(f"'{old.name}' is an alias itself, and cannot have one")
        if old in listed and alias.is_set("SchedModel"):
            what = f"'{old.name}' {_of_model(alias)}"
            model = alias.get_record("SchedModel")
            varies = old.is_a("SchedVariant") and old.optional_record("SchedModel") in (None, model)
            if varies or what in varied:
                raise alias.error(f"{what} has variants already, and cannot have this alias")
            if new.is_a("SchedVariant") or new.is_a("WriteSequence"):
                varied.add(what)


def _check_itineraries(schedule: Schedule, models: dict[Record, bool]) -> None:
    used = {each.itinerary for each in schedule.classes}
    claims: dict[str, Record] = {}
    for record in schedule.instructions.records.derived("ItinRW"):
        model = record.get_record("SchedModel")
        if model not in models and model.name != "NoSchedModel":
            raise record.error(f"no processor has the model '{model.name}'", "SchedModel")
        for itinerary in record.get_records("MatchedItinClasses"):
            if itinerary in used:
                _claim(claims, f"ItinRWs for '{itinerary.name}' {_of_model(record)}", record)


def _check_resources(records: Records, used: set[Record]) -> None:
    claims: dict[str, Record] = {}
    for record in records.derived("WriteRes"):
        write = record.get_record("WriteType")
        _claim(claims, f"WriteRes for '{write.name}' {_of_model(record)}", record)
    for record in records.derived("ReadAdvance"):
        read = record.get_record("ReadType")
        _claim(claims, f"ReadAdvances for '{read.name}' {_of_model(record)}", record)
    for record in records.derived_in_order("SchedWriteRes"):
        record.get_record("SchedModel")
    for record in records.derived_in_order("ProcReadAdvance"):
        for write in record.get_records("ValidWrites") if record.is_set("SchedModel") else []:
            if write not in used:
                raise record.error(f"no instruction has the write '{write.name}'", "ValidWrites")
    for record in records.derived("RegisterFile"):
        if not record.get_int("NumPhysRegs"):
            raise record.error("a RegisterFile needs registers", "NumPhysRegs")
    for kind in ("RetireControlUnit", "LoadQueue", "StoreQueue"):
        for record in records.derived(kind):
            _claim(claims, f"{kind}s {_of_model(record)}", record)
    groups: dict[Record, list[Record]] = {}
    for group in records.derived("ProcResGroup"):
        if group.is_set("SchedModel"):
            groups.setdefault(group.get_record("SchedModel"), []).append(group)
    for own in groups.values():
        _check_groups(own)


def _check_groups(groups: list[Record]) -> None:
    members = [set(group.get_records("Resources")) for group in groups]
    for first, own in enumerate(members):
        for second in range(first + 1, len(groups)):
            both = own | members[second]
            if own & members[second] and not any(both <= each for each in members):
                raise groups[first].error(
                    f"'{groups[first].name}' overlaps '{groups[second].name}', "
                    "and no group holds both"
                )


def _check_predicates(records: Records) -> None:
    claims: dict[str, Record] = {}
    for record in records.derived("TIIPredicate"):
        _claim(claims, f"TIIPredicates named '{record.get_str('FunctionName')}'", record)
    for record in records.derived("STIPredicateDecl"):
        _claim(claims, f"STIPredicates named '{record.get_str('Name')}'", record)
    for record in records.derived("InstructionEquivalenceClass"):
        if not record.get_records("Opcodes"):
            raise record.error("an InstructionEquivalenceClass needs opcodes", "Opcodes")
    for record in records.derived("STIPredicate"):
        where = f"for '{record.get_record('Declaration').get_str('Name')}' {_of_model(record)}"
        for each in record.get_records("Classes"):
            for opcode in each.get_records("Opcodes"):
                _claim(claims, f"equivalence classes with '{opcode.name}' {where}", each)


def _check_completeness(schedule: Schedule, model: Record, has_itineraries: bool) -> None:
    unsupported = set(model.get_records("UnsupportedFeatures"))
    no_itinerary = schedule.classes[0].itinerary
    for record, own in schedule.class_of.items():
        if own.number == 0:
            is_known = record.is_set("SchedRW")
        else:
            is_known = (
                model in own.overrides
                or (bool(own.accesses) and own.accesses[0].is_a("SchedWrite"))
                or (has_itineraries and own.itinerary is not no_itinerary)
            )
        if is_known or record.get_bool("hasNoSchedulingInfo"):
            continue
        if unsupported.isdisjoint(record.get_records("Predicates")):
            advice = "give it a Sched<[...]> or hasNoSchedulingInfo, or the model CompleteModel = 0"
            message = f"'{model.name}' is a complete model, but says nothing of '{record.name}'"
            raise record.error(message, notes=[Note(advice, model.place)])
