"""Axes that are declared in code, other kinds of body, and what the SDK says of mistakes."""

import shutil
import subprocess

import pytest
from driver import BRIEF, ROOT, brief, messages, table, write


def test_type_axes_and_a_template_with_commas(harness):
    suite = "benchmarks: [{name: a, use: richer/convert}, {use: 'richer/convert<char, short>'}]"
    cases = harness.run(suite).cases
    assert {name: tuple(case["counters"].values()) for name, case in cases.items()} == {
        "a/in=Own/out=f32": (1, 4),
        "a/in=Own/out=f64": (1, 8),
        "a/in=std::pair<int, int>/out=f32": (8, 4),
        "a/in=std::pair<int, int>/out=f64": (8, 8),
        "richer/convert<char, short>": (1, 2),
    }
    (said,) = harness("check", "suite.yaml", "--set", "out=f16", status=2).err.splitlines()[:1]
    assert "'out' can't be 'f16'" in said


def test_types_are_named_as_people_write_them(harness):
    assert harness.ids("benchmarks: [{name: a, use: richer/spelt}]") == [
        "a/in=std::map<std::string, std::vector<int>>/out=char const*"
    ]


def test_a_label_keeps_the_arguments_that_are_no_defaults(harness):
    assert harness.ids("benchmarks: [{name: a, use: richer/alike}]") == [
        "a/in=std::map<int, int>/out=char",
        "a/in=std::map<int, int, std::less<void>>/out=char",
        "a/in=std::pair<int, std::allocator<int>>/out=char",
        "a/in=std::set<void (*)(int, int)>/out=char",
    ]


def test_a_label_of_two_types_chooses_neither(harness):
    case = brief(harness, "richer/twins", "in: same, out: char", status=3)
    assert "the type axis 'in' has two types with the label 'same'" in case["message"]


@pytest.mark.parametrize(
    ("more", "arguments", "ids"),
    [
        ("", [], ["a/size=4", "a/size=8", "a/size=16", "a/size=32"]),
        ("params: {size: 5}", [], ["a"]),
        ("matrix: {size: [5]}", [], ["a/size=5"]),
        ("", ["--set", "size=[6, 7]"], ["a/size=6", "a/size=7"]),
        (
            "matrix: {power: [1]}, exclude: [{size: 8}, {size: 16}]",
            [],
            ["a/power=1/size=4", "a/power=1/size=32"],
        ),
    ],
)
def test_a_sweep_is_an_axis_unless_the_suite_sets_it(harness, more, arguments, ids):
    assert harness.ids(f"benchmarks: [{{name: a, use: richer/grows, {more}}}]", *arguments) == ids


def test_each_benchmark_of_an_entry_has_its_own_sweeps(harness):
    suite = "benchmarks: [{matrix: {use: [bodies/sort_four, bodies/contend]}}]"
    assert harness.ids(suite) == [
        "bodies/sort_four",
        "bodies/contend/team=1",
        "bodies/contend/team=2",
    ]


def test_a_swept_axis_can_have_the_baseline(harness):
    cases = harness.one("name: a, use: richer/grows, baseline: [size]", *BRIEF).cases
    assert cases["a/size=16"]["relative"]["ratio"] == pytest.approx(16)


@pytest.mark.parametrize(
    ("params", "said"),
    [
        ("power: 2", "a/size=n fits O(n²): 1.00 µs × n², within 0.0%"),
        ("power: 1, fixed: 1e-5", "a/size=n fits O(n): 10.0 µs + 1.00 µs × n, within 0.0%"),
        ("power: 0", "a/size=n fits O(1): 1.00 µs, within 0.0%"),
        ("power: 5", "grows as n^5.00"),
    ],
)
def test_complexity(harness, params, said):
    entry = f"{{name: a, use: richer/grows, params: {{{params}}}}}"
    suite = f"{{benchmarks: [{entry}], analyzers: [complexity]}}"
    results = harness.run(suite, *BRIEF).results
    assert said in " ".join(messages(results, "complexity")[0].split())
    assert table(results, "Complexity")[0]["Cases"] == "a/size=n"


def test_sizes_too_close_to_tell_laws_apart(harness):
    entry = "{use: richer/grows, params: {power: 1}, matrix: {size: [1000, 1010, 1020]}}"
    results = harness.run(f"{{benchmarks: [{entry}], analyzers: [complexity]}}", *BRIEF).results
    (said,) = messages(results, "complexity")
    assert "fits O(n):" in said
    assert "O(1) fits about as well" in said


def test_complexity_needs_its_axis(harness):
    suite = "{benchmarks: [{use: richer/grows}], analyzers: [{use: complexity, params: {axis: n}}]}"
    assert "nothing was fitted" in messages(harness.run(suite, *BRIEF).results, "complexity")[0]


@pytest.mark.parametrize("arguments", [[], ["--report", "trace", "--measure", "iterations=50"]])
def test_each_call_gets_a_fresh_input_and_a_sample_is_many_calls(harness, arguments):
    case = harness.one("use: richer/fresh", "--quick", *arguments).case
    assert case["processes"][0]["iterations"] >= 50
    assert not messages(case, "reset")


def test_making_the_inputs_is_not_timed_and_is_bounded(harness):
    case = harness.one("use: richer/fresh, params: {pause: 1000}", "--quick").case
    assert case["time"]["median"] < 1e-4
    assert case["processes"][0]["iterations"] <= 10


@pytest.mark.parametrize("arguments", [[], ["--report", "trace"]])
def test_a_team_runs_at_once_and_waits_for_its_last(harness, arguments):
    case = harness.one("use: richer/team", "--quick", *arguments).case
    assert case["counters"]["uneven"] == 0
    assert case["time"]["min"] >= 300e-6


@pytest.mark.parametrize("member", [0, 2])
def test_any_members_failure_fails_the_case(harness, member):
    case = brief(harness, "richer/team", f"failing: {member}", status=3)
    assert case["message"] == f"member {member} failed"


def test_late_settings_and_lost_counters_are_warned_of(harness):
    case = brief(harness, "richer/late", "")
    assert [one.split()[0] for one in messages(case, "late-setting")] == [
        "before_sample()",
        "work_varies()",
    ]
    assert "'lost' was nan" in messages(case, "counter")[0]
    assert case["counters"] == {"items": 40}, "the amount is for one iteration of the four"


@pytest.mark.parametrize("compiler", ["/usr/bin/g++", "clang++"])
def test_each_wrong_type_gives_one_readable_error(harness, compiler):
    if shutil.which(compiler) is None:
        pytest.skip(f"there is no {compiler}")
    mistakes = {
        "void a(harness::State& s) { s.measure([](int) {}); }": "takes a body with no arguments",
        "void b(harness::State& s) { s.measure_team(2, [] {}); }": "the thread's number",
        "void c(harness::State& s) { s.measure_fresh([] {}, [] {}); }": "returns an input",
        'void d(harness::State& s) { (void)s.param<Odd>("x"); }': "a parameter is read as",
        'HARNESS_BENCHMARK(a).param("x", Odd{});': "a parameter is a bool",
        "template <class T> void f(T*) {}\n"
        "HARNESS_TYPED_BENCHMARK(f, harness::types<int>());": "a typed benchmark is",
    }
    source = write(
        "wrong.cpp", "\n".join(["#include <harness/plugin.hpp>", "struct Odd {};", *mistakes])
    )
    command = [compiler, "-std=c++17", "-fsyntax-only", "-I", ROOT / "harness/sdk/include", source]
    said = subprocess.run(command, capture_output=True, text=True, check=False).stderr
    errors = [line for line in said.splitlines() if " error: " in line]
    assert len(errors) == len(mistakes), said
    assert [text for text in mistakes.values() if not any(text in line for line in errors)] == []
