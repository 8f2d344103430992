"""Matrix axes that are series, or that choose the benchmark or a measuring rule."""

import jsonschema
import pytest
import yaml
from driver import SUITE_SCHEMA, items


def values(harness, axis, *arguments):
    ids = harness.ids(f"benchmarks: [{{use: probe/echo, matrix: {{rate: {axis}}}}}]", *arguments)
    return " ".join(id.partition("=")[2] for id in ids)


@pytest.mark.parametrize(
    ("axis", "expected"),
    [
        ("{range: [1, 4]}", "1 2 3 4"),
        ("{range: [0, 10, 4]}", "0 4 8"),
        ("{range: [3, 1, -1]}", "3 2 1"),
        ("{range: [-0.3, 0.3, 0.1]}", "-0.3 -0.2 -0.1 0 0.1 0.2 0.3"),
        ("{range: [1_000_000, 3e6, 1e6]}", "1000000 2000000 3000000"),
        ("{powers_of_two: [1, 8]}", "1 2 4 8"),
        ("{powers_of_two: [100, 1000]}", "128 256 512"),
    ],
)
def test_a_series(harness, axis, expected):
    assert values(harness, axis) == expected
    assert values(harness, "[9]", "--set", f"rate={axis}") == expected


@pytest.mark.parametrize(
    ("axis", "said"),
    [
        ("{range: [4, 1]}", "a step that leads to the last"),
        ("{range: [1, 4, 0]}", "a step that leads to the last"),
        ("{range: 4}", "'range' must be [FIRST, LAST]"),
        ("{range: [a, z]}", "'range' must be [FIRST, LAST]"),
        ("{range: [1, 1e12]}", "more than 100,000 values"),
        ("{powers_of_two: [5, 7]}", "a power of two between them"),
    ],
)
def test_a_series_that_has_no_values_or_too_many(harness, axis, said):
    (line,) = harness.mistakes(f"benchmarks: [{{use: probe/echo, matrix: {{rate: {axis}}}}}]")
    assert said in line


def test_a_parameter_that_takes_a_map_keeps_one_whose_key_is_range(harness):
    case = harness.one("use: probe/echo, matrix: {names: {range: wide}}").case
    assert case["params"]["names"] == {"range": "wide"}


@pytest.mark.parametrize(
    ("entry", "ids"),
    [
        ("matrix: {use: [probe/scripted, sides/turns]}", ["probe/scripted", "sides/turns"]),
        (
            "name: a, matrix: {use: [probe/scripted, sides/turns]}",
            ["a/use=probe/scripted", "a/use=sides/turns"],
        ),
        (
            "name: a, use: '${it}', matrix: {it: [probe/scripted, sides/turns]}",
            ["a/it=probe/scripted", "a/it=sides/turns"],
        ),
    ],
)
def test_use_as_an_axis(harness, entry, ids):
    axis = "it" if "it:" in entry else "use"
    suite = f"benchmarks: [{{{entry}, params: {{seconds: 2}}, baseline: [{axis}]}}]"
    jsonschema.validate(yaml.safe_load(suite), SUITE_SCHEMA)
    cases = harness.run(suite, "--measure", "processes=1").cases
    assert list(cases) == ids
    first, second = cases.values()
    assert (first["use"], second["use"]) == ("probe/scripted", "sides/turns")
    assert (first["measure"]["samples"], second["measure"]["samples"]) == (3, "auto")
    assert (second["relative"]["to"], second["time"]["median"]) == (ids[0], 2)


@pytest.mark.parametrize(
    "entry", ["matrix: {threads: [1, 3]}", "matrix: {n: [1, 3]}, measure: {threads: '${n}'}"]
)
def test_threads_as_an_axis(harness, entry):
    run = harness.one(f"use: probe/surroundings, params: {{variables: [OMP_NUM_THREADS]}}, {entry}")
    seen = [(items(case)["threads"], items(case)["OMP_NUM_THREADS"]) for case in run.cases.values()]
    assert seen == [(1, "1"), (3, "3")]


def test_a_threads_axis_that_is_a_variable_sets_no_rule(harness):
    case = harness.one("use: probe/echo, params: {text: '-j${threads}'}, matrix: {threads: 3}").case
    assert (case["params"]["text"], case["measure"].get("threads")) == ("-j3", None)


def test_a_rule_from_the_command_line_cannot_hide_the_axis(harness):
    suite = "benchmarks: [{use: probe/echo, matrix: {threads: [1, 2]}}]"
    (line,) = harness.mistakes(suite, "--measure", "threads=4")
    assert "use --set threads=VALUE" in line
    assert harness.run(suite, "--set", "threads=4").case["measure"]["threads"] == 4


def test_in_a_rule_a_variable_wins_over_an_axis_that_only_shares_its_name(harness):
    entry = "use: probe/scripted, matrix: {seconds: 1}, measure: {samples: '${seconds}'}"
    suite = f"vars: {{seconds: 7}}\nbenchmarks: [{{{entry}}}]"
    assert harness.run(suite).case["measure"]["samples"] == 7


def test_powers_of_two_below_one(harness):
    entry = "name: a, use: probe/scripted, matrix: {seconds: {powers_of_two: [0.2, 2]}}"
    assert harness.ids(f"benchmarks: [{{{entry}}}]") == [
        f"a/seconds={n}" for n in (0.25, 0.5, 1, 2)
    ]
