"""The html reporter, in a browser."""

import json
import re
import statistics
from pathlib import Path

import pytest
from browser import chromium
from driver import RESULTS, wait_until, write

ENTER, TAB = "\ue007", "\ue004"
NAMES = "#cases .opener"
HEADINGS = "#cases > .table > .scroller > table > thead"


@pytest.fixture(scope="module")
def browser():
    with chromium() as opened:
        yield opened


@pytest.fixture
def page(browser):
    yield browser
    assert browser.complaints() == []


def case(id, median=1.0, samples=None, warmup=(), **more):
    samples = samples or [median * 0.99, median, median * 1.01]
    time = dict.fromkeys(("median", "mean", "p10", "p90", "p99"), statistics.median(samples))
    time |= {"min": min(samples), "max": max(samples), "stddev": 0}
    processes = [{"iterations": 1, "samples": samples, "warmup": warmup}] * 2
    return {"id": id, "status": "ok", "time": time, "processes": processes, **more}


def finding(severity, check, message="m"):
    return {"severity": severity, "check": check, "message": message}


def a_range(name, share):
    return {"name": name, "path": name.split("/"), "share": share}


def render(harness, cases, schema="results", **more):
    write("r.json", json.dumps({"schema": f"harness.{schema}/1", "cases": cases, **more}))
    harness("report", "r.json", "--report", "html=r.html")
    return "r.html"


def middle(box):
    return box["left"] + box["width"] / 2


def test_a_run_leads_with_what_went_wrong(harness, page):
    suite = """
        title: Nightly
        benchmarks:
          - {name: facts, use: probe/chatty}
          - {name: step, use: probe/phased, matrix: {backward: [0.25, 1.5]}}
          - {name: broken, use: command/run, params: {cmd: "echo out of memory >&2; exit 4"}}
    """
    run = harness.run(suite, "--report", "html", "--quick", status=3)
    page.open("harness-results/suite.html")
    assert page.texts("h1") == ["Nightly"]
    assert page.texts(".verdict.error")[0].startswith("3 ok, 1 failed")
    assert page.texts("#findings .note a")[0] == "broken"
    assert page.texts("#findings pre") == ["out of memory"]
    assert page.texts("#slowest b") == ["2.00 s", "750 ms"]
    assert page.texts("#slowest .key span")[:2] == ["backward 75.0%", "forward 25.0%"]
    assert run.results["machine"]["cpu"] in page.texts("#machine dd")
    assert page.texts(".details") == []
    page.click("#case-1 .opener")
    assert {"bytes_moved", "2.00 KiB", "名前", "3.00 MiB"} <= set(page.texts(".details td"))

    harness("report", RESULTS, "--report", "html=again.html")
    assert Path("again.html").read_text() == Path("harness-results/suite.html").read_text()


def test_findings_are_ranked_and_those_alike_fold(harness, page):
    cases = [case(f"c{n}", findings=[finding("warning", "noise")]) for n in range(30)]
    cases[20]["findings"].append(finding("error", "budget"))
    page.open(render(harness, cases, findings=[finding("info", "bottleneck")]))
    assert page.texts("#findings b") == ["budget", "bottleneck", "noise"]
    assert page.texts("#findings summary") == ["29 more like this"]
    page.click("#findings summary")
    assert len(page.texts("#findings .note")) == 32


def test_samples_show_by_process_with_their_warm_up(harness, page):
    samples = [1e-3, 1.1e-3] * 10_000
    samples[12_345] = 5e-3
    page.open(render(harness, [case("a", samples=samples, warmup=[0.5, 1.2e-3])]), "#case-1")
    captions = page.texts("figcaption span")
    assert "warm-up, off the scale up to 500 ms" in captions
    assert "2 more are off the scale, up to 5.00 ms" in captions
    assert len(page.boxes("rect.warmup")) == 2
    (dots,) = page.each(".dots.c0", "e.getAttribute('d')")
    heights = [int(y) for y in re.findall(r" (\d+)h", dots)]
    assert len(heights) < 1000
    assert heights.count(min(heights)) == 2, "each process keeps its one outlier"
    (bars,) = page.each(".bars", "e.getAttribute('d')")
    assert len(set(re.findall(r"[ML](\d+) ", bars))) == 4, "two bars"


def test_ranges_stack_by_their_shares(harness, page):
    nested = [a_range("a", 0.5), a_range("a/b", 0.25), a_range("c", 0.2)]
    threaded = [a_range("a", 1.5), a_range("c", 0.5)]
    path = render(harness, [case("nested", ranges=nested), case("threaded", ranges=threaded)])
    for anchor, widths in (("#case-1", [0.5, 0.25, 0.2]), ("#case-2", [0.75, 0.25])):
        page.open(path, anchor)
        (whole,) = page.boxes(".stack")
        found = [box["width"] / whole["width"] for box in page.boxes(".stack span")]
        assert found == pytest.approx(widths, abs=0.01)


def test_each_numeric_axis_gets_a_curve(harness, page):
    cases = [
        case(f"m/file=a/{file}/size={size}/workers={workers}", count * 1e-6 / (workers + 1))
        for file in "xy"
        for size, count in (("4KiB", 4096), ("256", 256), ("1KiB", 1024))
        for workers in (0, 1)
    ]
    page.open(render(harness, [*cases, case("alone/size=1"), {"id": "m/n=1", "status": "failed"}]))
    assert page.texts("#curves h3") == ["m by size", "m by workers"]
    first = "#curves figure:first-child"
    assert page.texts(f"{first} text.x") == ["256", "1KiB", "4KiB"]
    assert "file=a/y/workers=1" in page.texts(f"{first} figcaption span")
    small, medium, large = page.boxes(f"{first} circle.c0")
    for side in ("left", "top"):  # in proportion, so straight on logarithmic axes
        assert medium[side] == pytest.approx((small[side] + large[side]) / 2, abs=1)
    assert large["top"] < small["top"]
    page.click(f"{first} circle.c3")  # which is drawn last
    wait_until(lambda: page.texts(".open .opener") == ["m/file=a/y/size=256/workers=1"])


def test_tables_sort_by_value(harness, page):
    cases = [case("b10", 2e-3), {"id": "c", "status": "crashed"}, case("b9", 1.5), case("a", 9e-7)]
    page.open(render(harness, cases))
    for order in (["b9", "b10", "a", "c"], ["a", "b10", "b9", "c"], ["b10", "c", "b9", "a"]):
        page.click(f"{HEADINGS} th:nth-child(2) button")
        assert page.texts(NAMES) == order
    page.click(f"{HEADINGS} th:first-child button")
    assert page.texts(NAMES) == ["a", "b9", "b10", "c"]


def test_a_long_section_folds_filters_and_sorts_on_its_own(harness, page):
    section = {
        "title": "Ops",
        "kind": "table",
        "columns": [{"name": "op"}, {"name": "time", "unit": "s"}],
        "rows": [[f"op{n}", n * 1e-5] for n in range(400)],
    }
    page.open(render(harness, [case("a", sections=[section]), case("b")]), "#case-1")
    ops = ".block:last-child"
    assert len(page.texts(f"{ops} tbody")) == 15
    page.click(f"{ops} th.number button")
    assert page.texts(f"{ops} td")[:2] == ["op399", "3.99 ms"]
    page.find(f"{ops} input").send_keys("OP2")
    assert page.texts(f"{ops} output") == ["111 of 400"]
    page.click(f"{ops} .unfold")
    assert len(page.texts(f"{ops} tbody")) == 111
    assert page.texts(NAMES) == ["a", "b"]


def test_a_thousand_cases_by_keyboard(harness, page):
    cases = [case(f"m/a={n // 40}/b={n % 40}", (n + 1) * 1e-3) for n in range(1000)]
    page.open(render(harness, cases))
    assert len(page.texts(NAMES)) == 50
    assert len(page.texts("#curves figure")) == 6
    page.press("/")
    page.press("b=39 a=12")
    assert page.texts(NAMES) == ["m/a=12/b=39"]
    page.press(TAB * 11, ENTER)  # past the ten headings
    assert page.texts(".open h3")[0] == "Distribution"
    page.find("#slowest a").send_keys(ENTER)  # which the filter and the fold both hide
    wait_until(lambda: page.texts(".open .opener:focus") == ["m/a=24/b=39"])
    assert 0 < page.boxes("#case-1000")[0]["top"] < 900


def test_a_comparison_shows_ratios_against_the_threshold(harness, page):
    def row(id, verdict, ratio, **more):
        change = {"base": 1, "new": ratio, "ratio": ratio, "ci": [ratio - 0.02, ratio + 0.02]}
        return {"id": id, "verdict": verdict, "threshold": 0.05, **change, **more}

    moved = [{"name": "backward", "base": 0.5, "new": 0.7, "ratio": 1.4}]
    cases = [
        row("steady", "same", 1.0),
        row("won", "faster", 0.9),
        row("slid", "slower", 1.1, fails=True),
        row("fell", "slower", 1.2, fails=True, ranges=moved),
        {"id": "gone", "verdict": "missing", "fails": True},
    ]
    page.open(render(harness, cases, "comparison"))
    assert page.texts(".verdict.error") == ["The gate fails: 2 slower, 1 faster, 1 same, 1 missing"]
    assert page.texts("#findings p")[0] == "+20.0%, from 1.00 s to 1.20 s: backward +40.0%"
    assert page.texts(NAMES) == ["fell", "slid", "gone", "won", "steady"]
    band = page.boxes(".threshold")[0]
    per_pixel = 0.1 / band["width"]
    whiskers = page.boxes(".whisker")
    changes = [(middle(box) - middle(band)) * per_pixel for box in whiskers]
    assert changes == pytest.approx([0.2, 0.1, -0.1, 0], abs=0.005)
    assert whiskers[0]["width"] * per_pixel == pytest.approx(0.04, abs=0.005)
    page.click("#case-1 .opener")
    assert {"Range backward", "700 ms"} <= set(page.texts(".details td"))


@pytest.mark.parametrize("schema", ["results", "comparison"])
def test_users_text_stays_text(harness, page, schema):
    nasty = '<!--</title></script><u id="in\' x="><img src=x>&amp;\u202eשלום\x1b' + "w" * 300
    shown = nasty.replace("\u202e", "\\u202e").replace("\x1b", "\\x1b")
    notes = {"findings": [finding("error", nasty, nasty)], "sample_input": nasty}
    table = {"title": nasty, "kind": "table", "columns": [{"name": nasty}], "rows": [[nasty]]}
    ranges = [{"name": nasty, "path": [nasty], "share": 1, "ratio": 2}]
    axis = nasty.replace("/", "").replace("=", "")
    cases = [case(f"{axis}/{axis}={n}", sections=[table], ranges=ranges, **notes) for n in (1, 2)]
    cases.append({"id": nasty, "status": "failed", "message": nasty, "stderr": nasty})
    cases = [{**one, "verdict": "failed", "reason": nasty} for one in cases]
    path = render(harness, cases, schema, title=nasty, machine={"cpu": nasty, "cpus": 1})
    page.open(path, "#case-1", width=360)
    assert page.driver.title == shown
    assert page.texts(NAMES)[2] == shown
    assert shown in page.texts(".open .note p")
    assert shown in page.texts("#machine dd")
    assert page.each("html", "e.querySelectorAll('u, img, body script').length") == [0]
    assert page.fits()


def test_light_and_dark_are_both_readable(harness, page):
    def luminance(colour):
        scale = 255 if colour.startswith("rgb") else 1
        parts = [float(part) / scale for part in re.findall(r"[\d.]+", colour)[:3]]
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in parts]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]

    def background():
        return luminance(page.each("section", "getComputedStyle(e).backgroundColor")[0])

    notes = [finding(severity, "x") for severity in ("error", "warning", "info")]
    path = render(harness, [case("a", findings=notes)])
    for scheme in ("light", "dark"):
        page.open(path, scheme=scheme)
        assert (background() > 0.5) == (scheme == "light")
        for colour in set(page.each("td, th, a, .badge, .hint", "getComputedStyle(e).color")):
            darker, lighter = sorted((luminance(colour), background()))
            assert (lighter + 0.05) / (darker + 0.05) >= 4.5, "WCAG's least contrast for text"
    page.click(".theme")
    assert background() > 0.5


def test_everything_shows_without_scripts(harness, page):
    page.open(render(harness, [case(f"c{n}") for n in range(60)]), scripts=False)
    assert len(page.texts(".details")) == 60
    assert page.texts("input, .unfold") == []


def test_odd_numbers_and_empty_documents(harness, page):
    odd = ([0.0], [5e-324, 1e-9], [-1.0, 1.0], [1e-300, 1e300], [-1.7e308, 1.7e308, 0], [7.0] * 3)
    cases = [case(f"a/n={n}", samples=samples) for n, samples in enumerate(odd)]
    cases.append(case("bare") | {"processes": [{"iterations": 1, "samples": []}]})
    page.open(render(harness, cases), scripts=False)
    assert len(page.texts("#cases figure")) == 2 * len(odd)
    assert not re.search(r"\b(nan|inf)\b", Path("r.html").read_text())
    page.open(render(harness, [], complete=False))
    assert page.texts(".verdict.warning") == ["Interrupted: no cases"]


@pytest.mark.parametrize("schema", ["results", "comparison"])
def test_merged_shards_show_each_host(harness, page, schema):
    machines = [{"host": f"node{n}", "cpu": f"model {n}", "cpus": 4} for n in (1, 1, 2)]
    cases = [case(f"c{n}", verdict="same", machine=one) for n, one in enumerate(machines)]
    page.open(render(harness, cases, schema, machine=machines[0]), "#case-3")
    assert page.texts("#machine dd") == ["node1", "model 1", "4", "node2", "model 2", "4"]
    assert page.texts(".open dd") == ["node2"]


def test_the_conclusion_is_the_banner(harness, page):
    verdict = finding("info", "bottleneck", "input is the bottleneck, at 1.5 s. More.\nNext: this.")
    page.open(render(harness, [case("a")], findings=[verdict]))
    assert page.texts(".verdict") == ["input is the bottleneck, at 1.5 s."]
    page.open(render(harness, [{"id": "a", "status": "failed"}], findings=[verdict]))
    assert page.texts(".verdict") == ["1 failed", "input is the bottleneck, at 1.5 s."]


def test_ratios_are_plotted_on_one_logarithmic_scale(harness, page):
    cases = [case("a")] + [
        case(id, relative={"to": "a", "ratio": ratio, "ci": [ratio / 1.1, ratio * 1.1]})
        for id, ratio in (("b", 0.5), ("c", 2))
    ]
    page.open(render(harness, cases))
    assert page.texts(".verdict")[0] == "b: 2.00× faster, ±9.5%, than a"
    one = middle(page.boxes("#relative .zero")[0])
    faster, slower = map(middle, page.boxes("#relative .whisker"))
    assert slower - one > 20
    assert one - faster == pytest.approx(slower - one, abs=1)
