"""What suites mean."""

import os
from pathlib import Path

import jsonschema
import pytest
import yaml
from driver import EXAMPLES, ROOT, SUITE_SCHEMA, items, messages, read_results, write


def echo(harness, params, *arguments, **options):
    return items(harness.one(f"use: probe/echo, params: {{{params}}}", *arguments, **options).case)


@pytest.mark.parametrize(
    ("name", "written", "meant"),
    [
        ("text", "no", "no"),
        ("text", "007", "007"),
        ("text", "1e3", "1e3"),
        ("text", "1.10", "1.10"),
        ("text", "'null'", "null"),
        ("flag", "no", False),
        ("count", "010", 10),
        ("count", "1e3", 1000),
        ("rate", "1e3", 1000.0),
        ("sizes", "[007, 1e2]", [7, 100]),
        ("names", "{no: no, 1: 007}", {"no": "no", "1": "007"}),
        ("anything", "[no, 007, 7, 1e3, true, '5', ~]", '["no","007",7,1000.0,true,"5",null]'),
        ("count", "~", 1),
    ],
)
def test_values_take_the_declared_type(harness, name, written, meant):
    assert echo(harness, f"{name}: {written}")[name] == meant


def test_results_carry_the_resolved_parameters(harness):
    params = harness.one("use: probe/echo, params: {count: 1e3}").case["params"]
    assert (params["count"], params["rate"], params["file"]) == (1000, 0.1, None)


def test_ids_are_the_name_and_the_matrix_as_written(harness):
    assert harness.ids("""
        benchmarks:
          - name: a
            use: probe/echo
            matrix: {text: [no, 007], count: [1e3, 2], sizes: [[3, 4]]}
            exclude: [{text: no, count: 1000}]
            measure: {samples: 4}
          - use: probe/skips
    """) == [
        "a/text=no/count=2/sizes=[3, 4]",
        "a/text=007/count=1e3/sizes=[3, 4]",
        "a/text=007/count=2/sizes=[3, 4]",
        "probe/skips",
    ]


def test_an_exclusion_takes_only_the_value_written(harness):
    entry = "name: a, use: probe/echo, matrix: {text: [3.1, 3.10]}, exclude: [{text: 3.1}]"
    assert harness.ids(f"benchmarks: [{{{entry}}}]") == ["a/text=3.10"]


def test_bytes_that_are_not_utf8(harness):
    folder = os.fsdecode(b"caf\xe9")
    write(f"{folder}/data", "")
    write(f"{folder}/suite.yaml", "benchmarks: [{use: probe/echo, params: {file: data}}]")
    assert items(harness("run", f"{folder}/suite.yaml").case)["file"].endswith("\ufffd/data")


def test_variables(harness):
    suite = """
        vars: {sizes: [5, 6], word: "007", phrase: "${word}-x", unused: "${env:NOT_SET}"}
        benchmarks:
          - use: probe/echo
            params: {sizes: "${sizes}", count: "${word}", text: "${phrase} $${HOME} $5"}
    """
    seen = items(harness.run(suite).case)
    assert (seen["sizes"], seen["count"], seen["text"]) == ([5, 6], 7, "007-x ${HOME} $5")
    seen = items(harness.run(suite, "--var", "sizes=[1]", "--var", "word=9").case)
    assert (seen["sizes"], seen["count"], seen["text"]) == ([1], 9, "9-x ${HOME} $5")


def test_an_axis_can_be_a_variable(harness):
    cases = harness.one(
        'name: a, use: probe/echo, matrix: {n: [1, 2]}, params: {text: "n is ${n}"}'
    ).cases
    assert items(cases["a/n=2"])["text"] == "n is 2"


def test_anchors_merge_keys_and_defaults(harness):
    cases = harness.run("""
        x-first: &first {text: first, count: 1}
        x-second: &second {text: second, rate: 2}
        defaults:
          params: {mode: exact, count: 9, names: {a: default, b: default}}
        benchmarks:
          - &entry
            name: a
            use: probe/echo
            params: {<<: [*first, *second], count: 3, names: {b: own}}
          - {<<: *entry, name: b}
          - {name: c, use: probe/skips}
    """).cases
    seen = items(cases["b"])
    assert [seen[key] for key in ("text", "count", "rate", "mode")] == ["first", 3, 2, "exact"]
    assert seen["names"] == {"a": "default", "b": "own"}


def test_paths_are_relative_to_where_they_were_written(harness, tmp_path):
    for name in ("main/data", "main/parts/data", "data", "env"):
        write(name, "")
    write(
        "main/parts/part.yaml",
        """
        vars: {theirs: data, root: .}
        benchmarks: [{name: included, use: probe/echo, params: {file: data, loose: new}}]
        """,
    )
    write(
        "main/suite.yaml",
        """
        include: parts/part.yaml
        benchmarks:
          - {name: own, use: probe/echo, params: {file: data, loose: ~/x}}
          - {name: var, use: probe/echo, params: {file: "${theirs}", loose: "${root}/new"}}
          - {name: env, use: probe/echo, params: {file: "${env:DATA}"}}
          - {name: folder, use: probe/surroundings}
        """,
    )
    env = {"DATA": "env", "HOME": "/home/someone"}
    seen = {
        id: items(case) for id, case in harness("run", "main/suite.yaml", env=env).cases.items()
    }
    parts = tmp_path / "main/parts"
    for id in ("included", "var"):
        assert (seen[id]["file"], seen[id]["loose"]) == (f"{parts}/data", f"{parts}/new")
    assert (seen["own"]["file"], seen["own"]["loose"]) == (
        f"{tmp_path}/main/data",
        "/home/someone/x",
    )
    assert seen["folder"]["folder"] == f"{tmp_path}/main"
    assert seen["env"]["file"] == f"{tmp_path}/env"

    arguments = ("--var", "theirs=data", "--set", "loose=new")
    seen = items(harness("run", "main/suite.yaml", *arguments, env={"DATA": "."}).cases["var"])
    assert (seen["file"], seen["loose"]) == (f"{tmp_path}/data", f"{tmp_path}/new")


def test_the_including_file_wins_and_a_file_is_read_once(harness):
    write("base.yaml", "vars: {a: base, b: base}\nbenchmarks: [{use: probe/skips}]")
    write("middle.yaml", "include: base.yaml")
    assert harness.ids("""
        include: [base.yaml, middle.yaml]
        vars: {b: own}
        benchmarks: [{name: "${a}-${b}", use: probe/skips}]
    """) == ["probe/skips", "base-own"]


def test_set_reaches_parameters_and_replaces_axes(harness):
    suite = """
        benchmarks:
          - {name: a, use: probe/echo, matrix: {count: [1, 2], sizes: [[1], [2]]}}
          - {name: b, use: probe/skips}
    """
    arguments = ("--set", "count=7", "--set", "sizes=[3, 4]", "--set", "names.c=d")
    cases = harness.run(suite, *arguments).cases
    assert list(cases) == ["a/count=7/sizes=[3, 4]", "b"]
    assert items(cases["a/count=7/sizes=[3, 4]"])["names"] == {"a": "b", "c": "d"}
    assert len(harness.ids(suite, "--set", "count=[4, 5, 6]")) == 7


def test_unread_parameters_are_named_by_dotted_path(harness):
    case = harness.run("""
        benchmarks:
          - use: probe/picky
            params:
              unused: 1
              args: {scael: 1, code: 1.10, tags: [a, b], layers: [{width: 8, depth: {of: 2}}]}
            matrix: {args.scale: [3]}
    """).case
    assert case["counters"] == {"scale": 3, "width": 8}
    assert messages(case, "picky") == ["1.10"]
    assert case["params_read"] == ["args.code", "args.layers.0.width", "args.scale"]
    named = {message.split("'")[1] for message in messages(case, "unread-parameter")}
    assert named == {"args.scael", "args.tags", "args.layers.0.depth.of", "unused"}


def test_a_case_that_reads_everything_gets_no_warning(harness):
    entry = "use: probe/echo, params: {sizes: [], names: {x: y}, anything: {a: [~, {}]}}"
    assert harness.one(entry).case["findings"] == []


def test_secrets_from_the_environment_reach_the_plugin_and_no_output(harness):
    secret = "hunter2-secret"
    run = harness.run(
        """
        benchmarks:
          - {name: a, use: probe/chatty, matrix: {text: ["k=${env:TOKEN}"]}, params: {fail: yes}}
          - {name: c, use: probe/chatty, params: {text: "${env:TOKEN}", timed: yes}}
          - name: b
            use: command/run
            env: {PASSED: "${env:TOKEN}", API_KEY: literal-key}
            params: {cmd: 'echo $PASSED $API_KEY > seen; echo $PASSED >&2; false'}
        """,
        "-v",
        "--quick",
        env={"TOKEN": secret, "OTHER_SECRET": "never-mentioned"},
        status=3,
    )
    assert Path("seen").read_text() == f"{secret} literal-key\n"
    assert run.cases["a/text=k=${env:TOKEN}"]["params"]["text"] == "k=${env:TOKEN}"
    assert run.cases["b"]["stderr"] == "${env:TOKEN}\n"
    everything = (
        run.out + run.err + "".join(f.read_text() for f in Path("harness-results").iterdir())
    )
    for hidden in (secret, "literal-key", "never-mentioned"):
        assert hidden not in everything


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_files_from_windows(harness, encoding):
    text = "benchmarks:\r\n  - use: probe/echo \r\n    params:\r\n      text: café\r\n"
    Path("my suite.yaml").write_bytes(text.encode(encoding))
    harness("run", "my suite.yaml")
    assert read_results("harness-results/my suite.json")["cases"][0]["params"]["text"] == "café"


def test_line_ends_may_be_mixed(harness):
    text = "# a\rbenchmarks:\r\n- use: probe/echo\r  params:\n    text: |\r      a\r\n      b\n"
    Path("suite.yaml").write_bytes(text.encode())
    assert harness("run", "suite.yaml").case["params"]["text"] == "a\nb\n"


@pytest.mark.parametrize("written", ["5 s", "5S", "5\u00a0s", "5\u202fs", "5000000µs"])
def test_durations_as_people_type_them(harness, written):
    case = harness.one(f"use: probe/echo, measure: {{max_time: {written}}}").case
    assert case["measure"]["max_time"] == pytest.approx(5)


def test_budgets_gate_the_run(harness):
    entry = "use: probe/scripted, budgets: {%s}"
    harness.one(entry % "median: 1ms, peak_memory: 1GiB, counters.items: {min: 10000/s}")
    case = harness.one(entry % "p90: 999us, counters.itemz: 1", status=1).case
    assert len(messages(case, "budget")) == 2


@pytest.mark.parametrize("file", [*(ROOT / "suites").glob("*.yaml"), *EXAMPLES.glob("*.yaml")])
def test_the_schema_accepts_our_suites(file):
    jsonschema.validate(yaml.safe_load(file.read_text()), SUITE_SCHEMA)


@pytest.mark.parametrize(
    ("suite", "steps"),
    [
        ("zzz: 1", []),
        ("defaults: {zzz: 1}", ["properties", "defaults"]),
        ("benchmarks: [{use: probe/skips, zzz: 1}]", ["definitions", "entry"]),
        (
            "benchmarks: [{use: probe/skips, measure: {zzz: 1}}]",
            ["definitions", "measure", "anyOf", 0],
        ),
    ],
)
def test_the_schema_knows_the_same_keys_as_the_program(harness, suite, steps):
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(yaml.safe_load(suite), SUITE_SCHEMA)
    part = SUITE_SCHEMA
    for step in steps:
        part = part[step]
    (line,) = harness.mistakes(suite)
    assert set(line.split("choose from ")[1].split(", ")) == set(part["properties"])
