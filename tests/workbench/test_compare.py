"""Sweeps: their figures, their failures, who does their jobs, and how they resume."""

import csv
import io
import json
import os
import shlex
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import pytest
from oracles import ROOT, missing

import targetsmith
from targetsmith import InputError, Program, Settings, Setup
from targetsmith.cli.main import main
from targetsmith.driver.commands import executable
from targetsmith.workbench.compare import as_csv, jobs

compare = partial(targetsmith.compare, candidates=0)

BASE = 'include "targetsmith/tiny16.td"\n'
MULTIPLIER = BASE + 'def MUL : Binary<24, "mul", mul>;\ndef SMIN : Binary<25, "smin", smin>;\n'
FILES = {
    "mul.td": MULTIPLIER,
    "wrong.td": BASE + 'def MUL : Binary<24, "mul", mul>, Semantics<[(set $a, (add $a, $b))]>;\n',
    "broken.td": BASE + "def X : Nothing;\n",
    "include/factor.h": "#define FACTOR 3\n",
    "product.c": """#include <unistd.h>
#include "factor.h"
volatile int factor = FACTOR;
__attribute__((noinline)) int product(int a, int b) { return a * b; }
int main(void) {
  int sum = 0;
  for (int i = 0; i < 5; i++) sum += product(i, factor);
  char text[] = {'s', 'u', 'm', '\\n', 'A' + sum, '\\n'};
  write(1, text, sizeof text);
}
""",
    "status.c": "volatile int a = 3, b = 4;\nint main(void) { return a * b; }\n",
    "endless.c": "int main(void) { for (;;) ; }\n",
    "bad.c": "int main(void) { return x; }\n",
    "two files/a.c": "int twice(int);\nint main(int count, char **v) { return twice(count); }\n",
    "two files/b.c": "#include <stdio.h>\nint twice(int n) { return 2 * n + getchar(); }\n",
}
INCLUDE = Settings(flags=("-I", "include"))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sweep")
    for name, text in FILES.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    return folder


@pytest.fixture(autouse=True)
def in_folder(folder, monkeypatch):
    monkeypatch.chdir(folder)


def unseen(request):
    """Arguments with which no run is in the cache yet."""
    return [request.node.name]


def test_figures_are_those_of_a_plain_run():
    found = compare(["tiny16", "mul.td"], ["product.c"], INCLUDE)
    assert found.ok
    for run in found.runs:
        target = targetsmith.load_target(run.target)
        plain = targetsmith.run("product.c", target, INCLUDE, stdout=io.BytesIO())
        assert (run.instructions, run.cycles) == (plain.instructions, plain.cycles)
        assert (run.counts, run.output) == (plain.counts, "sum\n_\n")
        sections = executable("product.c", target, INCLUDE)[1].sections
        assert run.code_size == sum(len(each.data) for each in sections if each.name == ".text")
        assert run.cycles == sum(line.cycles for f in run.functions for line in f.lines)
    before, after = found.runs
    assert (before.new_instructions, after.new_instructions) == ({}, {"MUL": 5, "SMIN": 0})
    assert found.ratio("mul.td", "cycles") == pytest.approx(after.cycles / before.cycles)
    lines = next(each for each in after.functions if each.name == "product").lines
    assert [(x.text.split()[0], x.instructions) for x in lines][:: len(lines) - 1] == [
        ("mul", 5),
        ("ret", 5),
    ]


@pytest.mark.parametrize("name", ["tiny16", str(ROOT / "examples/accumulator/acc8.td")])
def test_spills_are_the_allocators_accesses(name):
    names = [f"v{n}" for n in range(40)]
    Path("spills.c").write_text(f"""volatile int port;
__attribute__((noinline)) void crowded(void) {{
  int {", ".join(f"{v} = port" for v in names)};
  {" ".join(f"port = {v};" for v in names)}
}}
__attribute__((noinline)) int local(void) {{ volatile int x = 1; return x; }}
int main(void) {{ crowded(), crowded(), crowded(); return local(); }}
""")
    [run] = compare(name, "spills.c").runs
    functions = {each.name: each for each in run.functions}
    crowded, local = functions["crowded"], functions["local"]
    assert (local.spills, local.reloads) == (0, 0)
    assert crowded.spills == crowded.reloads
    assert crowded.spills in range(3 * (33 if name == "tiny16" else 8), 3 * 40, 3)
    target = targetsmith.load_target(name)
    plain = targetsmith.run("spills.c", target)
    assert (run.instructions, run.counts) == (plain.instructions, plain.counts)


def test_differences_are_found():
    found = compare(["tiny16", "wrong.td"], ["product.c", "status.c"], INCLUDE)
    assert [run.status for run in found.runs] == ["ok", "differs"] * 2
    assert found.runs[1].problem == r"line 2 of its output is 'Z\n', but '_\n' on tiny16"
    assert found.runs[3].problem == "it exits with 7, but with 12 on tiny16"
    assert not found.ok and found.ratio("wrong.td", "cycles") is None
    assert compare(["tiny16", "wrong.td"], "product.c", INCLUDE, ignore=["^.$"]).ok


def test_failures_lose_no_other_run():
    programs = ["bad.c", "endless.c", "absent.c", "include", "status.c"]
    found = compare(["broken.td", "nonesuch", "tiny16", "mul.td"], programs, max_steps=1000)
    assert [(run.program, run.target) for run in found.runs if run.status != "failed"] == [
        ("status.c", "tiny16"),
        ("status.c", "mul.td"),
    ]
    for program, target, words in [
        ("bad.c", "tiny16", "bad.c:1:25: error:"),
        ("endless.c", "tiny16", "did not end within 1000 instructions"),
        ("absent.c", "tiny16", "cannot read the file"),
        ("include", "tiny16", "no source files"),
        ("status.c", "broken.td", "broken.td:2:9: error:"),
        ("status.c", "nonesuch", "there is no target 'nonesuch'"),
    ]:
        assert words in found.run(program, target).problem


def test_a_worker_that_dies_loses_only_its_job(monkeypatch, request):
    outcome = jobs._Work.outcome

    def fatal(work):
        return os._exit(9) if work._job.program.name == "2" else outcome(work)

    monkeypatch.setattr(jobs._Work, "outcome", fatal)
    programs = [Program(str(n), ["status.c"], [*unseen(request), str(n)]) for n in range(5)]
    found = compare("tiny16", programs, jobs=2)
    assert [run.status for run in found.runs] == ["ok", "ok", "failed", "ok", "ok"]
    assert "its worker died" in found.runs[2].problem


def test_programs_and_setups_in_their_several_forms():
    setups = [targetsmith.load_target("tiny16"), "tiny16", Setup("slow", "tiny16", Settings("0"))]
    programs = ["two files", "two files/a.c,two files/b.c"]
    found = compare(setups, programs, arguments=["x", "y"], stdin=b"\x05")
    assert len(set(found.targets)) == 3
    assert [run.exit_status for run in found.runs] == [11] * 6
    assert found.ratio("tiny16", "cycles") == 1 < found.ratio("slow", "cycles")
    with pytest.raises(InputError, match="no program"):
        compare("tiny16", [])


def test_an_interrupted_sweep_resumes(request):
    Path("resumed.h").write_text("#define N 1\n")
    Path("resumed.c").write_text('#include "resumed.h"\nint main(void) { return N; }\n')
    sweep = partial(
        compare, ["tiny16", "mul.td"], ["resumed.c", "status.c"], arguments=unseen(request), jobs=1
    )

    def interrupt(progress):
        if progress.done == 2:
            raise KeyboardInterrupt

    def cached():
        seen = []
        found = sweep(progress=seen.append)
        assert [(each.done, each.total) for each in seen] == [(n, 4) for n in (1, 2, 3, 4)]
        return found, [each.was_cached for each in seen]

    with pytest.raises(KeyboardInterrupt):
        sweep(progress=interrupt)
    first, flags = cached()
    assert flags == [True, True, False, False]
    assert cached() == (first, [True] * 4)
    Path("resumed.h").write_text("#define N 2\n")
    changed, flags = cached()
    assert (changed.runs[0].exit_status, flags) == (2, [False, False, True, True])


def test_what_assembly_includes_is_no_stale_result():
    Path("outer.s").write_text('.globl main\nmain:\n.include "inner.inc"\nret\n')
    for status in (3, 4):
        Path("inner.inc").write_text(f"mov r0, {status}\n")
        assert compare("tiny16", "outer.s").runs[0].exit_status == status


def figures(found):
    return [(run.status, run.output, run.counts, run.code_size) for run in found.runs]


@pytest.mark.parametrize("kind", [ThreadPoolExecutor, ProcessPoolExecutor])
def test_any_executor_serves(kind, request):
    sweep = partial(compare, ["tiny16", "mul.td"], ["product.c", "bad.c", "status.c"], INCLUDE)
    with kind(3) as executor:
        assert figures(sweep(executor=executor, arguments=unseen(request))) == figures(sweep())
        assert executor.submit(abs, -1).result() == 1
    assert "cannot schedule" in sweep(executor=executor).runs[0].problem


def test_a_dask_cluster_in_another_folder(folder, monkeypatch, capsys, request):
    if find_spec("distributed") is None:
        missing("distributed")
    from distributed import LocalCluster

    monkeypatch.chdir(folder / "include")
    options = {"n_workers": 1, "threads_per_worker": 2, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(host="127.0.0.1", **options) as cluster:
        monkeypatch.chdir(folder)
        command = ["compare", "--json", "--candidates=0", "--target=tiny16", "--target=mul.td"]
        command += ["-Iinclude", "product.c", "bad.c"]
        scheduler = f"--scheduler={cluster.scheduler_address}"
        assert main([*command, scheduler, "--", *unseen(request)]) == 1
        assert cluster.scheduler.n_tasks == 4
    runs = json.loads(capsys.readouterr().out)["runs"]
    assert [run["status"] for run in runs] == ["ok", "ok", "failed", "failed"]
    assert runs[1]["new_instructions"]["MUL"] == 5 and runs[2]["cycles"] is None


def test_a_scheduler_needs_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"targetsmith\[dask\]"):
        compare("tiny16", "status.c", scheduler="unused")


def test_a_formula_stays_text_in_the_csv():
    names = ["=1+1", "+x", "-x", "@SUM(A1)", "\t=x", " =x", 'a,"b"\nc']
    Path("formula.td").write_text(MULTIPLIER.replace("def MUL", 'def "=MUL()"'))
    setups = [Setup("=base", "tiny16"), Setup("new", "formula.td")]
    found = compare(setups, [Program(name, ["status.c"]) for name in names])
    rows = list(csv.DictReader(io.StringIO(as_csv(found), newline="")))
    assert [row["program"] for row in rows[::2]] == ["'" + x for x in names[:-1]] + names[-1:]
    assert (rows[0]["target"], rows[1]["'=MUL()"]) == ("'=base", "1")
    assert rows[0]["cycles"] == str(found.runs[0].cycles)


def test_the_command(capsys):
    targets = ["--target", "tiny16", "--target=mul.td", "--target", "mul.td -O0 -DFACTOR_UNUSED"]
    command = ["compare", "--candidates=0", *targets, "-I", "include", "product.c"]
    assert main([*command, "-o", "out.csv"]) == 0
    table, progress = capsys.readouterr()
    rows = list(csv.DictReader(io.StringIO(Path("out.csv").read_text())))
    before, after, unoptimised = [int(row["cycles"]) for row in rows]
    assert after < unoptimised and f"{after:,}  {after / before - 1:+.1%}" in table
    assert "New instructions of mul.td:" in table and "never executed: SMIN" in table
    assert "[3/3] ran product.c on" in progress
    assert main([*command, "--target=wrong.td", "--quiet"]) == 1
    assert capsys.readouterr().err.startswith("targetsmith: error: product.c on wrong.td differs")
    assert main([*command, "-o", "product.c"]) == 1
    assert main([*command, "--ignore=("]) == 1
    assert Path("product.c").read_text() == FILES["product.c"]


@pytest.mark.parametrize(
    "arguments",
    [
        "",
        "a.c --json --csv",
        "a.c --json out.json",
        "a.c --jobs=0",
        "a.c --candidates=x",
        "a.c -march=a -march=b",
        "a.c --target='x --nonesuch'",
    ],
)
def test_bad_usage(arguments):
    with pytest.raises(SystemExit, match="2"):
        main(["compare", *shlex.split(arguments)])
