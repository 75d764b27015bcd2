"""Seeded TableGen programs that are well typed, and lean on the order of evaluation."""

import random

TYPES = ["int", "int", "bit", "string", "bits<4>", "list<int>", "list<string>", "dag", "Base"]

PRELUDE = """
class Base<int w = 1> { int W = w; string Tag = "t" # w; bits<4> Low = !and(w, 15); }
class Twice<int n, string s = "d" # n> : Base<!mul(n, 2)> { string S = s; }
class Mixin { int Extra = 7; }
def op : Base<0>;
def one : Base;
def two : Twice<1>, Mixin;
"""

# Each `@type@` is a hole for an expression, and `X` and `Y` are fresh variables.
FORMS = {
    "int": """!add(@int@, @int@) | !add(@int@, @bit@, @bits<4>@) | !sub(@int@, @int@)
        | !mul(@int@, @int@) | !div(@int@, !or(@int@, 1)) | !and(@int@, @int@) | !or(@int@, @int@)
        | !xor(@int@, @int@) | !shl(@int@, !and(@int@, 63)) | !sra(@int@, 2) | !srl(@int@, 3)
        | !size(@list<int>@) | !size(@string@) | !size(@dag@) | !not(@int@) | !empty(@list<string>@)
        | !find(@string@, @string@) | !logtwo(!or(!and(@int@, 255), 1)) | !cast<int>(@bits<4>@)
        | @Base@.W | !isa<Twice>(@Base@) | !exists<Base>(@string@) | !initialized(@int@)
        | !head(!listconcat(@list<int>@, [1])) | !cast<int>(!listconcat(@list<int>@, [5, 6])[1])
        | !foldl(0, @list<int>@, X, Y, !add(X, Y, @int@)) | !getdagarg<int>((op @int@:$a), "a")""",
    "bit": """!eq(@int@, @int@) | !ne(@string@, @string@) | !lt(@int@, @bits<4>@) | !eq(@Base@, one)
        | !ge(@string@, @string@) | !le(@int@, @int@) | !gt(@bit@, @int@) | !cast<bit>(!not(@bit@))
        | !match(@string@, "^[a-d]+[0-9]*$") | !cast<bit>(!and(@bit@, @bit@))""",
    "string": """!strconcat(@string@, @string@, @string@) | @string@ # !cast<string>(@int@)
        | "p" # !add(@int@, 0) # q | !cast<string>(@Base@) | !toupper(@string@) | !tolower(@string@)
        | !subst("a", @string@, @string@) | !substr(!strconcat(@string@, "xy"), 1) | !repr(@dag@)
        | !substr(@string@, 0, 2) | !interleave(@list<int>@, @string@) | @Base@.Tag
        | !interleave(@list<string>@, ",") | Twice<@int@>.S | !repr(@list<int>@)
        | !getdagname((op @int@:$a), 0) | !foldl("", @list<string>@, X, Y, Y # X)""",
    "bits<4>": """{@bit@, @bit@, 0b01} | !cast<bits<4>>(!and(@int@, 15)) | @Base@.Low
        | @Base@.Low{0-3} | {@bit@, 0, 1, @bit@}""",
    "list<int>": """[@int@, @int@] | !listconcat(@list<int>@, @list<int>@) | @list<int>@ # [@int@]
        | !foreach(X, @list<int>@, !add(X, @int@)) | !filter(X, @list<int>@, !lt(X, @int@))
        | !range(!and(@int@, 3)) | !range(@list<string>@) | !range(5, 0, -2)
        | !listsplat(!add(@int@, 0), 2) | !listremove(@list<int>@, @list<int>@)
        | !tail(!listconcat([0], @list<int>@)) | !listflatten([@list<int>@, [3]])
        | !listconcat(@list<int>@, [5, 6])[1, 0...1] | !foreach(X, @list<int>@, Base<X>.W)""",
    "list<string>": """[@string@] | !foreach(X, @list<int>@, "e" # X)
        | !listconcat(@list<string>@, [@string@], @list<string>@)
        | !foreach(X, !instances<Mixin>("^t"), X.Extra # "")""",
    "dag": """(op @int@:$a, $b, @string@) | (op:$n @dag@, @Base@:$r) | !con((op:$m 1), (op @dag@))
        | !dag(op, [@int@, 2], ["u", ?]) | !setdagop(@dag@, @Base@) | !foreach(X, @dag@, X)
        | !foreach(X, (op:$t one, (one two)), !subst(one, two, X)) | (op 0, @list<int>@, @bits<4>@)
        | !setdagarg((op:$k 1:$a), 0, @int@) | !setdagname((op:$k 1), 0, @string@)""",
    "Base": """Base<@int@> | Base<w = @int@> | Twice<@int@> | Twice<@int@, s = @string@> | Base<>
        | !cast<Base>(!if(@bit@, "one", "two")) | !getdagop<Base>(@dag@)""",
}
CONSTANTS = {
    "int": ["0", "1", "2", "7", "-3", "0x1f", "4611686018427387904"],
    "bit": ["!eq(1, 1)", "!eq(0, 1)"],
    "string": ['""', '"a"', '"one"', '"ab" "c"', "[{code}]", r'"t\tq\""'],
    "bits<4>": ["0b0000", "0b1010", "{1, 1, 0, 0}"],
    "list<int>": ["[]<int>", "[1]", "[2, 0, 1]"],
    "list<string>": ["[]<string>", '["a", "b"]'],
    "dag": ["(op)", "(op 1, one:$x)"],
    "Base": ["op", "one", "two"],
}


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.count = 0
        self.classes = []
        self.multiclasses = []

    def fresh(self, prefix):
        self.count += 1
        return f"{prefix}{self.count}"

    def value(self, type, scope, depth=2):
        choose = self.random.choice
        variables = [name for name, own in scope if own == type]
        roll = self.random.random()
        if depth == 0 or roll < 0.25:
            return choose(variables if variables and roll < 0.85 else CONSTANTS[type])
        forms = [form.strip() for form in FORMS[type].split("|")]
        choices = [f"!if(@bit@, @{type}@, @{type}@)", f"!cond(@bit@: @{type}@, true: @{type}@)"]
        form = choose(forms + choices)
        parts = form.replace("X", self.fresh("x")).replace("Y", self.fresh("y")).split("@")
        parts[1::2] = [self.value(hole, scope, depth - 1) for hole in parts[1::2]]
        return "".join(parts)

    def parameters(self, scope):
        """The text, and each parameter's name, type, and whether it has a default."""
        texts, parameters = [], []
        for position in range(self.random.randrange(4)):
            name, type = self.fresh("p"), self.random.choice(TYPES)
            default = f" = {self.value(type, scope, 1)}" if position == 2 else ""
            texts.append(f"{type} {name}{default}")
            parameters.append((name, type, bool(default)))
            scope.append((name, type))
        return f"<{', '.join(texts)}>" if texts else "", parameters

    def reference(self, templates, scope):
        name, parameters, fields = self.random.choice(templates)
        arguments, is_named = [], False
        for parameter, type, has_default in parameters:
            is_named = is_named or self.random.random() < 0.15
            if not has_default or self.random.random() < 0.5:
                arguments.append(f"{parameter} = " * is_named + self.value(type, scope))
        return f"{name}<{', '.join(arguments)}>", fields

    def body(self, scope):
        """Parents and fields. A `let` sees no fields, so that none comes to depend on itself."""
        parent, fields = self.reference(self.classes, scope) if self.classes else ("Mixin", [])
        fields, lines = list(fields), []
        for _ in range(self.random.randrange(4)):
            name, type = self.fresh("f"), self.random.choice(TYPES)
            roll = self.random.random()
            if roll < 0.25 and fields:
                name, type = self.random.choice(fields)
                if type == "bits<4>" and roll < 0.15:
                    name, type = name + "{2}", "bit"
                lines.append(f"let {name} = {self.value(type, scope)};")
            elif roll < 0.35:
                lines.append(f"defvar {name} = {self.value(type, scope)};")
                scope = [*scope, (name, type)]
            else:
                lines.append(f"{type} {name} = {self.value(type, scope + fields)};")
                fields.append((name, type))
        return f" : {parent} {{\n" + "".join(f"  {line}\n" for line in lines) + "}\n", fields

    def statement(self, scope, suffix, depth):
        """`suffix` keeps the names that a loop makes apart."""
        roll = self.random.random()
        name = f'"{self.fresh("d")}"{suffix}'
        if depth and roll < 0.2:
            index = self.fresh("i")
            source = self.random.choice(
                ["0...1", "{2, 5}", f"!range({self.value('list<int>', scope)})"]
            )
            inner = self.block([*scope, (index, "int")], f'{suffix} # "_" # {index}', depth - 1)
            return f"foreach {index} = {source} in {inner}"
        if depth and roll < 0.35:
            then, otherwise = (self.block(scope, suffix, depth - 1) for _ in range(2))
            return f"if {self.value('bit', scope)} then {then} else {otherwise}"
        if roll < 0.6 and self.multiclasses:
            return f"defm {name} : {self.reference(self.multiclasses, scope)[0]};\n"
        if roll < 0.65:
            return f"let Extra = {self.value('int', scope)} in def {name} : Mixin;\n"
        return f"def {name if roll < 0.85 else ''}{self.body(scope)[0]}"

    def block(self, scope, suffix, depth):
        count = self.random.randint(1, 2)
        return "{\n" + "".join(self.statement(scope, suffix, depth) for _ in range(count)) + "}\n"

    def declaration(self, globals):
        roll = self.random.random()
        scope = list(globals)
        if roll < 0.3:
            name = self.fresh("C")
            heading, parameters = self.parameters(scope)
            body, fields = self.body([*scope, ("NAME", "string")] if roll < 0.03 else scope)
            self.classes.append((name, parameters, fields))
            return f"class {name}{heading}{body}"
        if roll < 0.45:
            name = self.fresh("M")
            heading, parameters = self.parameters(scope)
            if self.multiclasses and roll < 0.35:
                heading += " : " + self.reference(self.multiclasses, scope)[0]
            text = f"multiclass {name}{heading} {self.block(scope, '', 2)}"
            self.multiclasses.append((name, parameters, []))
            return text
        if roll < 0.55:
            name, type = self.fresh("g"), self.random.choice(TYPES)
            globals.append((name, type))
            return f"defvar {name} = {self.value(type, scope)};\n"
        return self.statement(scope, "", 2)


def program(seed, declarations=10):
    generator = Generator(seed)
    globals = []
    return PRELUDE + "".join(generator.declaration(globals) for _ in range(declarations))
