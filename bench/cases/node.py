"""JavaScript: the cost of its frames, and tsc's hottest functions beside those of node --cpu-prof."""

import json
import shutil
import subprocess
from collections import Counter
from pathlib import Path

from harness import RINGSIDE, Bench, Command, Skip, own_cpu_seconds

ROOT = Path(__file__).resolve().parents[2]
TYPESCRIPT = Path("/usr/share/nodejs/typescript/lib")


def tsc(*node_flags: str) -> Command:
    """The compiler checks the first part of its own source, which has errors since it is cut."""
    Path("input.js").write_bytes((TYPESCRIPT / "tsc.js").read_bytes()[:2500000])
    return ["sh", "-c", 'node "$@"; true', "-", *node_flags, TYPESCRIPT / "tsc.js", "--noEmit", "--allowJs",
            "--checkJs", "--lib", "es2020", "--typeRoots", "none", "input.js"]


def our_shares() -> "Counter[str]":
    """As V8 counts: on the main thread, with native code as part of the function that called it."""
    counts: "Counter[str]" = Counter()
    for line in subprocess.run([RINGSIDE, "script", "--json"], check=True, stdout=subprocess.PIPE).stdout.splitlines():
        sample = json.loads(line)
        stack = [(frame.get("sym") or "", frame.get("dso")) for frame in sample.get("stack", [])]
        own = [name for name, file in stack if file == "[javascript]" and not name.startswith("Builtins_")]
        if sample["pid"] == sample["tid"] and own and not any("Heap::CollectGarbage" in name for name, _ in stack):
            counts[own[0].split(" ")[0]] += 1
    return counts


def their_shares() -> "Counter[str]":
    profile = json.loads(Path("tsc.cpuprofile").read_text())
    names = {node["id"]: node["callFrame"]["functionName"] or "<anonymous>" for node in profile["nodes"]}
    return Counter(names[node] for node in profile["samples"] if not names[node].startswith("("))


def run(bench: Bench) -> None:
    if not shutil.which("node") or not TYPESCRIPT.exists():
        raise Skip("needs nodejs and node-typescript")
    commands: dict[str, Command] = {"mixed.js": ["node", ROOT / "tests/workloads/node/mixed.js", "20"], "tsc": tsc()}
    for name, command in commands.items():
        native_own, native = own_cpu_seconds([RINGSIDE, "record", "--no-runtimes", "--", *command], None)
        own, program = own_cpu_seconds([RINGSIDE, "record", "--", *command], None)
        bench.at_most(f"Node, {name}: recorder CPU at 999 Hz", 100 * own / program, 5, "% of each busy CPU",
                      f"--no-runtimes: {100 * native_own / native:.2g}%")
    bench.at_most("Node, tsc: the program's CPU time beside --no-runtimes", 100 * (program / native - 1), 3, "% more")
    ours = our_shares()
    subprocess.run(tsc("--cpu-prof", "--cpu-prof-name=tsc.cpuprofile"), check=True, stdout=subprocess.DEVNULL)
    theirs = their_shares()
    gaps = [abs(count / theirs.total() - ours[name] / ours.total()) for name, count in theirs.most_common(10)]
    bench.at_most("Node, tsc: largest gap in the top ten functions", 100 * max(gaps), 3, "points", "node --cpu-prof")
