import re

import pytest
from oracles import ZIG, call
from target.harness import describe, instruction, refusal

from targetsmith import InputError, load_target, tablegen
from targetsmith.target import selection
from targetsmith.target.model_cache import cached_target
from targetsmith.target.registry import load_for_module
from targetsmith.target.request import ModuleSettings
from targetsmith.target.snippets import evaluate

EXTENSION = """
def Mac : SubtargetFeature<"xmac", "HasMac", "true", "", [FeatureStdExtZmmul]>;
def : FeatureMacro<Mac, "__mac", 2>;
def : ArchShorthand<"all", [Mac, FeatureStdExtM]>;
def : ProcessorModel<"core", NoSchedModel, [Mac]>;
"""
RV32 = "riscv32-unknown-elf"


def extended(folder, text="", **options):
    return describe(folder, EXTENSION + text, "targetsmith/riscv32.td", **options)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "m zmmul"),
        ({"march": "rv32i"}, ""),
        ({"march": "RV32I2p1M2_xmac1p0"}, "m xmac zmmul"),
        ({"march": "rv32i_all"}, "m xmac zmmul"),
        ({"march": "core"}, "xmac zmmul"),
        ({"cpu": "core"}, "xmac zmmul"),
        ({"cpu": "core", "march": "rv32im"}, "m zmmul"),
        ({"features": ["?xmac", "?mystery", "?rv32i2p1_zfh1p0_zbb1p0"]}, "m xmac zbb zmmul"),
        ({"features": ["+xmac,-m"]}, "xmac zmmul"),
        ({"features": ["+xmac", "-zmmul"]}, ""),
    ],
)
def test_features(tmp_path, options, expected):
    assert extended(tmp_path, **options).features == {"32bit", "i", *expected.split()}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"features": ["+zmul"]}, "no feature 'zmul'.*\n.*did you mean 'zmmul'"),
        ({"features": ["-i"]}, "always needs 'i'"),
        ({"march": "rv32imq"}, "no feature 'q'"),
        ({"march": "rv32i_zbbx1p0"}, "no feature 'zbbx'"),
        ({"march": "rv32mac"}, "followed by 'i' or 'e' or 'g'"),
        ({"cpu": "sifive-u74"}, "is not for 'riscv32'"),
        ({"features": ["+64bit"]}, "cannot have the features '32bit' and '64bit'"),
        ({"march": "rv64im"}, "must start with 'rv32'"),
        ({"cpu": "other"}, "no processor 'other'"),
        ({"abi": "lp64"}, "'lp64' needs the feature '64bit'"),
    ],
)
def test_what_the_description_lacks_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        load_target("riscv32", **options)


@pytest.mark.parametrize(
    ("module", "features", "expected"),
    [
        (ModuleSettings(RV32, ("+32bit", "+mystery", "-i")), (), ""),
        (ModuleSettings(RV32, ("+zmmul", "-m")), ("xmac",), "xmac zmmul"),
        (ModuleSettings("xtensa", ("-m",)), (), "m zmmul"),
    ],
)
def test_a_modules_features(tmp_path, module, features, expected):
    request = extended(tmp_path).request._replace(module=module, features=features)
    assert cached_target(request).features == {"32bit", "i", *expected.split()}


def test_a_module_chooses_its_variant_and_its_abi():
    assert load_for_module(ModuleSettings("riscv64")).abi_name == "lp64"
    with pytest.raises(InputError, match="'ilp32q' is not described"):
        load_for_module(ModuleSettings(RV32, abi="ilp32q"))


@pytest.mark.parametrize("options", [{"triple": "riscv64-linux-gnu"}, {"march": "rv64im"}])
def test_a_variant_follows_from_the_triple_or_the_architecture(options):
    target = load_target(**options)
    assert (target.name, target.pointer_bits, target.abi_name) == ("riscv64", 64, "lp64")
    assert {(each.bits, each.types) for each in target.classes if each.name == "GPR"} == {
        (64, (64,))
    }
    assert not instruction(target, "LD").unavailable


def clang_arch(triple, flag):
    text = call(ZIG, "clang", f"--target={triple}", flag, "-S", "-xc", "-", "-o", "-", input="")
    return re.search(r'attribute\s+5, "(\w+)"', text)[1]


@pytest.mark.parametrize(
    "march", ["rv32gcv_zba_zbb_zbs_zicond", "rv64i2p1_zaamo_zalrsc_zca", "rv32ec", "rv32if_zca"]
)
def test_the_architecture_is_written_as_clang_writes_it(march):
    target = load_target(march=march)
    assert target.arch == clang_arch(target.name, f"-march={march}")
    assert target.with_features([target.arch]) is target


def test_processors_are_those_of_clang():
    target = load_target("riscv32")
    records = tablegen.load(target.place.path)
    for processor in records.derived_in_order("Processor"):
        features = [each.get_str("Name") for each in processor.get_records("Features")]
        name, bits = processor.get_str("Name"), features[0][:2]
        named = re.findall(r"([a-z]+)\d+p\d+", clang_arch(f"riscv{bits}", f"-mcpu={name}")[4:])
        implied = {"zmmul", "zaamo", "zalrsc", "zca", "zcf", "zcd", *"f" * ("d" in features)}
        assert set(named) - implied == set(features[1:]) - implied, name
    assert load_target(cpu="sifive-u74").name == "riscv64"


def test_other_features_leave_numbers_and_the_abi_alone():
    target = load_target(march="rv64gc")
    other = target.with_features(["-zca", "-f", "+zbb1p0"])
    assert target.features - other.features == {"c", "zca", "f", "d"}
    assert not instruction(other, "CLZ").unavailable and instruction(other, "FLD").unavailable
    assert (other.abi_name, other.registers) == (target.abi_name, target.registers)
    assert [each.name for each in other.instructions] == [each.name for each in target.instructions]
    assert other.with_features(["rv64gc"]) is target
    assert target.for_function(["+zcd", "+mystery", "-zbb"]) is target
    assert target.for_function(["-c"], "xtensa") is target
    with pytest.raises(InputError, match="here: the description has no feature 'mystery'"):
        target.for_option("here", ["+mystery"])


def test_absent_registers_are_in_no_class():
    target = load_target(march="rv32ec")
    names = {target.registers[n].name for each in target.classes for n in each.members}
    assert {name for name in names if re.fullmatch(r"X\d+", name)} == {f"X{n}" for n in range(16)}


def test_predicates_ask_for_fields_and_features(tmp_path):
    conditions = ["Subtarget->getLanes() >= 4", "Subtarget->hasFast() && Subtarget->isLittle()"]
    text = "".join(
        f'def P{n} : Predicate<"{condition}">; def I{n} : Op<(outs), (ins)>, Requires<[P{n}]>;'
        for n, condition in enumerate(conditions)
    )
    text += """def P : Predicate<"other()">, AssemblerPredicate<(all_of (not Faster))>;
               def I : Op<(outs), (ins)>, Requires<[P]>;"""
    assert [
        each.unavailable for each in describe(tmp_path, text, march="toyfaster").instructions
    ] == [
        "needs the feature 'lanes4'",
        "",
        "cannot be used with the feature 'faster'",
    ]


def test_the_front_end_is_told_of_features_macros_and_builtins(tmp_path):
    text = 'def : Builtin<"__shift", SLLI>; def : Builtin<"__divide", DIV>;'
    front_end = extended(tmp_path, text, march="rv32i_xmac").front_end
    assert " ".join(front_end.flags) == ("-mno-relax -mabi=ilp32 -march=rv32i_zmmul -D__mac=2")
    declarations = front_end.header.splitlines()[1:]
    assert declarations == ["__INT32_TYPE__ __shift(__targetsmith_word, __UINT32_TYPE__);"]


@pytest.mark.parametrize(
    "flag",
    ["-fplugin=a.so", "-Xclang", "@flags", "-include", "-MD", "-march=a/b", "-DA=b c", "a.c"],
)
def test_flags_that_could_name_a_file_are_refused(tmp_path, flag):
    text = f'def V : Variant<"v", "avr"> {{ let FrontEndFlags = ["{flag}"]; }}'
    assert "may not give" in refusal(tmp_path, text + "def : DefaultVariant<V>;", "front_end")


def test_a_name_stays_a_name(tmp_path):
    text = 'def I : Op<(outs), (ins)>; def : Builtin<"f(void); int g", I>;'
    assert "cannot be given to clang" in refusal(tmp_path, text, "front_end")


def test_conventions():
    target = load_target("riscv32")
    abi, names = target.abi, [each.spellings[0] for each in target.registers]
    assert [names[n] for n in (abi.stack_pointer, abi.return_address, *abi.reserved)] == [
        "sp",
        "ra",
        "gp",
    ]
    preserved = {name for n, name in enumerate(names) if abi.preserved >> n & 1}
    assert preserved == {"zero", "ra", *(f"s{n}" for n in range(12))}
    actions = abi.arguments.actions
    unnamed = next(
        each for each in actions if each.kind == selection.IF and each.actions[0].registers
    )
    registers = next(each for each in actions if each.kind == selection.ASSIGN_TO_REGISTER)
    bit = 1 << selection.ARGUMENT_FACTS.index("ArgFlags.isVarArg")
    assert [evaluate(unnamed.condition, facts) for facts in (bit, ~bit)] == [1, 0]
    assert unnamed.actions[0].kind == selection.ALIGN_REGISTERS
    assert [names[n] for n in registers.registers] == [f"a{n}" for n in range(8)]


def test_an_incomplete_description_is_useful_for_what_it_has(tmp_path):
    target = describe(tmp_path, "")
    assert (target.pointer_bits, len(target.registers), target.selection.patterns) == (16, 18, ())
    with pytest.raises(InputError, match="needs an ABI"):
        _ = target.abi


def test_an_action_in_cpp_is_refused(tmp_path):
    text = """def CC : CallingConv<[CCCustom<"mine">]>;
              def : ABI<"a"> {
                let StackPointer = R7; let StackAlignment = 2; let Arguments = CC; let Results = CC;
                let CalleeSaved = CalleeSavedRegs<(add R4)>;
              }"""
    assert "'mine' of a calling convention is not supported" in refusal(tmp_path, text, "abi")
