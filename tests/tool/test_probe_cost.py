"""Probes and breakpoints leave the program working, and their cost is not shown as its own."""

import shutil
import subprocess

import pytest
from harness import share

CLOCK = "cpu-clock/freq=4000/"


@pytest.fixture
def program(ringside, root, workload):
    shutil.copy(workload("hot_calls.c", "-no-pie"), "hot")
    if ringside("stat", "-e", "uprobe:./hot:main", "true", status=None).returncode:
        pytest.skip("no uprobes")
    return "./hot"


@pytest.mark.parametrize("command", [["stat", "-e"], ["record", "-e"], ["flight", "--dir", "d", "--on"]])
def test_a_probed_program_can_fork(ringside, program, command):
    done = ringside(*command, "uprobe:./hot:handle", "--", "sh", "-c", "/bin/echo forked; true")
    assert done.stdout.startswith("forked\n") and "not seen in new threads or children" in done.stderr


@pytest.mark.parametrize("kind", ["uprobe", "uretprobe", "breakpoint"])
def test_the_cost_of_hits_has_its_own_frame(ringside, program, kind):
    symbols = subprocess.run(["nm", program], check=True, capture_output=True, text=True).stdout
    address = next(line.split()[0] for line in symbols.splitlines() if line.endswith(" handle"))
    event = f"mem:0x{address}:x" if kind == "breakpoint" else f"{kind}:./hot:handle"
    ringside("record", "-e", CLOCK, "-e", event, "--stack-size", 1024, "--", program, 1,
             "cpu", "hot:20")
    stacks = ringside.folded("--event", CLOCK)
    assert 0.1 < share(stacks, lambda stack: stack[-1] == "[probe]") < 0.98
    assert kind == "uretprobe" or share(stacks, lambda stack: "[unknown]" in stack) < 0.05
    assert share(stacks, lambda stack: "uprobe_notify_resume" in stack and stack[-1] != "[probe]") < 0.04
    assert "are the cost of breakpoints and probes" in ringside("report", "--event", CLOCK).stdout
