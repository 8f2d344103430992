"""The bundled reporters, and the commands that only print."""

import contextlib
import json
import os
import pty
import re
import termios
from pathlib import Path

import pytest
from driver import RESULTS, messages, read_results, without_files, write

MARKDOWN = Path("harness-results/suite.md")
STATISTICS = ("median", "mean", "stddev", "min", "max", "p10", "p90", "p99")
SPREAD = """
    title: Sizes
    benchmarks: [{name: t, use: probe/scripted, matrix: {seconds: [2e-9, 0.00003, 0.4, 5]}}]
"""


def on_terminal(harness, suite, columns=120, **env):
    master, slave = pty.openpty()
    termios.tcsetwinsize(slave, (24, columns))
    env = {"TERM": "xterm", **env}
    process = harness.start("run", write("suite.yaml", suite), stdout=slave, env=env)
    os.close(slave)
    seen = b""
    with contextlib.suppress(OSError):  # Linux ends a terminal's stream with EIO
        while chunk := os.read(master, 4096):
            seen += chunk
    os.close(master)
    assert process.wait() == 0
    return seen.decode()


def test_the_console_is_plain_and_aligned_on_a_pipe(harness):
    run = harness.run(SPREAD, "--details")
    assert not re.search("[\x1b\r]", run.out)
    assert run.out.startswith("[1/4] t/seconds=2e-9 (reported time): 2.00 ns")
    for text in ("Sizes", run.results["date"], "seconds=0.4, spread=0"):
        assert text in run.out
    table = run.out[run.out.index("\nCase ") + 1 :].splitlines()[:5]
    cells = ["Median", "2.00 ns", "30.0 µs", "400 ms", "5.00 s"]
    assert len({line.index(cell) + len(cell) for line, cell in zip(table, cells, strict=True)}) == 1


def test_a_terminal_gets_colour_and_a_bar_that_fits(harness):
    seen = on_terminal(harness, SPREAD, columns=60)
    assert re.search(r"█.* ETA \d+:\d\d", seen)
    assert "\x1b[36m" in seen
    lines = re.split("[\r\n]", re.sub("\x1b\\[\\d*[mK]", "", seen))
    assert max(len(line) for line in lines if "ETA" in line or line.startswith("Case ")) <= 60


def test_no_color(harness):
    seen = on_terminal(harness, SPREAD, NO_COLOR="1")
    assert "ETA" in seen
    assert not re.search("\x1b\\[\\d+m", seen)


def stored_with_findings():
    def case(id, *findings):
        keys = ("severity", "check", "message")
        found = [dict(zip(keys, finding, strict=True)) for finding in findings]
        return {"id": id, "status": "ok", "findings": found}

    cases = [case(f"c{n}", ("warning", "noise", f"shaky {n}")) for n in range(20)]
    cases[7]["time"] = dict.fromkeys(STATISTICS, 1) | {"ci95": [0.5, 1.5]}
    cases += [case(f"b{n}", ("error", "budget", f"over {n}")) for n in range(6)]
    cases += [case(f"d{n}", ("warning", "device", f"no GPU {n}")) for n in range(2)]
    answer = {"severity": "info", "check": "bottleneck", "message": "the loader"}
    results = {"schema": "harness.results/1", "cases": cases, "findings": [answer]}
    return write("r.json", json.dumps(results))


def test_the_console_ends_with_what_matters_most(harness):
    out = harness("report", stored_with_findings(), "--details").out
    assert out[out.index("warning:") :].splitlines() == [
        "warning: c7 [noise]: shaky 7",
        "    and 19 more cases like this, in the Markdown, HTML and JSON reports",
        "warning: d0 [device]: no GPU 0",
        "warning: d1 [device]: no GPU 1",
        "",
        "conclusion: [bottleneck]: the loader",
        "",
        *[f"error: b{n} [budget]: over {n}" for n in range(6)],
        "",
        "28 ok",
    ]


def test_markdown_begins_with_what_matters_most(harness):
    page = harness("report", stored_with_findings(), "--markdown", "-").out
    assert page[page.index("- **Error") : page.index("\n| Case")].splitlines() == [
        *[f"- **Error:** b{n}: over {n}" for n in range(5)],
        "- **More:** 2, under Findings",
        "- **Warnings:** device (2), noise (20)",
    ]
    assert len(re.findall(r"^\| (error|info|warning) ", page, re.M)) == 29


@pytest.mark.parametrize(
    ("row", "line"),
    [
        ({"verdict": "same", "base": 1, "new": 1}, "passes: 1 same"),
        ({"verdict": "added"}, "passes, but nothing was compared: 1 added"),
        ({"verdict": "inconclusive"}, "passes, but is undecided: 1 inconclusive"),
        ({"verdict": "inconclusive", "fails": True}, "fails: 1 inconclusive"),
    ],
)
def test_a_pass_that_shows_nothing_says_so(harness, row, line):
    write("c.json", json.dumps({"schema": "harness.comparison/1", "cases": [{"id": "a", **row}]}))
    assert harness("report", "c.json").out.endswith(f"The gate {line}\n")


def test_a_terminal_breaks_a_message_between_words(harness):
    suite = "benchmarks: [{name: t, use: probe/empty}]"
    seen = on_terminal(harness, suite, columns=50, NO_COLOR="1")
    (message,) = messages(read_results()["cases"][0], "optimized-away")
    start = seen.index("warning: t [optimized-away]")
    lines = re.match(r".*(\n    .*)+", seen[start:].replace("\r", ""))[0].splitlines()
    assert max(map(len, lines)) <= 50
    assert " ".join(map(str.strip, lines)) == f"warning: t [optimized-away]: {message}"


def test_results_show_before_the_run_ends(harness):
    suite = "benchmarks: [{name: a, use: probe/skips}, {use: faulty/bad, params: {fault: hang}}]"
    process = harness.start("run", write("suite.yaml", suite), "--details")
    assert process.stdout.readline() == "[1/2] a: skipped\n"


def test_a_large_result_does_not_crowd_out_the_next_line(harness):
    suite = """
        defaults: {measure: {processes: 1, warmup: 0}}
        benchmarks: [{use: sum/sum, measure: {samples: 400000}}, {use: probe/skips}]
    """
    assert "[2/2] probe/skips" in harness.run(suite, "--details").out


def test_verbose_shows_each_sample_and_the_quieter_logs(harness):
    suite = "benchmarks: [{name: a, use: probe/scripted}, {name: b, use: probe/chatty}]"
    quiet, verbose = harness.run(suite), harness.run(suite, "-v")
    assert len(re.findall(r"^a  process \d  sample \d: 1.00 ms$", verbose.out, re.M)) == 15
    assert "sample 1" not in quiet.out
    assert "warning: b: warned: hello" in quiet.err
    assert ("told: hello" in quiet.err, "told: hello" in verbose.err) == (False, True)


def test_markdown(harness):
    run = harness.one("name: c, use: probe/chatty", "--title", "Nightly")
    page = MARKDOWN.read_text()
    assert page.startswith(f"# Nightly\n\n- **Date:** {run.results['date']}\n")
    assert "- **Parameters:** text=hello, fail=false, timed=false\n" in page
    assert "| bytes_moved | 2.00 KiB |\n" in page
    assert (
        "| hello |    took |     held |\n"
        "| ----- | ------: | -------: |\n"
        "| hello | 2.50 ms | 3.00 MiB |\n"
        "| 名前  |  12.0 s |      1 B |\n"
    ) in page


def test_users_text_stays_text(harness):
    nasty = "a|b <i>&amp; *c* _d_ `e` [f](g) \\\n# h \x1b[2J"
    text = json.dumps(nasty)
    suite = f"""
        benchmarks:
          - {{name: {text}, use: probe/chatty, params: {{text: {text}, fail: yes}}}}
          - {{use: command/run, params: {{cmd: [sh, fence.sh]}}}}
    """
    write("fence.sh", "echo '```' >&2; exit 1")
    run = harness.run(suite, "--title", nasty, status=3)
    assert run.cases[nasty]["message"] == nasty
    assert "\x1b" not in run.out + run.err
    page = MARKDOWN.read_text()
    escaped = r"a\|b &lt;i&gt;&amp;amp; \*c\* \_d\_ \`e\` \[f\](g) \\<br>\# h \\x1b\[2J"
    assert page.count(escaped) == page.count("[2J") > 8
    assert "````text\n```\n````\n" in page


def test_where_reports_go(harness):
    write(
        "sub/suite.yaml",
        """
        name: a/b
        benchmarks: [{use: probe/skips}]
        reporters: [markdown, {use: json, params: {path: new/r.json}}]
        """,
    )
    assert harness("run", "sub/suite.yaml", "--out", "x/y").out == ""
    assert Path("x/y/a-b.md").exists()
    assert read_results("sub/new/r.json")["suite"] == "a/b"

    Path("sub/new/r.json").unlink()
    harness("run", "sub/suite.yaml", "--json", "deep/er/r.json", "--report", "readers=s.txt")
    assert Path("deep/er/r.json").exists()
    assert not Path("sub/new/r.json").exists()
    assert Path("s.txt").read_text() == "skipped probe/skips\n"


def test_json_on_standard_output_has_it_to_itself(harness):
    run = harness.one("use: probe/scripted", "--json", "-")
    assert json.loads(run.out)["cases"][0]["status"] == "ok"
    assert "Median" in run.err


def test_report_renders_a_stored_run_the_same(harness):
    first = harness.run(SPREAD)
    assert without_files(first.out) == harness("report", RESULTS).out
    harness("report", RESULTS, "--markdown", "again.md", "--json", "again.json")
    assert Path("again.md").read_text() == MARKDOWN.read_text()
    assert Path("again.json").read_text() == RESULTS.read_text()
    assert harness("report", RESULTS, "--title", "Renamed").out.startswith("Renamed\n")


def test_report_takes_a_file_with_fewer_or_more_fields(harness):
    stored = {"schema": "harness.results/1", "later": 1, "cases": [{"id": "a", "status": "ok"}]}
    Path("r.json").write_bytes(json.dumps(stored).encode("utf-16"))
    assert "1 ok" in harness("report", "r.json").out
    assert json.loads(harness("report", "r.json", "--json", "-").out) == stored


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "it is empty"),
        ('{"schema": "harness.results/1", "cases": [', "unexpected end of input"),
        ("[]", "isn't harness results"),
        ('{"schema": "harness.results/2"}', "use a newer harness"),
        ('{"schema": "harness.results/1", "cases": [{"id": 1}]}', "cases.0.id: expected text"),
    ],
)
def test_report_refuses_a_bad_file(harness, text, said):
    assert said in harness("report", write("r.json", text), status=2).err


def test_list_and_check_run_nothing(harness):
    suite = "benchmarks: [{name: a, use: probe/scripted, matrix: {log: [x, y]}}]"
    assert harness.ids(suite, "--filter", "=y$") == ["a/log=y"]
    assert harness("check", "suite.yaml").out == "suite.yaml: 2 cases, no mistakes\n"
    assert [path.name for path in Path().iterdir()] == ["suite.yaml"]


def test_plugins(harness):
    shown = harness("plugins", "probe").out
    assert "probe/echo (benchmark): Shows its parameters" in shown
    assert re.search(r'text +Any text \[string, default ""\]', shown)
    assert "[string, one of fast exact, default fast]" in shown
    assert "command/run" in harness("plugins").out
    assert "did you mean 'probe'?" in harness("plugins", "prob", status=2).err


def test_doctor(harness):
    shown = harness("doctor").out
    assert f"{os.cpu_count()} CPUs" in shown
    assert re.search(r"probe +ok, 1.2 with probelib 3.4", shown)
