"""What freezing a release and testing against one both do. Paths are from the current folder."""

import hashlib
import json
import re
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SDK = ROOT / "harness/sdk/include"
SUITE = "suites/suite.yaml"
ENV = {"FROM_OUTSIDE": "kept out of the results"}
SIDES = ("--filter", "timed|ends", "--new-set", "seconds=0.003", "--measure", "processes=6")
SCHEMAS = {
    "suite": ROOT / "suites/suite.schema.json",
    "results": ROOT / "harness/results/results.schema.json",
    "comparison": ROOT / "harness/results/comparison.schema.json",
    "history": ROOT / "harness/results/history.schema.json",
    "bisection": ROOT / "harness/results/bisection.schema.json",
}


def compile_plugins(release, include, *flags):
    """Builds each of a release's plugins as built/NAME.so, with just `include` for headers."""
    Path("built").mkdir(exist_ok=True)
    for source in sorted((release / "plugins").iterdir()):
        compiler = ("cc", "-std=c99") if source.suffix == ".c" else ("c++", "-std=c++17")
        output = ("-shared", "-fPIC", "-o", f"built/{source.stem}.so")
        subprocess.run([*compiler, *flags, "-I", include, source, *output], check=True)


def lay_out(release):
    """The release's suites, beside its plugins as its own headers build them."""
    shutil.copytree(release / "suites", "suites")
    compile_plugins(release, release / "include")


def checksums(release):
    """As sha256sum prints them."""
    files = sorted(one for one in release.rglob("*") if one.is_file() and one.name != "SHA256SUMS")
    return "".join(
        f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.relative_to(release)}\n"
        for file in files
    )


def flags(program):
    """Each command's flags, as "run --filter VALUE"."""

    def help_of(*command):
        return subprocess.check_output([program, *command, "--help"], text=True)

    commands = re.search(r"^subcommands:\n(.*?)\n\n", help_of(), re.I | re.M | re.S)[1]
    for command in ["", *re.findall(r"^  (\w+)", commands, re.M)]:
        options = help_of(*command.split()).partition("EXAMPLES:")[0]
        listed = r"^ {2,10}((?:-\w, *)?--[\w-]+)( (?!Needs:|Excludes:)\S)?"
        for names, form in re.findall(listed, options, re.M):
            for name in re.findall(r"[\w-]+", names):
                yield f"{command} {name}{' VALUE' if form else ''}".strip()


def schema_paths(schema, node, path="", within=()):
    """The keys that a JSON Schema describes, as "cases[].status", and their choices after a =."""
    if not isinstance(node, dict):
        return
    if "$ref" in node and node["$ref"] not in within:
        target = schema
        for step in node["$ref"].split("/")[1:]:
            target = target[step]
        yield from schema_paths(schema, target, path, (*within, node["$ref"]))
    yield from (f"{path}={choice}" for choice in node.get("enum", []))
    for key, inner in node.get("properties", {}).items():
        yield f"{path}.{key}"
        yield from schema_paths(schema, inner, f"{path}.{key}", within)
    yield from schema_paths(schema, node.get("items"), f"{path}[]", within)
    yield from schema_paths(schema, node.get("additionalProperties"), f"{path}.*", within)
    for inner in [one for key in ("allOf", "anyOf", "oneOf") for one in node.get(key, [])]:
        yield from schema_paths(schema, inner, path, within)


def interface(program):
    """Every flag, suite key and JSON field, one to a line."""
    lines = {f"harness {flag}" for flag in flags(program)}
    for name, file in SCHEMAS.items():
        schema = json.loads(file.read_text())
        lines.update(schema_paths(schema, schema, name))
    return sorted(lines)
