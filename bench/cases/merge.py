"""Merging fp.data, once and four times over: memory should stay level."""

from harness import RINGSIDE, Bench, measure, recording


def run(bench: Bench) -> None:
    data = recording("fp.data")
    once = measure([RINGSIDE, "merge", "-q", data], runs=1)
    often = measure([RINGSIDE, "merge", "-q", *[data] * 4], runs=1)
    beside = f"one copy: {once.peak_mib:.3g} MiB, in {once.seconds:.3g} s"
    bench.at_most("Memory of `merge` for four copies of fp.data", often.peak_mib, 1.25 * once.peak_mib, "MiB", beside)
