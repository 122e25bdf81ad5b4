"""Reading stacks of which many are distinct, as most real ones are: a compiler's, and those of random calls."""

from harness import RINGSIDE, Bench, Command, measure_beside, measure_in_turns, peer, recording

PERF = "perf 7.2"
CHILDREN = "report --children -g none --stdio"


def arguments(work: str, name: str = "build.data") -> Command:
    return [*work.split(), "--no-inline", "-i", recording(name)]


def beside_perf(bench: Bench, work: str, name: str, reach: float, perf_runs: int = 1) -> None:
    given = arguments(work, name)
    ours, uncached, theirs = measure_beside([RINGSIDE, *given], [peer("bin/perf"), *given], perf_runs)
    bench.speed(f"`{work}`, {name}", ours, theirs, PERF, reach, uncached)
    if (work, name) == (CHILDREN, "build.data"):
        bench.at_most(f"`{work}`, {name}: peak memory", ours.peak_mib / theirs.peak_mib, 0.25, "of perf's")


def beside_children(bench: Bench) -> None:
    others = ["report", "export --format html -o out", "export --format pprof -o out"]
    works = [CHILDREN, f"{CHILDREN} -j 1", f"{CHILDREN} -j 2", *others]
    children, one, two, *costs = measure_in_turns([[RINGSIDE, *arguments(work)] for work in works])
    for work, cost in zip(others, costs):
        bench.at_most(f"`{work}`, against the children report", cost.seconds / children.seconds, 1.5, "x", str(cost))
    bench.at_least("The children report, `-j 2` against `-j 1`", one.seconds / two.seconds, 1.6, "x", f"{two}; {one}")


def run(bench: Bench) -> None:
    beside_children(bench)
    beside_perf(bench, "report --no-children -g none --stdio", "build.data", 15, perf_runs=3)
    beside_perf(bench, CHILDREN, "build.data", 40)
    beside_perf(bench, "script", "build.data", 15)
    beside_perf(bench, CHILDREN, "random.data", 25)
