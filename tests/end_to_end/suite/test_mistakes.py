"""What a user hears about a bad suite or command line."""

import pytest
from driver import write


def test_every_mistake_comes_at_once_with_its_place_and_a_way_out(harness):
    write("model.onnx", "")
    lines = harness.mistakes("""
        titel: x
        benchmarks:
          - name: a
            use: probe/echo
            params:
              cuont: 1
              rate: fast
              rate: 2
              mode: exakt
              file: modle.onnx
              text: ${nope}
            measure: {warmpu: 1, timeout: 5}
          - {name: a, use: probe/ecoh}
          - {use: prboe/echo, matrx: {}}
          - use: probe/picky
        reporters: [markdwon]
    """)
    expected = [
        ("1:1", "unknown key 'titel' in the suite; did you mean 'title'?"),
        ("6:7", "unknown parameter 'cuont' for probe/echo; did you mean 'count'?"),
        ("7:13", "'rate' must be a number, not 'fast'"),
        ("8:7", "duplicate key 'rate', first given on line 7"),
        ("9:13", "'mode' can't be 'exakt'; did you mean 'exact'?"),
        ("10:13", "did you mean 'model.onnx'?"),
        ("11:13", "unknown variable 'nope'"),
        ("12:15", "did you mean 'warmup'?"),
        ("12:35", "such as 90s or 10min, not '5'"),
        ("13:12", "duplicate id 'a', first made at suite.yaml:3:11"),
        ("13:20", "unknown benchmark 'ecoh' in the plugin 'probe'; did you mean 'echo'?"),
        ("14:11", "unknown plugin 'prboe'; did you mean 'probe'?"),
        ("14:23", "did you mean 'matrix'?"),
        ("15:10", "probe/picky needs the parameter 'args'"),
        ("16:13", "did you mean 'markdown'?"),
    ]
    assert len(lines) == len(expected), lines
    for line, (place, text) in zip(lines, expected, strict=True):
        assert line.startswith(f"suite.yaml:{place}: ")
        assert text in line


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        ("params: {count: 1.5}", "'count' must be a whole number, not '1.5'"),
        ("params: {count: -1}", "'count' must be at least 0"),
        ("params: {count: 3e9}", "'count' must be at most 2147483647"),
        ("params: {rate: .nan}", "'rate' must be a number"),
        ("params: {sizes: 3}", "'sizes' must be a list of whole numbers"),
        ("params: {sizes: [1, x]}", "'sizes.1' must be a whole number"),
        ("params: {text: [a]}", "'text' must be text, not a list"),
        ("params: {count.x: 1}", "can't set 'count.x'"),
        ("params: [count]", "'params' must be a map"),
        ("params: {text: ${x}}", 'a variable needs quotes: "${name}"'),
        ("params: {text: '${x'}", "never closed"),
        ("params: {text: '${env:NOT_SET}'}", "'NOT_SET' isn't set"),
        ("params: {text: !include x}", "unknown tag '!include'"),
        ("params: {<<: 3}", "'<<' must be a map"),
        ("matrix: {cuont: [1, 2, 3]}", "unknown parameter 'cuont'"),
        ("matrix: {count: []}", "has no values"),
        ("matrix: {count: [1, 1]}", "duplicate id 'probe/echo/count=1'"),
        ("matrix: {count: [1], exclude: [{count: 1}]}", "goes beside 'matrix'"),
        ("matrix: {count: [1, 2]}, exclude: [{cuont: 1}]", "did you mean 'count'?"),
        ("matrix: {count: [1, 2]}, exclude: [{count: 3}]", "has no value '3'"),
        ("matrix: {count: [1]}, exclude: [{count: 1}]", "excludes every case"),
        ("measure: {samples: 0}", "'samples' must be auto or a count"),
        ("measure: {sync: always}", "sample, iteration or none"),
        ("measure: {precision: 0.02}", "such as 2%"),
        ("measure: {cpus: 1023}", "CPU"),
        ("env: {A: [1]}", "'A' must be text"),
        ("budgets: {medain: 1ms}", "did you mean 'median'?"),
        ("budgets: {median: 5}", "a duration with its unit"),
        ("threshold: 5", "a percentage"),
        ("checks: [{use: events/finite, severity: fatal}]", "info, warning or error"),
        ("checks: [sum]", "has no checker"),
    ],
)
def test_one_mistake_gets_one_line(harness, entry, said):
    (line,) = harness.mistakes(f"benchmarks: [{{use: probe/echo, {entry}}}]")
    assert line.startswith("suite.yaml:1:")
    assert said in line


@pytest.mark.parametrize(
    ("suite", "said"),
    [
        ("", "must be a map"),
        ("name: x", "has no cases"),
        ("benchmarks: {use: probe/echo}", "'benchmarks' must be a list"),
        ("benchmarks: [{name: a}]", "needs 'use"),
        ("benchmarks:\n\t- use: probe/echo", "indent with spaces"),
        ("benchmarks: [{use: probe/echo}]\n---\nname: x", "a second YAML document"),
        (
            'benchmarks: [{use: probe/echo}]\ntitle: "open\nname: x\n',
            "2:1: the next quote is never",
        ),
        ("name:\u00a0x\ntitle: y", "no-break space"),
        ("```yaml\nname: x\n```", "Markdown fence"),
        ("name: x\rtitel: y\rbenchmarks: [{use: probe/echo}]", "2:1: unknown key 'titel'"),
        ("benchmarks: &a [*a]", "inside the value that it names"),
        ("include: suite.yaml\nbenchmarks: [{use: probe/echo}]", "includes itself"),
        ("include: nothing.yaml", "no such file"),
        ("vars: {a: '${b}', b: '${a}'}\nbenchmarks: [{use: '${a}'}]", "a -> b -> a"),
        (
            "defaults: {params: {cuont: 1}}\nbenchmarks: [{use: probe/echo}]",
            "did you mean 'count'?",
        ),
        ("x-deep: " + "[" * 5000, "too large"),
    ],
)
def test_files_that_are_no_suite(harness, suite, said):
    (line,) = harness.mistakes(suite)
    assert line.startswith("suite.yaml:")
    assert said in line


def test_a_mistake_in_an_included_file_names_that_file(harness):
    write("parts/part.yaml", "\nbenchmarks:\n  - use: probe/ecoh")
    assert harness.mistakes("include: parts/part.yaml")[0].startswith("parts/part.yaml:2:10: ")


def test_a_missing_include_hides_no_other_mistake(harness):
    assert len(harness.mistakes("include: nothing.yaml\nbenchmarks: [{use: probe/ecoh}]")) == 2


def test_set_may_not_make_an_id_false(harness):
    suite = "benchmarks: [{use: probe/echo, matrix: {names.a: [x, y]}}]"
    assert "use --set names.a=VALUE" in harness.mistakes(suite, "--set", "names={a: z}")[0]


def test_small_files_that_would_expand_without_end_are_refused(harness):
    def bomb(first, item):
        lines = [f"  v0: {first}[1]"]
        for n in range(1, 12):
            lines.append(f"  v{n}: {first.replace('0', str(n))}[{', '.join([item % (n - 1)] * 9)}]")
        entry = "{use: probe/echo, params: {anything: '${v11}'}}"
        return "\n".join(["vars:", *lines, f"benchmarks: [{entry}]"])

    assert "too large" in harness.mistakes(bomb("&a0 ", "*a%d"))[0]
    assert "too large" in harness.mistakes(bomb("", "'${v%d}'"))[0]
    axis = list(range(1000))
    matrix = f"{{count: {axis}, rate: {axis}, text: {axis}}}"
    (line,) = harness.mistakes(f"benchmarks: [{{use: probe/echo, matrix: {matrix}}}]")
    assert "1,000,000,000 cases" in line


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--set", "cuont=1"], "no benchmark in this suite has the parameter 'cuont'; did you"),
        (["--set", "count=x"], "--set count: 'count' must be a whole number"),
        (["--set", "count"], "NAME=VALUE"),
        (["--var", "wrod=1"], "did you mean 'word'?"),
        (["--measure", "sampels=1"], "did you mean 'samples'?"),
        (["--filter", "nothing"], "matches no case"),
        (["--filter", "("], "isn't a regular expression"),
        (["--report", "jsno"], "did you mean 'json'?"),
        (["--plugin-path", "nowhere"], "isn't a folder"),
        (["--frobnicate"], "--frobnicate"),
    ],
)
def test_mistakes_on_the_command_line(harness, arguments, said):
    lines = harness.mistakes("vars: {word: 1}\nbenchmarks: [{use: probe/echo}]", *arguments)
    assert said in lines[0]


def test_unknown_commands_and_suites(harness):
    assert "did you mean 'run'?" in harness("rnu", status=2).err
    assert "did you mean 'quick'?" in harness("run", "quikc", status=2).err
    assert "doctor" in harness(status=2).err


@pytest.mark.parametrize(
    ("params", "character"),
    [
        ("{cmd: [curl, localhost/a?b=1]}", "?"),
        ("{cmd: ls a?.txt}", "?"),
        ("{cmd: [ls,\n      a?.txt]}", "?"),
        ("{cmd: [ls, *.txt]}", "*"),
        ("{cmd: [cc, @flags]}", "@"),
        ("{cmd: [echo, a[0]]}", "["),
        ("{cmd: [seq, 9, |, cat]}", "|"),
    ],
)
def test_a_character_that_yaml_claims_inside_brackets(harness, params, character):
    (said,) = harness.mistakes(f"benchmarks:\n  - use: command/run\n    params: {params}\n")
    assert f"gives '{character}' a meaning here, so put text that has one in quotes" in said
