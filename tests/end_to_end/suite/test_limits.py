"""The limits of docs/limits.md. Past one, the refusal names it and fits under a cap on memory."""

import json
from pathlib import Path

import pytest
from driver import capped, write

ECHO = "benchmarks: [{use: probe/echo}]\n"
THOUSAND = list(range(1000))
LONG_PATHS = {"k" * 1000: {"k" * 1000: THOUSAND}}
MATRIX = f"matrix: {{count: {THOUSAND}, rate: {THOUSAND[:100]}}}"


def entry(text):
    return f"benchmarks: [{{use: probe/echo, {text}}}]\n"


def refusal(harness, suite, mib=1536):
    return harness("check", write("suite.yaml", suite), status=2, **capped(mib)).err


def megabytes(count):
    """An anchor `a` for that much text, and little of it in the file."""
    return f"x-text: &text {'x' * (1 << 14)}\nx-list: &a [{'*text,' * count * 64}]\n"


def nested_anchors():
    opening = "".join(f"&n{i} [" for i in range(60))
    return f"x-a: &a {THOUSAND}\nx-nest: {opening}{'*a,' * 500}{']' * 60}"


def many_includes():
    for i in range(40):
        write(f"{i}.yaml", megabytes(25) + f"vars: {{v{i}: *a}}")
    return f"include: {[f'{i}.yaml' for i in range(40)]}\n{ECHO}"


def many_variables():
    copies = ", ".join(f"v{i}: '${{large}}'" for i in range(100))
    used = ", ".join(
        f"{{use: probe/echo, env: {{A: '${{v{i}}}'}}, name: n{i}}}" for i in range(100)
    )
    return megabytes(20) + f"vars: {{large: *a, {copies}}}\nbenchmarks: [{used}]"


def chain_of_includes():
    for i in range(70):
        write(f"{i}.yaml", f"include: {i + 1}.yaml")
    return "include: 0.yaml"


PAST_A_LIMIT = {
    "file": (lambda: "#" * (16 << 20) + "\n", "may have 16 MiB"),
    "brackets": (lambda: "x-a: " + "[" * 16_000_000, "2000000 commas and opening brackets"),
    "anchors": (nested_anchors, "a file's anchors may hold"),
    "includes": (many_includes, "a suite's files may hold"),
    "include depth": (chain_of_includes, "more than 64 deep"),
    "variables": (many_variables, "a suite's variables may hold"),
    "params": (lambda: entry(f"params: {{text: {'x' * 50_000}}}, {MATRIX}"), "cases may hold"),
    "paths": (lambda: entry(f"params: {{anything: {LONG_PATHS}}}, {MATRIX}"), "cases may hold"),
    "env": (lambda: entry(f"env: {{A: {'x' * 50_000}}}, {MATRIX}"), "cases may hold"),
    "ids": (lambda: entry(f"name: {'x' * 50_000}, {MATRIX}"), "cases may hold"),
    "dots": (lambda: entry(f"params: {{anything{'.a' * 65}: 1}}"), "may have 64 dots"),
    "samples": (lambda: entry("measure: {samples: 1000001}"), "from 1 to 1000000"),
    "processes": (lambda: entry("measure: {processes: 10001}"), "from 1 to 10000"),
}


@pytest.mark.parametrize("limit", PAST_A_LIMIT)
def test_past_a_limit(harness, limit):
    make, said = PAST_A_LIMIT[limit]
    assert said in refusal(harness, make())


def test_the_deepest_parameter_can_be_reported(harness):
    params = f"anything{'.a' * 64}: {'[' * 59}1{']' * 59}"
    value = harness.one(f"use: probe/echo, params: {{{params}}}").case["params"]["anything"]
    assert json.dumps(value) == '{"a": ' * 64 + "[" * 59 + "1" + "]" * 59 + "}" * 64


def test_a_flood_of_mistakes_stays_short(harness):
    known = {f"v{i}": i for i in range(1000)}
    wrong = [f"${{other_{i}}}" for i in range(1000)]
    lines = refusal(harness, f"vars: {known}\n" + entry(f"params: {{sizes: {wrong}}}")).splitlines()
    assert len(lines) == 201
    assert "and 940 more" in lines[0]
    assert "only 200 mistakes" in lines[-1]


def test_as_many_exclusions_as_cases(harness):
    rules = [{"count": i, "rate": j} for i in range(150) for j in range(100) if i != j]
    rules += [{"rate": 7}, {"rate": 8, "count": 8}]
    axes = {"count": THOUSAND[:150], "rate": THOUSAND[:100]}
    assert harness.ids(entry(f"name: a, matrix: {axes}, exclude: {rules}")) == [
        f"a/count={i}/rate={i}" for i in range(100) if i not in (7, 8)
    ]


def test_a_filter_on_a_long_id(harness):
    assert harness.ids(entry(f"name: {'x' * 8192}"), "--filter", "^x.*$") == ["x" * 8192]
    write("suite.yaml", entry(f"name: {'x' * 200_000}"))
    assert "more than 8192" in harness("list", "suite.yaml", "--filter", ".*y", status=2).err


@pytest.mark.skipif(not capped(1), reason="the memory can't be capped")
def test_results_that_do_not_fit_the_memory(harness):
    assert "out of memory" in harness("report", "/dev/zero", status=2, **capped(256)).err


def test_a_wide_map_keeps_its_order(harness):
    wide = {f"k{i}": i for i in range(50_000, 0, -1)}
    write("r.json", json.dumps({"schema": "harness.results/1", "cases": [], "wide": wide}))
    harness("report", "r.json", "--title", "new", "--json", "copy.json")
    assert list(json.loads(Path("copy.json").read_text())["wide"].items()) == list(wide.items())
