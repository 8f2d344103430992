"""JUnit XML, as a strict parser and GitLab read it."""

import json
from xml.etree import ElementTree

from driver import write


def test_every_character_is_well_formed_and_the_cause_is_in_the_element(harness):
    odd = "".join(map(chr, [*range(1, 0xA1), 0x2028, 0xFFFD, 0xFFFE, 0xFFFF, 0x10FFFF])) + "]]>"
    write("complain.sh", r"printf 'the real cause \357\277\276 \377 \355\240\200 \000' >&2; exit 1")
    entry = {"name": odd, "use": "command/run", "params": {"cmd": "sh complain.sh"}}
    escaped = json.dumps({"title": odd, "benchmarks": [entry]}).replace(
        "\\udbff\\udfff", "\\U0010ffff"
    )
    harness.run(escaped, "--report", "junit=run.xml", status=3)
    harness("ab", "suite.yaml", "--new-env", "A=1", "--report", "junit=ab.xml", status=3)
    for name in ("run.xml", "ab.xml"):
        (test,) = ElementTree.parse(name).iter("testcase")
        assert "\\ufffe\\uffff\U0010ffff]]>" in test.get("name")
        assert "exited with status 1" in test.find("error").text
        assert "the real cause \\ufffe" in test.find("error").text
