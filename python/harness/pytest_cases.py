"""python/pytest: lists the tests that use the `benchmark` fixture, and runs one of them."""

import contextlib
import io
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from . import events
from .errors import EndedError, MistakeError
from .state import State

try:
    import pytest
except ModuleNotFoundError:
    raise MistakeError(
        "this Python has no pytest; `pip install pytest`, or choose one with --python PATH"
    ) from None

from .pytest_fixture import Benchmark


class Session:
    """A pytest plugin. A test's name is its path from the folder of `tests`, and what follows."""

    def __init__(self, state: State) -> None:
        self.state = state
        self.tests = Path(str(state.path("tests"))).resolve()
        self.folder = self.tests if self.tests.is_dir() else self.tests.parent
        self.root = self.folder
        self.scratch = ""
        self.reports: dict[str, Any] = {}  # of what failed or was skipped, by name

    def name_of(self, nodeid: str) -> str:
        file, separator, rest = nodeid.partition("::")
        return os.path.relpath(self.root / file, self.folder) + separator + rest

    def run(self, target: Path, *more: str) -> None:
        if cwd := self.state.path("cwd"):
            os.chdir(cwd)
        errors = io.StringIO()
        with tempfile.TemporaryDirectory() as self.scratch, contextlib.ExitStack() as scope:
            if "--collect-only" in more:  # where pytest says what is wrong with its settings
                scope.enter_context(contextlib.redirect_stderr(errors))
            own = [str(target), "--capture=no", "-o", f"cache_dir={self.scratch}", *more]
            status = pytest.main([*self.state.param("args"), *own], plugins=[self])
        if status in (pytest.ExitCode.USAGE_ERROR, pytest.ExitCode.INTERNAL_ERROR):
            cause = errors.getvalue().strip() or pytest.ExitCode(status).name
            raise MistakeError(f"pytest can't run {target}: {cause}")

    @pytest.hookimpl(hookwrapper=True)
    def pytest_load_initial_conftests(self, early_config: Any, args: list[str]) -> Iterator[None]:
        """A project's settings may turn on plugins that slow the test or run it elsewhere."""
        known = early_config.known_args_namespace
        if hasattr(known, "no_cov"):
            known.no_cov = True
            args.append("--no-cov")
        if hasattr(known, "numprocesses"):
            args += ["-n0", "--dist=no"]
        if hasattr(known, "benchmark_storage"):  # it makes that folder as it starts
            args.append(f"--benchmark-storage={self.scratch}")
        if early_config.pluginmanager.hasplugin("timeout"):
            args.append("--timeout=0")
        yield

    @pytest.hookimpl(tryfirst=True)
    def pytest_configure(self, config: Any) -> None:
        self.root = config.rootpath.resolve()
        config.addinivalue_line("markers", "benchmark: options for the benchmark fixture")

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self, session: Any) -> None:
        """pytest-benchmark has declared its options and hooks by now, and does nothing more."""
        if session.config.pluginmanager.hasplugin("benchmark"):
            session.config.pluginmanager.unregister(name="benchmark")
        session.config.pluginmanager.register(Fixtures(self.state), "harness-fixtures")

    def pytest_collectreport(self, report: Any) -> None:
        if not report.passed:
            self.reports[self.name_of(report.nodeid)] = report


class Fixtures:
    """Registered last, so that its fixture replaces any other plugin's."""

    def __init__(self, state: State) -> None:
        self.state = state

    @pytest.fixture
    def benchmark(self, request: Any) -> Iterator[Benchmark]:
        fixture = Benchmark(self.state, request.node)
        yield fixture
        for name, value in fixture.extra_info.items():
            if isinstance(value, int | float) and not isinstance(value, bool):
                self.state.counter(str(name), value)

    @pytest.fixture
    def benchmark_weave(self, benchmark: Benchmark) -> Any:
        return benchmark.weave


class Listing(Session):
    names: list[str]

    def pytest_collection_finish(self, session: Any) -> None:
        tests = [one for one in session.items if "benchmark" in getattr(one, "fixturenames", ())]
        self.names = [self.name_of(test.nodeid) for test in tests]


class Running(Session):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.name: str = state.param("test")
        self.fixture: Benchmark | None = None
        self.is_found = False

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        items[:] = [test for test in items if self.name_of(test.nodeid) == self.name]
        self.is_found = bool(items)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, item: Any, call: Any) -> Iterator[None]:
        self.fixture = (getattr(item, "funcargs", None) or {}).get("benchmark", self.fixture)
        outcome: Any = yield
        report = outcome.get_result()
        if not report.passed and not (call.excinfo and call.excinfo.errisinstance(EndedError)):
            self.reports.setdefault(self.name, report)


def list_tests(state: State) -> None:
    if state.param("test") is not None:
        return
    listing = Listing(state)
    listing.names = []
    listing.run(listing.tests, "--collect-only")
    # A file that can't be collected stays a case, so that its tests don't vanish in silence.
    names = [*listing.names, *listing.reports]
    if not names:
        raise MistakeError(f"no test in {listing.tests} uses the `benchmark` fixture")
    for name in sorted(names, key=lambda one: one.partition("::")[0]):
        state.add_case(name, {"test": name})


def measure_test(state: State) -> None:
    events.watch_any_code(state.host)
    running = Running(state)
    running.run(running.folder / running.name.partition("::")[0], "--tb=short")
    for report in running.reports.values():
        if report.failed:
            crash = getattr(report.longrepr, "reprcrash", None)
            text = report.longreprtext.strip()
            headline = (
                crash.message.splitlines()[0] if crash else text.splitlines()[-1].lstrip("E ")
            )
            raise MistakeError(f"the test failed: {headline}\n{text}")
        if hasattr(report, "wasxfail"):
            state.skip(f"the test failed as expected: {report.wasxfail}".rstrip(": "))
        state.skip(str(report.longrepr[2]).removeprefix("Skipped: "))
    if not running.is_found:
        raise MistakeError(
            f"pytest finds no test '{running.name}'. If its parameters have other ids in each "
            "process, give them fixed ones"
        )
    if not getattr(running.fixture, "is_used", False):
        state.skip("the test doesn't call its `benchmark` fixture")
