"""ringside export: each format is read back by a reader that is not ours, and must agree with the folded stacks."""

import contextlib
import json
import os
import pty
import re
import shutil
import socket
import stat
import subprocess
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import pytest
from export_samples import HOSTILE_SPELLED, THREAD_NAMES, Recordings
from harness import PEERS, WORKLOADS, Program, share, wait_until

FORMATS = ["folded", "svg", "html", "pprof", "firefox", "speedscope", "trace"]
READERS = PEERS / "readers/node_modules"
SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture(scope="module")
def recordings(ringside, can_record, workload, public_dir):
    return Recordings(ringside, workload, public_dir)


@pytest.fixture
def export(ringside):
    def run(recording, name, *flags):
        ringside("export", "-i", recording, "--format", name, "-o", name, *flags)
        return Path(name).resolve()

    return run


@pytest.fixture(scope="module")
def pprof():
    if not shutil.which("go"):
        pytest.skip("go is not installed")
    return lambda *arguments: Program(shutil.which("go"))("tool", "pprof", *arguments).stdout


def reader(path):
    if not (READERS / path).exists() or not shutil.which("node"):
        pytest.skip(f"{path} or node is absent; scripts/get-readers brings the readers")
    return READERS / path


def node(*arguments, **options):
    return Program(shutil.which("node"))(*arguments, **options).stdout


def read_json(path):
    return json.loads(path.read_bytes().decode("utf-8"))


def unfolded(ringside, path, *flags):
    """The folded stacks, with ';' and control characters as themselves."""
    def restore(name):
        return re.sub(r"\\x([0-7][0-9a-f])", lambda escape: chr(int(escape[1], 16)), name)

    return Counter({tuple(map(restore, stack)): count for stack, count in ringside.folded(*flags, path=path).items()})


def by_leaf(stacks):
    totals = Counter()
    for stack, count in stacks.items():
        totals[stack[-1]] += count
    return totals


def test_folded_stacks_hold_every_sample_under_its_callers(ringside, recordings):
    stacks = ringside.folded(path=recordings.split())
    assert sum(stacks.values()) == ringside.info(recordings.split())["samples"]
    assert {stack[0] for stack in stacks} == {"split"}
    assert 0.6 < share(stacks, lambda stack: stack[-2:] == ("main", "heavy")) < 0.9
    reported = ringside.samples_by("sym", "--no-inline", path=recordings.split())
    assert by_leaf(ringside.folded("--no-inline", path=recordings.split()))["light"] == reported["light"]


def test_folded_lines_are_distinct_and_the_same_on_any_number_of_threads(ringside, recordings):
    text = ringside("export", "-i", recordings.names(), "-j", 1).stdout
    assert text == ringside("export", "-i", recordings.names(), "-j", 3).stdout
    stacks = [line.rsplit(" ", 1)[0] for line in text.split("\n")[:-1]]
    assert len(stacks) == len(set(stacks)) >= 7


def test_folded_names_stay_text(ringside, recordings):
    text = ringside("export", "-i", recordings.names(), binary=True).stdout.decode("utf-8")
    assert not re.search("[\0-\t\v-\x1f\x7f]", text)
    assert "\ncafé;" in text
    stacks = unfolded(ringside, recordings.names())
    assert {stack[0] for stack in stacks if HOSTILE_SPELLED in stack} == THREAD_NAMES


def test_inline_frames_can_be_left_out(ringside, recordings):
    path = recordings.inlined()
    assert share(ringside.folded(path=path), lambda stack: stack[-3:] == ("outer", "middle", "inner")) > 0.8
    assert share(ringside.folded("--no-inline", path=path), lambda stack: stack[-2:] == ("main", "outer")) > 0.8


def test_wall_time_is_nanoseconds_and_says_how_each_wait_was_spent(ringside, recordings):
    leaves = by_leaf(ringside.folded("--wall", path=recordings.waits()))
    # The holder of the lock is blocked for 20 requests of 1 ms, then for 50 ms, and so is the other thread.
    assert leaves["[blocked]"] > 60e6
    assert sum(leaves.values()) > 150e6


def test_wall_time_without_switches_says_so(ringside, recordings):
    assert "--off-cpu" in ringside("export", "-i", recordings.split(), "--wall").stderr


def test_one_event_is_chosen_and_the_others_are_mentioned(ringside, recordings):
    path = recordings.two_events()
    clock, faults = ringside.info(path)["events"]
    assert "page-faults" in ringside("export", "-i", path).stderr
    assert sum(ringside.folded(path=path).values()) == clock["samples"]
    assert sum(ringside.folded("--period", path=path).values()) == clock["period"]
    assert sum(ringside.folded("-e", "page-faults", path=path).values()) == faults["samples"] > 0
    assert "it has cpu-clock" in ringside("export", "-i", path, "-e", "cycles", status=1).stderr


def parse_traces(text):
    """The stacks that `pprof -traces -sample_index=samples` prints."""
    stacks = Counter()
    for block in text.split("-----------+-------------------------------------------------------\n")[1:-1]:
        thread = re.search(r"^ +thread:  (.*)$", block, re.M)[1]
        count, leaf, callers = re.search(r"^ +(\d+)   (.*)\n((?:.*\n)*)", block, re.M).groups()
        frames = [name.strip().removesuffix(" (inline)") for name in [leaf, *callers.splitlines()]]
        stacks[(thread, *reversed(frames))] += int(count)
    return stacks


def test_pprof_has_the_same_stacks(ringside, recordings, export, pprof):
    path = export(recordings.inlined(), "pprof")
    traces = pprof("-traces", "-sample_index=samples", path)
    assert parse_traces(traces) == ringside.folded(path=recordings.inlined())
    assert "inner (inline)" in traces and "outer (inline)" not in traces


def test_pprof_has_mappings_build_ids_lines_and_labels(recordings, export, pprof, workload):
    path = export(recordings.inlined(), "pprof", "--label", "service=check out", "--label", "zone=a=b")
    raw = pprof("-raw", path)
    program = workload("inlined_work.c")
    build_id = re.search(r"Build ID: (\w+)", subprocess.check_output(["readelf", "-n", program], text=True))[1]
    assert "PeriodType: cpu nanoseconds\nPeriod: 250000\n" in raw
    assert "samples/count cpu/nanoseconds[dflt]" in raw
    for label in ["service:[check out]", "zone:[a=b]", f"host:[{socket.gethostname()}]", "thread:[inlined_work]"]:
        assert label in raw

    mapping = re.search(rf"Mappings\n1: 0x(\w+)/0x(\w+)/0x(\w+) {program} {build_id} \[FN\]\[FL\]\[LN\]\[IN\]", raw)
    start, limit, offset = (int(number, 16) for number in mapping.groups())
    location = re.search(r"0x(\w+) M=1 inner \S+\.c:(\d+) .*\n +middle \S+\.c:11 .*\n +outer \S+\.c:15 ", raw)
    address = int(location[1], 16)
    assert start <= address < limit
    # In this program, addresses in the file equal offsets.
    place = subprocess.check_output(["addr2line", "-e", program, hex(address - start + offset)], text=True)
    assert f"inlined_work.c:{location[2]}" in place


def test_pprof_puts_samples_on_their_instructions(ringside, can_record, workload, export, pprof):
    ringside("record", "--", workload("split.c", "-no-pie"), 0.05)
    listing = pprof("-disasm", "heavy", "-sample_index=samples", export("perf.data", "pprof"))
    counts = re.findall(r"^ +(\d+) +\d+ +[0-9a-f]+: ", listing, re.M)
    assert sum(map(int, counts)) == ringside.samples_by("sym")["heavy"] > 0


def test_pprof_has_a_column_for_each_event_and_for_wall_time(ringside, recordings, export, pprof):
    faults = ringside.info(recordings.two_events())["events"][1]
    top = pprof("-top", "-sample_index=page-faults_period=1", export(recordings.two_events(), "pprof"))
    assert f"of {faults['period']} total" in top

    top = pprof("-top", "-unit=ns", "-tagfocus=state=blocked", export(recordings.waits(), "pprof", "--wall"))
    blocked = by_leaf(ringside.folded("--wall", path=recordings.waits()))["[blocked]"]
    assert re.search(rf"^ *{blocked}ns .* \[blocked\]$", top, re.M)


def test_pprof_names_stay_text(recordings, export, pprof):
    raw = pprof("-raw", export(recordings.names(), "pprof"))
    raw.encode("utf-8")
    assert "\x1b" not in raw
    for name in (THREAD_NAMES - {""}) | {HOSTILE_SPELLED}:
        spelled = name.replace("\n", r"\x0a").replace("\x1b", r"\x1b")
        assert (spelled if name == HOSTILE_SPELLED else f"thread:[{spelled}]") in raw


@contextlib.contextmanager
def firefox_profiler(path):
    """Loads a file in the Firefox Profiler's own command line, and gives a function that queries it."""
    program, tool = reader("@firefox-devtools/profiler-cli/dist/profiler-cli.js"), Program(shutil.which("node"))
    environment = {**os.environ, "PROFILER_CLI_SESSION_DIR": os.path.abspath("s"), "PROFILER_CLI_NO_SYMBOLICATE": "1"}

    def query(*words):
        return json.loads(tool(program, *words, "--session", "test", "--json", env=environment).stdout)

    def has_loaded():
        log = "".join(file.read_text() for file in Path("s").glob("*.log"))
        assert daemon.poll() is None and "[ERROR]" not in log, log
        return "Profile loaded" in log

    # Its own "load" gives the daemon half a second to start, which a busy machine exceeds.
    with tool.start(program, "--daemon", path, "--session", "test", env=environment) as daemon:
        try:
            wait_until(has_loaded, "the Firefox Profiler", timeout=40)
            yield query
        finally:
            daemon.kill()


def firefox_stacks(profile):
    stacks = Counter()
    for thread in profile["threads"]:
        samples, table = thread["samples"], thread["stackTable"]
        for index, stack in enumerate(samples["stack"]):
            names = []
            while stack is not None:
                function = thread["frameTable"]["func"][table["frame"][stack]]
                names.append(profile["shared"]["stringArray"][thread["funcTable"]["name"][function]])
                stack = table["prefix"][stack]
            weight = round(samples["weight"][index] * 1e6) if samples["weight"] else 1
            stacks[(thread["name"], *reversed(names))] += weight
    return stacks


def test_firefox_has_the_same_stacks(ringside, recordings, export):
    profile = read_json(export(recordings.names(), "firefox"))
    assert firefox_stacks(profile) == unfolded(ringside, recordings.names())
    assert len({thread["tid"] for thread in profile["threads"]}) == len(profile["threads"])
    profile = read_json(export(recordings.waits(), "firefox", "--wall"))
    assert firefox_stacks(profile) == ringside.folded("--wall", path=recordings.waits())


def test_the_firefox_profiler_reads_samples_and_waits(ringside, recordings, export):
    path = export(recordings.waits(), "firefox")
    with firefox_profiler(path) as query:
        functions = query("thread", "functions", "--thread", "t-0", "--limit", 0)["functions"]
        markers = query("thread", "markers", "--thread", "t-0")["byType"]
    work = next(function for function in functions if function["name"] == "normal_work")
    stacks = ringside.folded(path=recordings.waits())
    assert work["selfSamples"] == by_leaf(stacks)["normal_work"]
    assert work["totalSamples"] == sum(count for stack, count in stacks.items() if "normal_work" in stack)
    assert work["library"] == "spike"
    blocked = next(marker for marker in markers if marker["markerName"] == "Blocked")
    tid = read_json(path)["threads"][0]["tid"]
    waited = by_leaf(ringside.folded("--wall", "--tid", tid, path=recordings.waits()))["[blocked]"]
    assert blocked["count"] * blocked["durationStats"]["avg"] == pytest.approx(waited / 1e6)


def speedscope_stacks(file):
    stacks = Counter()
    for profile in file["profiles"]:
        assert sum(profile["weights"]) == profile["endValue"]
        for sample, weight in zip(profile["samples"], profile["weights"], strict=True):
            names = (file["shared"]["frames"][frame]["name"] for frame in sample)
            stacks[(profile["name"].rsplit(" (tid ", 1)[0], *names)] += weight
    return stacks


def test_speedscope_has_the_same_stacks(ringside, recordings, export):
    path = recordings.names()
    assert speedscope_stacks(read_json(export(path, "speedscope"))) == unfolded(ringside, path, "--period")
    path = recordings.waits()
    assert speedscope_stacks(read_json(export(path, "speedscope", "--wall"))) == ringside.folded("--wall", path=path)


def test_speedscope_follows_its_schema(recordings, export):
    schema = read_json(reader("speedscope/dist/release/file-format-schema.json"))
    pytest.importorskip("jsonschema").validate(read_json(export(recordings.names(), "speedscope")), schema)


def trace_stacks(trace):
    """Self microseconds by stack. A thread's slices must nest, each after those that hold it."""
    stacks, open_slices = Counter(), {}
    for event in (event for event in trace["traceEvents"] if event["ph"] == "X"):
        held = open_slices.setdefault(event["tid"], [])
        while held and held[-1][0] <= event["ts"]:
            held.pop()
        end, stack = held[-1] if held else (float("inf"), ())
        assert event["ts"] + event["dur"] <= end
        stacks[stack] -= event["dur"]
        stacks[(*stack, event["name"])] += event["dur"]
        held.append((event["ts"] + event["dur"], (*stack, event["name"])))
    return +stacks


def test_a_trace_lays_out_the_same_time(ringside, recordings, export):
    slices = trace_stacks(read_json(export(recordings.waits(), "trace")))
    wall = ringside.folded("--wall", path=recordings.waits())
    assert set(slices) <= set(wall)
    assert sum(abs(wall[stack] / 1000 - slices[stack]) for stack in wall) < 0.01 * sum(slices.values())

    slices = trace_stacks(read_json(export(recordings.names(), "trace")))
    assert {stack[0] for stack in slices if HOSTILE_SPELLED in stack} == THREAD_NAMES


READ_WITH_CHROME = """
    const [, engine, file] = process.argv;
    await import(`${engine}/analyze-trace.mjs`); // for its stand-ins for what Node lacks
    const model = (await import(`${engine}/models/trace/trace.js`)).TraceModel.Model.createWithAllHandlers();
    await model.parse(JSON.parse((await import("fs")).readFileSync(file)).traceEvents);
    const visit = (node, above) => {
        const stack = [...above, node.entry.name];
        console.log(JSON.stringify([stack, node.selfTime]));
        for (const child of node.children) visit(child, stack);
    };
    for (const { threads } of model.parsedTrace().data.Renderer.processes.values())
        for (const { tree } of threads.values()) for (const root of tree ? tree.roots : []) visit(root, []);
"""


def test_the_trace_engine_of_chrome_builds_the_same_flame_chart(recordings, export):
    engine, path = reader("@paulirish/trace_engine"), export(recordings.waits(), "trace")
    stacks = Counter()
    for line in node("--input-type=module", "-e", READ_WITH_CHROME, engine, path).splitlines():
        stack, microseconds = json.loads(line)
        stacks[tuple(stack)] += microseconds
    assert +stacks == trace_stacks(read_json(path))
    assert by_leaf(stacks)["[blocked]"] > 60e3


def svg_boxes(path):
    """(name, total, x, width, y) of each box."""
    for box in ElementTree.parse(path).getroot().find(f"{SVG}svg"):
        name, total = re.fullmatch(r"(.*) \(([\d,]+) ns, [\d.]+%(?:; inlined)?\)", box[0].text, re.S).groups()
        yield name, int(total.replace(",", "")), *(float(box.get(key).rstrip("%")) for key in ["x", "width", "y"])


def test_svg_boxes_stand_on_their_callers(ringside, recordings, export):
    boxes = list(svg_boxes(export(recordings.split(), "svg")))
    stacks = ringside.folded("--period", path=recordings.split())
    main, heavy, light = (max(box for box in boxes if box[0] == name) for name in ["main", "heavy", "light"])
    assert boxes[0][:4] == ("all", sum(stacks.values()), 0, 100)
    assert heavy[1] == sum(count for stack, count in stacks.items() if "heavy" in stack)
    assert heavy[3] == pytest.approx(100 * heavy[1] / boxes[0][1], abs=1e-4)
    assert heavy[4] == light[4] > main[4]
    assert main[2] <= heavy[2] and heavy[2] + heavy[3] <= light[2] + 1e-4
    assert light[2] + light[3] <= main[2] + main[3] + 1e-4


def test_svg_names_stay_text(recordings, export):
    path = export(recordings.names(), "svg", "--title", "<&>\x1b")
    names = {box[0] for box in svg_boxes(path)}
    for name in THREAD_NAMES | {HOSTILE_SPELLED}:
        assert name.replace("\n", r"\x0a").replace("\x1b", r"\x1b") in names
    labels = {box[2].text for box in ElementTree.parse(path).getroot().find(f"{SVG}svg") if len(box) > 2}
    assert {r"bad\xff\xfe", r"new\x0aline", "q\"uo'te\\"} <= labels


@pytest.mark.parametrize("name", FORMATS)
def test_a_file_a_pipe_and_stdout_give_the_same_bytes(ringside, recordings, export, name):
    path = export(recordings.waits(), name)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    flags = ["-i", recordings.waits(), "--format", name, "-j", 1, "-o", "-"]
    assert ringside("export", *flags, binary=True).stdout == path.read_bytes()


@pytest.mark.parametrize("name", FORMATS)
def test_no_samples_is_a_note_and_no_failure(ringside, recordings, name):
    done = ringside("export", "-i", recordings.waits(), "--format", name, "--comms", "nobody", "-o", name)
    assert "no samples that pass the filters" in done.stderr
    if name in ["firefox", "speedscope", "trace"]:
        assert read_json(Path(name))


def test_the_ending_of_the_output_implies_the_format(ringside, recordings):
    ringside("export", recordings.split(), "-o", "cpu.pb.gz")
    assert Path("cpu.pb.gz").read_bytes().startswith(b"\x1f\x8b")
    assert "give --format" in ringside("export", recordings.split(), "-o", "cpu.json", status=2).stderr


@pytest.mark.parametrize("flags, message", [
    (["--format", "pprfo"], "did you mean 'pprof'"),
    (["--format", "pdf-report"], "choose from folded, html"),
    (["--label", "service"], "KEY=VALUE"),
    (["--wall", "-e", "cycles"], "give one of them"),
])
def test_wrong_usage_is_named(ringside, flags, message):
    assert message in ringside("export", *flags, status=2).stderr


def test_only_folded_stacks_go_to_a_terminal(ringside):
    ours, theirs = pty.openpty()
    with os.fdopen(ours), os.fdopen(theirs) as terminal:
        assert "-o profile.pb.gz" in ringside("export", "--format", "pprof", stdout=terminal, status=2).stderr


def test_a_failure_loses_no_file(ringside, recordings):
    shutil.copy(recordings.split(), "perf.data")
    assert "the recording itself" in ringside("export", "--format", "html", "-o", "./perf.data", status=1).stderr
    assert Path("perf.data").read_bytes() == recordings.split().read_bytes()
    Path("old.svg").write_text("old")
    ringside("export", "-e", "cycles", "-o", "old.svg", status=1)
    ringside("export", "-i", WORKLOADS / "split.c", "-o", "old.svg", status=1)
    assert sorted(os.listdir()) == ["old.svg", "perf.data"] and Path("old.svg").read_text() == "old"
    assert "No space" in ringside("export", "--format", "html", "-o", "/dev/full", status=1).stderr


def test_view_writes_the_page_and_hands_it_to_the_browser(ringside, recordings, scratch):
    Path("browser").write_text('#!/bin/sh\nprintf "%s|" "$@" > partial && mv partial opened\n')
    Path("browser").chmod(0o755)
    shutil.copy(recordings.split(), "a b.data")
    ringside("view", "a b.data", env={**os.environ, "BROWSER": "./absent:./browser --new %s last"})
    wait_until(Path("opened").exists, "the browser")
    assert Path("opened").read_text() == f"--new|{scratch}/a b.data.html|last|"
    assert Path("a b.data.html").read_text().startswith("<!DOCTYPE html>")


def test_view_with_no_display_says_where_the_page_is(ringside, recordings, scratch):
    environment = {key: os.environ[key] for key in os.environ.keys() - {"BROWSER", "DISPLAY", "WAYLAND_DISPLAY"}}
    message = ringside("view", "-i", recordings.split(), "-o", "page.html", env=environment).stderr
    assert f"{scratch}/page.html" in message and "no display" in message


@pytest.mark.parametrize("name", ["folded", "pprof"])
def test_record_writes_a_format_directly(ringside, can_record, workload, pprof, name):
    ringside("record", "-F", 2000, "--format", name, "--label", "a=b", "-o", "out", "--", workload("split.c"), 0.1)
    assert os.listdir() == ["out"]
    assert "main;heavy " in Path("out").read_text() if name == "folded" else "a:[b]" in pprof("-raw", "out")


def test_labels_given_to_record_reach_a_later_export(ringside, can_record, workload, export, pprof):
    ringside("record", "-F", 2000, "--label", "kept=1", "--label", "zone=old", "--", workload("split.c"), 0.05)
    raw = pprof("-raw", export("perf.data", "pprof", "--label", "zone=new", "--label", "host=alias"))
    assert "kept:[1]" in raw and "zone:[new]" in raw and "host:[alias]" in raw and "zone:[old" not in raw


def test_viewers_are_told_of_the_trigger(ringside, can_record, workload, export, pprof):
    ringside("flight", "--dir", "flight", "--on", "call:light", "--", workload("split.c"), 0.05)
    snapshot = min(Path("flight").glob("*.data"))
    assert "Trigger: call:light" in pprof("-comments", export(snapshot, "pprof"))
    events = read_json(export(snapshot, "trace"))["traceEvents"]
    assert ["call:light" in event["args"]["trigger"] for event in events if event["name"] == "Trigger"] == [True]
