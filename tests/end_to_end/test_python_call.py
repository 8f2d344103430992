"""python/call."""

from pathlib import Path

import pytest
from driver import brief, needs_python, write

pytestmark = needs_python


def test_it_times_what_the_function_returns(harness):
    write("a.py", "import time\ndef make(seconds): return lambda: time.sleep(seconds)")
    case = brief(harness, "python/call", "setup: 'a.py:make', args: {seconds: 0.01}")
    assert case["time"]["median"] >= 0.01


def test_it_waits_for_pytorchs_devices(harness):
    write(
        "a.py",
        """
        import sys
        from unittest.mock import Mock

        def make():
            torch = sys.modules["torch"] = Mock()
            torch.cuda.device_count.return_value = 3
            torch._C._cuda_hasPrimaryContext = lambda index: index == 1
            torch.cuda.synchronize = lambda index: print(index, file=open("log", "a"))
            return int
        """,
    )
    brief(harness, "python/call", "setup: 'a.py:make'")
    assert set(Path("log").read_text().split()) == {"1"}


@pytest.mark.parametrize(
    ("name", "said"),
    [("fails", "ZeroDivisionError"), ("forgets", "must return"), ("fail", "mean 'fails'")],
)
def test_mistakes(harness, name, said):
    write("a.py", "def fails(): return lambda: 1 / 0\ndef forgets(): pass")
    assert said in brief(harness, "python/call", f"setup: 'a.py:{name}'", status=3)["message"]


@pytest.mark.parametrize(
    ("script", "said"),
    [
        ("def main(): pass", "(it has main). The harness doesn't run a script"),
        ("import not_installed", "`harness setup --python PATH`"),
        ("import sys; sys.exit(2)", 'under `if __name__ == "__main__":`'),
    ],
)
def test_a_script_given_as_it_is(harness, script, said):
    write("a.py", script)
    assert said in brief(harness, "python/call", "setup: a.py", status=3)["message"]
