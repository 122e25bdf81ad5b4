"""What `record`, `stat` and `doctor` do, and say, on PMUs that refuse things."""

import os

import pytest
from harness import Program

pytest_plugins = ["fake_pmu", "record_fixtures"]


def event_names(tool):
    return [event["name"].removesuffix("u").removesuffix(":") for event in tool.info()["events"]]


def counters(tool):
    return tool.json("doctor")["can"]["counters"]


def on_both_kinds(tool, burn):
    """A command that takes 0.1 s on each kind of core, where there are two."""
    cpus = [min(os.sched_getaffinity(0) & set(own)) for own in tool.cpus.values()]
    return ["sh", "-c", f"taskset -c {cpus[0]} {burn} 0.1; taskset -c {cpus[-1]} {burn} 0.1"]


@pytest.mark.parametrize("machine", ["big.LITTLE", "apple", "hybrid"])
def test_a_pmu_that_can_be_had_is_used_by_every_command(on_pmu, tool, burn, machine):
    tool = on_pmu(machine, tool=tool)
    command = on_both_kinds(tool, burn)
    assert "cpu-clock" not in tool("record", "--", *command).stderr
    assert all("cycles" in name for name in event_names(tool))
    assert tool.info()["samples"] == pytest.approx(200, rel=0.3)

    values, said = tool.counts("--no-scale", "-e", "cycles,task-clock", "--", *command)
    cycles = sum(int(value) for name, value in values.items() if "cycles" in name)
    assert cycles == pytest.approx(float(values["task-clock"]) * 1e6, rel=0.2) and "cannot open" not in said
    assert counters(tool)["verdict"] == "yes"
    assert " instructions" in tool("list", "hw").stdout


@pytest.mark.parametrize("events", [[], ["-e", "cycles"], ["-e", "cycles:ppp"]])
def test_without_a_pmu_the_clock_stands_in(on_pmu, events):
    tool = on_pmu("none")
    assert "no hardware counters, so sampling cpu-clock" in tool("record", *events, "true").stderr
    assert event_names(tool) == ["cpu-clock"]
    assert counters(tool)["verdict"] == "no"


def test_one_clock_stands_in_on_every_kind_of_core(on_pmu, burn):
    tool = on_pmu("hybrid")
    tool("record", "-k", "realtime", "--", *on_both_kinds(tool, burn))
    assert event_names(tool) == ["cpu-clock"]
    assert tool.info()["samples"] == pytest.approx(200, rel=0.3)


def test_a_clock_that_counters_cannot_use_costs_only_the_default_event(on_pmu, tool):
    tool = on_pmu(tool=tool)
    said = tool("record", "-k", "realtime", "true").stderr
    assert "cannot use the chosen clock, so sampling cpu-clock" in said and "no hardware" not in said
    refused = tool("record", "-e", "cycles", "-k", "realtime", "true", status=None)
    assert refused.returncode and "cannot be stamped with this clock" in refused.stderr
    assert "monotonic_raw" in refused.stderr
    tool("record", "-e", "cycles", "-k", "monotonic_raw", "true")
    assert event_names(tool) == ["cycles"]


@pytest.mark.parametrize("most, advice", [(2, "write :pp,"), (1, "write :p,"), (0, "leave out :p")])
def test_too_much_precision_is_refused_with_the_most_that_works(on_pmu, most, advice):
    tool = on_pmu(precise=most)
    refused = tool("record", "-e", "cycles:uppp", "true", status=None)
    assert refused.returncode and advice in refused.stderr and "no hardware" not in refused.stderr
    for modifiers in "u" + "p" * most, "uP":
        assert "cpu-clock" not in tool("record", "-e", f"cycles:{modifiers}", "true").stderr
        assert [(call["precise_ip"], call["errno"]) for call in tool.calls("open")][-1] == (most, 0)


def test_a_pmu_with_no_interrupt_counts_and_the_clock_samples(on_pmu, tool):
    tool = on_pmu("no interrupt", tool=tool)
    assert "the PMU counts but has no interrupt, so sampling cpu-clock" in tool("record", "true").stderr
    assert int(tool.counts("-e", "cycles", "true")[0]["cycles"]) > 0
    assert counters(tool)["verdict"] == "partly" and "no interrupt" in counters(tool)["cause"]
    assert "can count it but not sample it" in tool("record", "-e", "instructions", "true", status=None).stderr


def test_a_pmu_that_cannot_leave_the_kernel_out_says_so(on_pmu, ringside_as_user, user_can_record):
    if Program("cat")("/proc/sys/kernel/perf_event_paranoid").stdout.strip() != "2":
        pytest.skip("an ordinary user may measure the kernel here")
    tool = on_pmu("no levels", tool=ringside_as_user)
    assert "cannot tell user code from the kernel, so sampling cpu-clock" in tool("record", "true").stderr
    values, said = tool.counts("-e", "cycles", "true")
    assert values["cycles"] == "<not supported>" and "cannot tell user code" in said
    assert "cannot tell user code" in counters(tool)["cause"] and "paranoid=1" in counters(tool)["fix"]


def test_branch_stacks_are_not_blamed_on_precision_or_on_missing_counters(on_pmu):
    refused = on_pmu()("record", "-e", "cycles:pp", "-b", "true", status=None)
    assert refused.returncode and "no such branch stacks" in refused.stderr


def test_a_group_that_does_not_fit_is_split_only_if_it_is_weak(on_pmu):
    tool, group = on_pmu(), "{" + ",".join(["cycles"] * 9) + "}"
    refused = tool("record", "-e", group, "true", status=None)
    assert refused.returncode and "does not fit the group" in refused.stderr
    assert "opened as separate events" in tool("record", "-e", f"{group}:W", "true").stderr
    assert event_names(tool) == ["cycles"] * 9
    assert "count apart" in tool.counts("-e", f"{group}:W", "true")[1]
