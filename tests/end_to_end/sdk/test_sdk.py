"""Plugins as outsiders build them, and the roles beyond the benchmark's."""

import shutil
import subprocess
from pathlib import Path

import pytest
from driver import EXAMPLES, PROGRAM, ROOT, TEST_PLUGINS, items, messages, read_results, write

INCLUDE = ROOT / "harness/sdk/include"
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror"]


def build(compiler, source, library, *flags):
    program = shutil.which(compiler)
    if program is None:
        pytest.skip(f"there is no {compiler}")
    env = {"PATH": f"{Path(program).parent}:/usr/bin"}  # so that it finds its own linker
    command = [program, *flags, "-shared", "-fPIC", "-I", INCLUDE, source, "-o", library]
    subprocess.run(command, check=True, env=env)


@pytest.mark.parametrize("compiler", ["/usr/bin/g++", "clang++"])
def test_one_command_builds_a_plugin(harness, compiler):
    build(compiler, EXAMPLES / "sum.cpp", "mine.so", "-std=c++17", "-O2", *STRICT)
    case = harness.one("use: mine/sum", "--plugin-path", ".", "--quick").case
    assert case["time"]["median"] > 1e-8  # 1024 additions weren't optimized away
    assert not messages(case, "debug-build")


def test_plain_c_and_a_debug_build(harness):
    build("cc", EXAMPLES / "plain.c", "libcee.so", "-std=c99", "-O0", *STRICT)
    case = harness.one("use: cee/count, params: {to: 10}", "--plugin-path", ".", "--quick").case
    assert case["counters"]["steps"] == pytest.approx(10 / case["time"]["median"])
    assert "-O2" in messages(case, "debug-build")[0]


def test_plugins_in_one_process_keep_their_own_registries(harness):
    # With default visibility, as the one command builds them.
    build("/usr/bin/g++", EXAMPLES / "events.cpp", "first.so", "-std=c++17")
    build("/usr/bin/g++", EXAMPLES / "sum.cpp", "second.so", "-std=c++17")
    case = harness.one("use: second/sum, checks: [first]", "--plugin-path", ".", "--quick").case
    assert case["status"] == "ok"
    assert "checked nothing" in messages(case, "finite")[0]


@pytest.mark.parametrize(
    ("header", "said"),
    [
        ("sizeof(harness_plugin), 2, 0, sizeof(harness_host), 0", "newer SDK"),
        ("sizeof(harness_plugin), 1, 0, sizeof(harness_host) + 8, 0", "newer SDK"),
        ("0, 0, 0, 0, 0", "HARNESS_PLUGIN_HEADER"),
    ],
)
def test_a_plugin_that_this_harness_cannot_serve(harness, header, said):
    write("odd.c", (EXAMPLES / "plain.c").read_text().replace("HARNESS_PLUGIN_HEADER", header))
    build("cc", "odd.c", "odd.so")
    assert said in harness.one("use: odd/count", "--plugin-path", ".", status=3).case["message"]


def test_fields_beyond_a_structs_size_are_not_read(harness):
    older = ".size = offsetof(harness_body, sync), .sync = (harness_status(*)(void*))1"
    source = (EXAMPLES / "plain.c").read_text()
    assert ".size = sizeof body" in source
    build("cc", write("old.c", source.replace(".size = sizeof body", older)), "old.so")
    assert harness.one("use: old/count", "--plugin-path", ".", "--quick").case["status"] == "ok"


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("int nothing;", "add HARNESS_PLUGIN"),
        ("void lost(void); void harness_plugin_entry(void) { lost(); }", "lost"),
        (
            "void _Z4losti(int); void harness_plugin_entry(void) { _Z4losti(1); }",
            "is lost(int)",
        ),
    ],
)
def test_a_library_that_does_not_load_says_why(harness, source, said):
    build("cc", write("odd.c", source), "odd.so")
    assert said in harness.one("use: odd/x", "--plugin-path", ".", status=3).case["message"]


@pytest.mark.parametrize(
    ("use", "said"),
    [
        ("./mine.so", "looks like a path"),
        ("build/mine.so/sum", "looks like a path"),
        ("total", "Your own benchmark is PLUGIN/NAME"),
        ("mine/sum", "/unbuilt (not there)"),
    ],
)
def test_a_plugin_that_is_not_found_says_how_to_name_one(harness, use, said):
    (mistake,) = harness.mistakes(f"plugin_path: unbuilt\nbenchmarks: [{{use: {use}}}]")
    assert said in mistake
    assert "--plugin-path" in mistake


def test_new_writes_a_project_that_runs(harness):
    harness("new", "my-plugin")
    subprocess.run(["cmake", "-B", "build"], cwd="my-plugin", check=True)
    subprocess.run(["cmake", "--build", "build"], cwd="my-plugin", check=True)
    harness("run", "my-plugin/suite.yaml", "--quick")
    cases = read_results("harness-results/my-plugin.json")["cases"]
    assert [case["status"] for case in cases] == ["ok", "ok"]
    assert not messages(cases[0], "debug-build")
    assert "exists already" in harness("new", "my-plugin", status=2).err
    assert "can't name a plugin" in harness("new", 'a"b', status=2).err


def test_the_search_order(harness):
    folders = ["given", "suites", "environment"]
    for folder in folders:
        Path(folder).mkdir()
        shutil.copy(TEST_PLUGINS / "probe.so", f"{folder}/command.so")
    suite = "plugin_path: suites\nbenchmarks: [{use: command/skips}]"
    arguments = (suite, "--plugin-path", "given")
    env = {"HARNESS_PLUGIN_PATH": "nowhere:environment"}
    for folder in folders:
        write(f"{folder}/command.so", "broken")
        assert f"/{folder}/command.so" in harness.run(*arguments, env=env, status=3).case["message"]
        Path(f"{folder}/command.so").unlink()
    assert "unknown benchmark 'skips'" in harness.run(*arguments, env=env, status=2).err


def test_a_plugin_that_the_build_left_out_is_skipped(harness):
    write("heavy.left-out", "it needs libheavy\n")
    case = harness.one("use: heavy/x, params: {a: 1}", "--plugin-path", ".").case
    assert case["status"] == "skipped"
    assert "it needs libheavy" in case["message"]
    assert (
        "did you mean 'heavy'?" in harness.one("use: haevy/x", "--plugin-path", ".", status=2).err
    )


def test_the_supervisor_links_no_workload():
    linked = subprocess.check_output(["ldd", PROGRAM], text=True)
    assert "libyaml-cpp" in linked
    assert not any(name in linked for name in ("torch", "onnx", "avcodec", "libbenchmark"))


def test_the_examples(harness):
    harness("run", EXAMPLES / "examples.yaml", "--quick")
    results = read_results("harness-results/examples.json")
    slowest = max(results["cases"], key=lambda case: case["time"]["median"])
    assert messages(results, "slowest") == [f"the slowest case is {slowest['id']}"]
    assert Path("harness-results/examples.txt").read_text().count("ok ") == 6
    dedupe = results["cases"][2]
    assert [one["name"] for one in dedupe["ranges"]] == ["sort", "unique"]
    assert items(dedupe) == {"size": 40000}
    assert not messages(results["cases"][4], "finite")


def test_a_checker_hears_a_runtime_in_a_process_of_its_own(harness):
    entry = "use: events/logarithm, params: {of: -1}"
    case = harness.one(entry, "--quick", "--check", "events/finite", status=1).case
    assert messages(case, "finite") == ["log made a value that isn't finite"]
    assert len(case["processes"]) == 1
    harness.one(entry + ", checks: [{use: events, severity: warning}]", "--quick", status=0)


def test_a_checker_that_skips_stops_no_other(harness):
    entry = "use: events/logarithm, params: {of: -1}, checks: [probe/shy, events]"
    case = harness.one(entry, "--quick", status=1).case
    assert messages(case, "shy") == ["was skipped: there is no such device"]


def test_a_cases_env_can_help_its_plugin_load(harness):
    Path("deps").mkdir()
    build("cc", write("dep.c", "int dep;"), "deps/libdep.so")
    build("cc", EXAMPLES / "plain.c", "needy.so", "-Wl,--no-as-needed", "-Ldeps", "-ldep")
    suite = """
        plugin_path: .
        benchmarks:
          - {name: without, use: needy/count}
          - {name: with, use: needy/count, env: {LD_LIBRARY_PATH: deps}}
    """
    cases = harness.run(suite, "--quick", status=3).cases
    assert "libdep.so" in cases["without"]["message"]
    assert cases["with"]["status"] == "ok"


def test_a_checker_chooses_its_steps(harness):
    checks = "[{use: events/finite, params: {steps: 5}}]"
    harness.one(f"use: probe/scripted, params: {{log: log}}, checks: {checks}", "--quick")
    assert Path("log").read_text().split() == [":" + "b" * (2 + 6), ":" + "b" * (2 + 5)]


def test_a_tracer_sees_timed_ranges_and_the_results_say_so(harness):
    case = harness.run("""
        benchmarks: [{use: sorting/dedupe, measure: {processes: 1, samples: 2}}]
        reporters: [json, {use: probe/tracer, params: {log: log}}]
    """).case
    assert Path("log").read_text() == "+sort -sort +unique -unique " * 2
    assert case["traced_by"] == ["probe/tracer"]
    assert messages(case, "traced")


def test_a_benchmark_may_expand_into_cases(harness):
    cases = harness.one(
        "name: f, use: probe/family, params: {members: 3}", "--filter", "[12]"
    ).cases
    assert {id: case["counters"]["member"] for id, case in cases.items()} == {
        "f/member1": 1,
        "f/member2": 2,
    }
    assert cases["f/member1"]["findings"] == []
