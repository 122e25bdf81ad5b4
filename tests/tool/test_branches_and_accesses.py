"""`report -b`, `report --mem-mode` and `c2c`, on made-up recordings, and what `record -d` keeps for them."""

import random
import re
import shlex
import shutil
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import forged_hardware as forged
import pytest
from forged_hardware import (ACCESSES, BLOCKED_BY_DATA, BRANCH_STACK, CALLCHAIN, HIT, HITM, L1, L2, L3, LFB, LOAD,
                             LOCKED, MISS, PEER, PID, RAM, REMOTE, REMOTE_CACHE, SNOOP_HIT, SNOOP_NONE, STORE, TLB_HIT,
                             TLB_L1, TLB_L2, TLB_MISS, Sample, branch, level_number, mapping)
from harness import ROOT

pytest_plugins = ["fake_pmu"]

BASE, HEAP, PRODUCER = 0x550000000000, 0x560000000000, PID + 1
TAKEN, WRITTEN = LOAD | HIT | L3 | HITM, STORE | HIT | L1


@pytest.fixture(scope="module")
def program(workload):
    """sharing.c's symbols as addresses, and the records that start it."""
    path = workload("sharing.c")
    start = [forged.name("sharing"), forged.name("producer", PRODUCER), *forged.mappings_of(path, BASE),
             mapping("[heap]", HEAP, 1 << 20, HEAP)]
    return SimpleNamespace(path=path, start=start, **{key: BASE + at for key, at in forged.symbols_of(path).items()})


def rows(ringside, keys, *flags, figure="samples"):
    found = Counter()
    for row in ringside.json("report", "--sort", keys, *flags)["rows"]:
        found[tuple(row[key] for key in keys.split(","))] += row[figure]
    return found


def table(tool, keys, *flags):
    """perf's layout, as the samples and the period of each row's cells."""
    layout = "--stdio", "-g", "none", "-n", "--show-total-period", "-t", "\t"
    text = tool("report", "-f", *layout, "-s", keys, *flags).stdout
    samples, periods = Counter(), Counter()
    for line in text.splitlines():
        if line.strip() and not line.startswith("#"):
            _, count, period, *cells = (cell.strip() for cell in line.split("\t"))
            samples[tuple(cells[:keys.count(",") + 1])] += int(count)
            periods[tuple(cells[:keys.count(",") + 1])] += int(period)
    assert samples
    return samples, periods


@pytest.fixture
def branches(program):
    loop = branch(program.produce + 9, program.produce + 4, cycles=2)
    call = branch(program.main + 4, program.fill, mispredicted=True, cycles=30)
    forged.write(BRANCH_STACK | CALLCHAIN, *program.start,
                 Sample(program.fill, branches=(call, loop, loop), callers=(program.main + 9,), period=1000),
                 Sample(program.produce, branches=(loop,) * 4 + (branch(program.consume, 0x1234),), tid=PRODUCER),
                 Sample(program.produce))


def test_each_branch_counts_once(ringside, branches):
    assert rows(ringside, "comm,symbol_from,symbol_to,dso_to,mispredict,cycles") == {
        ("producer", "produce", "produce", "sharing", "N", 2): 4,
        ("sharing", "produce", "produce", "sharing", "N", 2): 2,
        ("sharing", "main", "fill", "sharing", "Y", 30): 1,
        ("producer", "consume", "0x0000000000001234", "[unknown]", "N", None): 1,
    }
    assert rows(ringside, "addr_from,addr_to,mode")["main+0x4", "fill", "user"] == 1
    assert rows(ringside, "sym", "-b", "--comms", "sharing", figure="period") == {("produce",): 2, ("fill",): 1}
    assert rows(ringside, "symbol_from", "--symbols", "fill") == {("main",): 1}
    report = ringside.json("report", "-b")
    assert (report["samples"], report["events"][0]["period"], report["events"][0]["unit"]) == (3, 8, "branches")


def test_the_overview_points_to_branches_and_shows_them(ringside, branches):
    assert "see -b" in ringside("report").stdout
    text = ringside("report", "-b").stdout
    assert "8 branches" in text and re.search(r"75\.00% +sharing +produce +produce +N\n", text)
    assert re.search(r"Y +12\.50% +\[\.\] main\n", ringside("report", "-F", "mispredict,overhead,symbol_from").stdout)


@pytest.mark.unsanitized
def test_branches_match_perf(ringside, new_perf, program):
    pick = random.Random(1)
    code = [start + offset for start in (program.main, program.produce, program.consume) for offset in (0, 7, 14)]
    forged.write(BRANCH_STACK, *program.start, *(
        Sample(pick.choice(code), tid=pick.choice([PID, PRODUCER]), period=pick.randrange(1, 999), branches=[
            branch(pick.choice(code), pick.choice(code), cycles=pick.randrange(3), flags=pick.choice([1, 2, 6, 9]))
            for _ in range(pick.randrange(17))]) for _ in range(200)))
    for keys in ("comm,dso_from,symbol_from,dso_to,symbol_to,cycles", "sym,mispredict,in_tx,abort",
                 "addr_from,addr_to", "srcline_from,srcline_to"):
        assert table(ringside, keys, "-b") == table(new_perf, keys, "-b")
    assert ringside("report", "-b", "--json", "-j1").stdout == ringside("report", "-b", "--json", "-j4").stdout


def test_accesses_are_weighed_by_latency_and_named(ringside, program):
    forged.write(ACCESSES, *program.start,
                 *[Sample(program.produce, program.counters + 8, TAKEN | LOCKED, 100 | 7 << 32, period=5)] * 2,
                 Sample(program.consume, program.greeting + 1, LOAD | HIT | L1 | TLB_HIT | TLB_L1, 4, physical=0x1000),
                 Sample(program.fill, program.table + 5000, WRITTEN), Sample(program.fill, HEAP + 70, WRITTEN))
    assert rows(ringside, "symbol_daddr,variable,operation,mem,locked", figure="period") == {
        ("counters+0x8", "counters", "LOAD", "L3 hit", "Yes"): 200,
        ("greeting+0x1", "greeting", "LOAD", "L1 hit", "No"): 4,
        ("table+0x1388", "table", "STORE", "L1 hit", "No"): 1,
        (f"{HEAP + 70:#018x}", "[heap]", "STORE", "L1 hit", "No"): 1,
    }
    assert rows(ringside, "dcacheline,dso_daddr,data_page_size")[f"{HEAP + 64:#018x}", "[heap]", "4K"] == 1
    assert rows(ringside, "local_weight,weight,local_ins_lat,ins_lat", figure="period")[100, 200, 7, 14] == 10
    assert "see --mem-mode" in ringside("report").stdout
    assert re.search(r"97\.09% +produce +counters +L3 hit +HitM\n", ringside("report", "--mem-mode").stdout)


def varied_accesses(program, sources):
    pick = random.Random(2)
    return [Sample(pick.choice([program.produce, program.consume]), HEAP + 8 * pick.randrange(80), pick.choice(sources),
                   pick.randrange(4) * 50 | pick.randrange(3) << 32, tid=pick.choice([PID, PRODUCER]),
                   cpu=pick.randrange(8), period=pick.randrange(1, 99), physical=4096 * pick.randrange(3))
            for _ in range(600)]


@pytest.mark.unsanitized
def test_accesses_match_perf(ringside, new_perf, program):
    sources = [LOAD | level | snoop | more
               for level in (HIT | L1, HIT | LFB, MISS | L3, HIT | RAM, HIT | REMOTE | level_number(13), HIT | L2 | L3)
               for snoop in (SNOOP_NONE, SNOOP_HIT, HITM, PEER)
               for more in (0, LOCKED | TLB_HIT | TLB_L1 | TLB_L2, BLOCKED_BY_DATA | TLB_MISS | TLB_L2)]
    forged.write(ACCESSES, *program.start, *varied_accesses(program, [*sources, WRITTEN | SNOOP_NONE]))
    for keys in ("mem,snoop,tlb,locked,blocked", "sym,symbol_daddr,dso_daddr", "dcacheline,phys_daddr,data_page_size",
                 "local_weight,local_ins_lat,local_p_stage_cyc", "weight,ins_lat"):
        assert table(ringside, keys, "--mem-mode") == table(new_perf, keys, "--mem-mode")
    assert table(ringside, "sym,weight") == table(new_perf, "sym,weight")


@pytest.mark.unsanitized
@pytest.mark.parametrize("display, kind", [("tot", "hitm"), ("peer", "peer")])
def test_cache_lines_match_perf(ringside, new_perf, program, display, kind):
    sources = [LOAD | HIT | level | snoop for level in (L2, L3, REMOTE_CACHE) for snoop in (SNOOP_HIT, HITM, PEER)]
    forged.write(ACCESSES, *program.start,
                 *varied_accesses(program, [*sources, LOAD | HIT | L1 | HITM, LOAD | HIT | RAM, WRITTEN]))
    text = new_perf("c2c", "report", "-f", "--stdio", "-d", display).stdout.split("Pareto")[0]
    cells = [line.split() for line in text.splitlines() if re.match(r" +\d+ +0x", line)]
    theirs = {row[1]: [int(row[column]) for column in (5, 6, 7, 9, 10)] for row in cells}
    members = "contended", f"local_{kind}", f"remote_{kind}", "loads", "stores"
    lines = ringside.json("c2c", "report", "--display", display)["lines"]
    assert len(lines) == 10 and {line["address"]: [line[member] for member in members] for line in lines} == theirs
    assert [line["contended"] for line in lines] == [int(row[5]) for row in cells]


def fight(program, mine, theirs, times=1):
    """Each of two threads takes the line and writes to it."""
    return [Sample(code + 7, address, source, 90, tid=tid, cpu=tid % 8)
            for code, address, tid in ((program.produce, mine, PRODUCER), (program.consume, theirs, PID))
            for source in (TAKEN, WRITTEN)] * times


def test_c2c_leads_with_the_line_and_its_kind_of_sharing(ringside, program):
    readers = [Sample(program.consume, HEAP + 128, TAKEN, tid=PID + 2 + n) for n in range(3)]
    forged.write(ACCESSES, *program.start, *fight(program, program.counters, program.counters + 8, 4),
                 *fight(program, HEAP, HEAP, 3),
                 *fight(program, HEAP + 64, HEAP + 72), *fight(program, HEAP + 80, HEAP + 80),
                 *readers, Sample(program.fill, HEAP + 136, WRITTEN), Sample(program.fill, HEAP + 512, TAKEN),
                 Sample(program.fill, HEAP + 4096, LOAD | HIT | L1), Sample(program.fill, 0, TAKEN))
    report = ringside.json("c2c")
    assert (report["contended"], report["loads"], report["without_address"]) == (22, 24, 1)
    assert [(int(line["address"], 16), line["sharing"], line["contended"]) for line in report["lines"]] == [
        (program.counters, "false", 8), (HEAP, "true", 6), (HEAP + 64, "both", 4), (HEAP + 128, "false", 3),
        (HEAP + 512, "unknown", 1)]
    assert [(at["offset"], at["variable"], at["sym"], at["stores"], at["threads"][0]["comm"])
            for at in report["lines"][0]["accesses"]] == [(0, "counters", "produce", 4, "producer"),
                                                          (8, "counters", "consume", 4, "sharing")]
    assert [line["contended"] for line in ringside.json("c2c", "--double-cl")["lines"]] == [10, 8, 3, 1]

    text = ringside("c2c", "--rows", 2).stdout
    assert text.startswith("22 of 24 sampled loads") and "3 more lines, with 36.4%" in text
    assert f"1. False sharing of counters at {program.counters:#x} in sharing" in text and "2 threads on 2 CPUs" in text
    assert re.search(r"0x08 +4 +90 +4 +4 +counters\+0x8 +consume sharing\.c:\d+ +700:sharing\n", text)
    assert f"2. True sharing of {HEAP:#x} in [heap]" in text


def test_processes_share_only_shared_memory(ringside, program):
    other, here, there = 800, 0x570000000000, 0x580000000000
    forged.write(ACCESSES, *program.start, forged.name("other", other, other),
                 *forged.mappings_of(program.path, BASE, other),
                 mapping("/dev/shm/queue", here, 8192, shared=True, inode=5),
                 mapping("/dev/shm/queue", there, 4096, 4096, other, shared=True, inode=5),
                 Sample(program.fill, here + 4096, TAKEN),
                 Sample(program.fill, there + 8, TAKEN | LOCKED, tid=other, pid=other),
                 Sample(program.fill, program.rounds, TAKEN),
                 Sample(program.fill, program.rounds, TAKEN, tid=other, pid=other))
    lines = ringside.json("c2c")["lines"]
    assert [(line["accesses"][0]["data_object"], line["thread_count"], line["sharing"]) for line in lines] == [
        ("queue", 2, "false"), ("sharing", 1, "unknown"), ("sharing", 1, "unknown")]
    assert [row["samples"] for row in ringside.json("report", "--sort", "dcacheline")["rows"]] == [2, 1, 1]


def test_a_load_is_counted_once_however_the_cpu_words_it(ringside, program):
    forged.write(ACCESSES, *program.start, *(Sample(program.fill, HEAP, LOAD | HIT | HITM | level) for level in (
        level_number(3), L3 | REMOTE_CACHE | level_number(11), L3 | REMOTE, REMOTE | level_number(11))))
    report = ringside.json("c2c")
    assert (report["local_hitm"], report["remote_hitm"]) == (2, 2)
    assert "No store was sampled" in ringside("c2c").stdout


@pytest.mark.parametrize("words, status, message", [
    ("report -b", 1, "has no branches; record with -b"),
    ("report --sort snoop", 1, "has no memory accesses"),
    ("report --sort trace", 1, "has no tracepoint"),
    ("report --sort trace_fields", 2, "needs a recording of tracepoints"),
    ("report --sort symbol_form", 2, "did you mean 'symbol_from'"),
    ("report --mem-mode --sort mispredict", 2, "separate views"),
    ("report -b --wall", 2, "separate views"),
    ("c2c", 1, "has no memory accesses"),
    ("c2c record true", 2, "'ringside record' makes the recording"),
    ("mem record true", 2, "report --mem-mode"),
])
def test_what_cannot_be_shown_is_explained(ringside, words, status, message):
    forged.write(0, Sample(0x1000))
    assert message in ringside(*words.split(), status=status).stderr


@pytest.mark.parametrize("words", ["report -b", "report --sort mem", "report --sort trace", "c2c"])
def test_folded_stacks_cannot_stand_in(ringside, words):
    Path("stacks.folded").write_text("main;work 3\n")
    assert not ringside(*words.split(), "-i", "stacks.folded", status=1).stdout


@pytest.mark.parametrize("who, can", [("ringside", "can_record"), ("ringside_as_user", "user_can_record")])
def test_a_recording_carries_the_names_of_its_data(request, program, who, can):
    request.getfixturevalue(can)
    tool = request.getfixturevalue(who)
    shutil.copy(program.path, "gone")
    tool("record", "-e", "page-faults:u", "-c", 1, "-d", "-W", "--data-page-size", "--", "./gone")
    Path("gone").unlink()
    tool("merge", "-o", "twice.data", "perf.data", "perf.data")
    for path, times in ("perf.data", 1), ("twice.data", 2):
        found = rows(tool, "symbol_daddr", "--symbols", "fill", "-i", path)
        assert {(f"table+{4096 * page + 8:#x}",): times for page in range(1, 16)}.items() <= found.items()
    assert tool("c2c").stdout.startswith("Nothing can be told")


def test_the_documented_events_are_recorded(on_pmu):
    tool = on_pmu()
    tool.add_pmu("cpu", {"format/ldlat": "config1:0-15", "events/mem-loads": "event=0xcd,umask=0x1,ldlat=3",
                         "events/mem-loads-aux": "event=0x03,umask=0x82", "events/mem-stores": "event=0xd0,umask=0x82"})
    choices = re.findall(r"Intel +(-e .*)", tool("c2c", "--help").stdout)
    assert len(choices) == 2
    for events in choices:
        assert events in (ROOT / "docs/hardware.md").read_text()
        tool("record", "-d", "-W", "--sample-cpu", *shlex.split(events), "--", "true")
        described = re.findall(r"name = .*mem-.*", tool("report", "--header-only").stdout)
        assert len(described) == events.count("cpu/")
        assert all(field in line for line in described for field in ("ADDR", "CPU", "DATA_SRC", "WEIGHT_STRUCT"))
        assert tool.json("c2c")["lines"] == []
