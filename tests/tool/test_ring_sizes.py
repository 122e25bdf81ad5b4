"""How much memory the rings pin, and how much they hold, on machines with many CPUs."""

import resource

import pytest
from recording import limited

pytest_plugins = ["fake_pmu", "record_fixtures"]

MIB = 2**20


def pinned(tool):
    return max(call["locked"] for call in tool.calls("map"))


@pytest.mark.parametrize(
    "cpus, flags", [(256, []), (128, []), (32, []), (256, ["--off-cpu"]), (256, ["-F", 9999]), (384, [])]
)
def test_the_default_pins_at_most_256_mib(on_pmu, root, cpus, flags):
    tool = on_pmu(cpus=cpus)
    assert "smaller rings" not in tool("record", *flags, "true").stderr
    assert 64 * MIB < pinned(tool) <= 256 * MIB


@pytest.mark.parametrize("stacks", ["whole", "fp"])
def test_flight_pins_no_more(on_pmu, root, stacks):
    tool = on_pmu(cpus=256)
    tool("flight", "--dir", "d", "--call-graph", stacks, "true")
    assert 64 * MIB < pinned(tool) <= 256 * MIB


def test_a_size_that_the_user_gave_is_kept(on_pmu, root):
    tool = on_pmu(cpus=256)
    tool("record", "-m", "2M", "true")
    assert sorted({call["size"] // 2**16 * 64 for call in tool.calls("map")}) == [512, 2048]


@pytest.mark.parametrize(
    "machine, cpus, memlock, copy",
    [("plain", 256, 8 * MIB, 30), ("plain", 128, 8 * MIB, 30), ("plain", 256, 0, 14), ("hybrid", 24, 8 * MIB, 30)],
)
def test_an_ordinary_users_ring_holds_a_burst(on_pmu, ringside_as_user, user_can_record, machine, cpus, memlock, copy):
    if resource.getrlimit(resource.RLIMIT_MEMLOCK)[1] % 2**64 < memlock or resource.getpagesize() != 4096:
        pytest.skip("the figures are for a memlock limit of 8 MiB and pages of 4 KiB")
    tool = on_pmu(machine, cpus=cpus, tool=ringside_as_user)
    tool("record", "true", preexec_fn=limited(resource.RLIMIT_MEMLOCK, memlock))
    stack = max(call["stack"] for call in tool.calls("open"))
    ring = max(call["size"] for call in tool.calls("map")) - 4096
    assert stack == copy * 1024 and ring // (stack + 512) >= 16
