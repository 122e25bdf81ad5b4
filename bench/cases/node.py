"""JavaScript: the cost of its frames, and tsc's hottest functions beside those of node --cpu-prof."""

import json
import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path

from harness import RINGSIDE, Bench, Command, Skip
from runtimes import largest_gap, measure_costs

ROOT = Path(__file__).resolve().parents[2]
SCRIPTS = ROOT / "tests/workloads/node"
TYPESCRIPT = Path("/usr/share/nodejs/typescript/lib")


def tsc() -> Command:
    """The compiler checks the first part of its own source, which has errors since it is cut."""
    Path("input.js").write_bytes((TYPESCRIPT / "tsc.js").read_bytes()[:2500000])
    return [TYPESCRIPT / "tsc.js", "--noEmit", "--allowJs", "--checkJs", "--lib", "es2020", "--typeRoots", "none",
            "input.js"]


def profile_with_both(arguments: Command) -> None:
    """In one run, since each run compiles and inlines other functions."""
    node = ["node", "--cpu-prof", "--cpu-prof-name=node.cpuprofile"]
    subprocess.run([RINGSIDE, "record", "-q", "--", *node, *arguments], stdout=subprocess.DEVNULL)


def our_shares(skips_caller_of_cache: bool = False) -> "Counter[str]":
    """As V8 counts: on the main thread until it exits, with native code as part of the function that called it."""
    counts: "Counter[str]" = Counter()
    for line in subprocess.run([RINGSIDE, "script", "--json"], check=True, stdout=subprocess.PIPE).stdout.splitlines():
        sample = json.loads(line)
        stack = [(frame.get("sym") or "", frame.get("dso")) for frame in sample.get("stack", [])]
        own = [name for name, file in stack if file == "[javascript]" and not name.startswith("Builtins_")]
        if skips_caller_of_cache and own and re.match(r"Builtins_\w*IC", stack[0][0]) and stack[1][0] == own[0]:
            own.pop(0)
        is_collecting = any("Heap::CollectGarbage" in name for name, _ in stack)
        if sample["pid"] == sample["tid"] and own and "exit" not in own and not is_collecting:
            counts[own[0].split(" ")[0]] += 1
    return counts


def their_shares() -> "Counter[str]":
    profile = json.loads(Path("node.cpuprofile").read_text())
    names = {node["id"]: node["callFrame"]["functionName"] or "<anonymous>" for node in profile["nodes"]}
    return Counter(names[node] for node in profile["samples"] if not names[node].startswith("("))


def run(bench: Bench) -> None:
    if not shutil.which("node") or not TYPESCRIPT.exists():
        raise Skip("needs nodejs and node-typescript")
    measure_costs(bench, "Node, mixed.js", ["node", SCRIPTS / "mixed.js", "10"], is_timed=True)
    measure_costs(bench, "Node, tsc", ["node", *tsc()])
    # V8's sampler misses the function that called an inline cache. This shows it, and the next row allows for it.
    profile_with_both(["--no-turbo-inlining", SCRIPTS / "megamorphic.js", "2"])
    ours, theirs = (100 * counts["onlyCalls"] / counts.total() for counts in (our_shares(), their_shares()))
    bench.at_most("Node: own time of a function that only calls another", ours, 1, "%",
                  f"node --cpu-prof: {theirs:.0f} %")
    profile_with_both(tsc())
    bench.at_most("Node, tsc: largest gap in the top ten functions, with inline caches counted as V8 does",
                  largest_gap(our_shares(skips_caller_of_cache=True), their_shares()), 3, "points",
                  f"node --cpu-prof; as we count them: {largest_gap(our_shares(), their_shares()):.1f}")
