"""Every view gives the same figures for one seeded recording, and they are those that its stacks add up to."""

import json
import random
import re
import shutil
import struct
import subprocess
from collections import Counter, namedtuple
from pathlib import Path
from xml.etree import ElementTree

import forged
import pytest
from harness import ROOT, Program
from test_top import terminal  # noqa: F401

pytestmark = pytest.mark.unsanitized

Frame = namedtuple("Frame", "name inlined place")
Sample = namedtuple("Sample", "comm frames period")  # outermost first
FREE = "cfree@GLIBC_2.2.5"
KERNEL = ["entry_SYSCALL_64_after_hwframe", "do_syscall_64", "__x64_sys_read"]
CONTEXT_KERNEL, CONTEXT_USER = 2**64 - 128, 2**64 - 512
CALLCHAIN, PERIOD = 1 << 5, 1 << 8
OWN = {"main", "hash_all", "parse_header", "parse_body", "blend", "mix", "free", "__bswap_32"}


def instructions(program):
    """By function, the address and frames of each instruction, as binutils have them."""
    found = {}
    for name in ["_start", "main", "hash_all", "parse_header", "parse_body", "blend", "release"]:
        listing = subprocess.check_output(["objdump", f"--disassemble={name}", program], text=True)
        for address in re.findall(r"(?m)^ +([0-9a-f]+):\t.*\t(?!nop|cs |xchg|data16)", listing):
            lines = subprocess.check_output(["addr2line", "-ifse", program, address], text=True).splitlines()
            levels = [(FREE if at == "release" else at, place.split()[0]) for at, place in zip(lines[::2], lines[1::2])]
            frames = [Frame(at, depth > 0, place) for depth, (at, place) in enumerate(reversed(levels))]
            found.setdefault(name, []).append((int(address, 16), frames))
            if name == "_start":
                break
    return found


def forge_sample(dice, code, time):
    names = dice.choices(["hash_all", "parse_header", "parse_body", "blend"], k=dice.randint(0, 3))
    calls = [dice.choice(code[name]) for name in ["_start", "main", *names, *["release"] * (dice.random() < 0.2)]]
    addresses, frames = [address for address, _ in calls], [frame for _, frames in calls for frame in frames]
    chain = [CONTEXT_USER, addresses[-1], *(address + 1 for address in reversed(addresses[:-1]))]
    in_kernel = dice.random() < 0.15
    if in_kernel:
        chain = [CONTEXT_KERNEL, *(forged.TEXT + 256 * at + 8 for at in (2, 1, 0)), *chain]
        frames += [Frame(name, False, None) for name in KERNEL]
    tid, period = dice.choice([7, 7, 8]), dice.randrange(500, 1500) * 1000
    body = struct.pack(f"QIIQQQ{len(chain)}Q", chain[1], tid, tid, time, period, len(chain), *chain)
    record = forged.record(forged.SAMPLE, forged.KERNEL if in_kernel else forged.USER, body)
    return record, Sample("server" if tid == 7 else "helper", frames, period)


@pytest.fixture(scope="module")
def tangle(workload, tmp_path_factory):
    """The flags that read the recording, and its samples."""
    folder = tmp_path_factory.mktemp("agreement")
    built, program = workload("tangle.c", "-no-pie"), folder / "tangle"
    subprocess.run(["objcopy", f"--redefine-sym=release={FREE}", built, program], check=True)
    code, dice = instructions(built), random.Random(16)
    records, samples = zip(*(forge_sample(dice, code, forged.SECOND + 10**6 * at) for at in range(600)))
    symbols = [(0, "_text"), *((256 * at, name) for at, name in enumerate(KERNEL)), (4096, "_etext")]
    (folder / "kallsyms").write_text("".join(f"{forged.TEXT + at:x} T {name}\n" for at, name in symbols))
    opening = [forged.mapping("[kernel.kallsyms]_text", forged.TEXT, 4096)]
    for pid, comm in [(7, "server"), (8, "helper")]:
        opening += [forged.name(pid, comm), forged.mapping(str(program), 0x400000, 0x10000, pid)]
    forged.write(*opening, *records, fields=CALLCHAIN | PERIOD, path=folder / "tangle.data")
    return ["-i", folder / "tangle.data", "--kallsyms", folder / "kallsyms"], samples


def plain(name):
    return "free" if name == FREE else name


def has(sample, pattern):
    return any(re.search(pattern, plain(frame.name)) for frame in sample.frames)


FILTERS = {
    "": lambda sample: True,
    "--focus ^mix$": lambda sample: has(sample, "^mix$"),
    "--focus parse_ --ignore ^free$ --ignore sys_read": lambda s: has(s, "parse_") and not has(s, "^free$|sys_read"),
    "--comms helper --ignore blend": lambda sample: sample.comm == "helper" and not has(sample, "blend"),
}


def figures(samples):
    """Self and total of the program's functions, and the whole."""
    selves, totals = Counter(), Counter()
    for sample in samples:
        selves[plain(sample.frames[-1].name)] += sample.period
        totals.update({plain(frame.name): sample.period for frame in sample.frames})
    return {name: (selves[name], totals[name]) for name in totals.keys() & OWN}, sum(selves.values())


@pytest.fixture(params=FILTERS)
def case(request, tangle):
    flags, samples = tangle
    return [*flags, *request.param.split()], [sample for sample in samples if FILTERS[request.param](sample)]


def assert_shares(text, samples):
    expected, whole = figures(samples)
    rows = re.findall(r"(?m)^ +([\d.]+)% +([\d.]+)% .* tangle +(\w+)( \([a-z ]+\))? *$", text)
    shown = {name: (float(own), float(total)) for own, total, name, _ in rows}
    assert len(shown) == len(rows) and shown.keys() >= {name for name, (own, _) in expected.items() if own}
    for name, shares in shown.items():
        assert shares == pytest.approx([100 * part / whole for part in expected[name]], abs=0.0051), name
    marks = {name: mark for _, _, name, mark in rows}
    assert marks.get("mix", " (inlined)") == " (inlined)" and not marks.get("hash_all")
    assert marks.get("blend", " (partly inlined)") == " (partly inlined)"


def test_the_overview(ringside, case):
    flags, samples = case
    text = ringside("report", *flags).stdout
    assert_shares(text, samples)
    assert not re.search("_start|GLIBC|entry_SYSCALL|do_syscall", text)


def test_the_terminal_view(ringside, case, terminal):  # noqa: F811
    flags, samples = case
    terminal.run(f"{ringside.path} report --tui " + " ".join(f"'{flag}'" for flag in flags))
    assert_shares(terminal.shows("q quit"), samples)


READ_PAGE = """
import { readFileSync } from "node:fs";
import { loadProfile } from "./data.js";
import { Tally } from "./tally.js";
const profile = await loadProfile(readFileSync("page.html", "utf8").match(/id="data">([^<]*)/)[1]);
const { nodes, functions } = profile;
const tally = new Tally(profile, profile.metrics[0], null, []);
const sums = tally.sumBy((node) => (nodes.parent[node] < 0 ? -1 : nodes.func[node]));
const rows = sums.map((sum) => [functions[sum.key].name, sum.self, sum.total]);
console.log(JSON.stringify([profile.facts, tally.sum, rows]));
"""


def test_the_page(ringside, case):
    flags, samples = case
    if not shutil.which("node"):
        pytest.skip("node is not installed")
    ringside("export", *flags, "-o", "page.html")
    for module in (ROOT / "src/output/export/page").glob("*.js"):
        Path(module.name).write_text(re.sub(r'from "(\w+\.js)"', r'from "./\1"', module.read_text()))
    Path("package.json").write_text('{"type": "module"}')
    Path("read.js").write_text(READ_PAGE)
    facts, whole, rows = json.loads(Program(shutil.which("node"))("read.js").stdout)
    assert ({name: (own, total) for name, own, total in rows if name in OWN}, whole) == figures(samples)
    assert len({name for name, _, _ in rows}) == len(rows) and "_start" not in [name for name, _, _ in rows]
    assert ("Filter" in facts) == (len(flags) > 4)


def test_the_svg(ringside, case):
    flags, samples = case
    text = ringside("export", *flags, "--format", "svg", "-o", "-").stdout
    titles = [title.text for title in ElementTree.fromstring(text).iter("{http://www.w3.org/2000/svg}title")]
    boxes = Counter((match[1], int(match[2].replace(",", ""))) for title in titles
                    if (match := re.match(r"(\S+) \(([\d,]+) ns", title)))  # fmt: skip
    paths = Counter()
    for sample in samples:
        path = (sample.comm, *(plain(frame.name) for frame in sample.frames[1:]))
        paths.update({path[:length]: sample.period for length in range(len(path) + 1)})
    assert boxes == Counter((path[-1] if path else "all", period) for path, period in paths.items())
    assert ("filtered by" in text) == (len(flags) > 4)


def test_pprof(ringside, case):
    flags, samples = case
    if not shutil.which("go"):
        pytest.skip("go is not installed")
    ringside("export", *flags, "-o", "out.pb.gz")
    top = "tool pprof -symbolize=none -top -unit=ns -nodefraction=0 out.pb.gz".split()
    text = Program(shutil.which("go"))(*top).stdout
    rows = re.findall(r"(?m)^ *(\d+)(?:ns)? +\S+% +\S+% +(\d+)ns +\S+% +(\S+)", text)
    shown = {plain(name): (int(own), int(total)) for own, total, name in rows if plain(name) in OWN}
    assert shown == figures(samples)[0]
    assert ("Filter: --" in text) == (len(flags) > 4)


def test_folded_stacks_json_and_script_keep_the_same_samples_with_perfs_names(ringside, case):
    flags, samples = case
    stacks = Counter((sample.comm, *(frame.name for frame in sample.frames)) for sample in samples)
    done = ringside("export", *flags, "--format", "folded", "-o", "-")
    assert done.stdout == "".join(f"{';'.join(stack)} {stacks[stack]}\n" for stack in sorted(stacks))
    assert ("filtered by" in done.stderr) == (len(flags) > 4)

    holders = Counter()
    for sample in samples:
        holders[[frame.name for frame in sample.frames if not frame.inlined][-1]] += sample.period
    for layout in [[], ["--no-children"], ["--no-inline"]]:
        rows = ringside.json("report", *flags, "--sort", "sym", *layout)["rows"]
        assert {row["sym"]: row["period"] for row in rows if row["period"]} == holders

    for layout in [[], ["-G", "--no-inline"]]:
        lines = ringside("script", *flags, "--json", *layout).stdout.splitlines()
        assert [json.loads(line)["period"] for line in lines] == [sample.period for sample in samples]


def test_lines_are_the_programs_own(ringside, tangle):
    flags, samples = tangle
    lines = Counter()
    for sample in samples:
        lines[[frame.place for frame in sample.frames if "tangle.c" in (frame.place or "")][-1]] += sample.period
    assert any("byteswap.h" in (sample.frames[-1].place or "") for sample in samples)
    assert {row["line"]: row["period"] for row in ringside.json("report", *flags, "--sort", "line")["rows"]} == lines


@pytest.mark.parametrize("order, which", [("--no-children", -1), ("--children", 0)])
def test_a_parent_is_the_first_symbol_in_the_order_of_the_calls(ringside, tangle, order, which):
    flags, samples = tangle
    parents = Counter()
    for sample in samples:
        found = [frame.name for frame in sample.frames if re.match("parse|blend", frame.name) and not frame.inlined]
        parents[found[which] if found else "[other]"] += 1
    flags = [*flags[2:], order, "--parent", "^parse|^blend"]

    def by_parent(*more):
        rows = ringside.json("report", "-i", tangle[0][1], *flags, "--sort", "parent", *more)["rows"]
        return {row["parent"]: row["samples"] for row in rows}

    assert by_parent() == parents
    del parents["[other]"]
    assert by_parent("-x") == parents


@pytest.mark.parametrize(
    "command, filters, advice",
    [
        ("report", "--focus ^prase_header$", "the nearest: 'parse_header'"),
        ("script", "--focus Parse", "the nearest: 'parse_body', 'parse_header'"),
        ("script", "--ignore hash_al1", "the nearest: 'hash_all'"),
        ("export --format svg -o -", "--focus tangle", "--dsos"),
        ("report", "--symbols fre", "the nearest functions: 'free'"),
        ("report", "--symbols do_syscall_64", "--focus would count its callees"),
        ("report", "--dsos tangel", "the nearest files: 'tangle'"),
        ("report", "--comms sever", "the nearest threads: 'server'"),
        ("report", "--pid 9", "'server' (pid 7), 'helper' (pid 8)"),
    ],
)
def test_a_filter_that_finds_nothing_names_what_there_is(ringside, tangle, command, filters, advice):
    arguments = [*command.split(), *tangle[0], *filters.split()]
    assert advice in ringside(*arguments).stderr
    assert not ringside(*arguments, "-q").stderr


@pytest.mark.parametrize(
    "pattern, same_as",
    [(r"(?i)^MIX$", "^mix$"), (r"swap_\d{2}", "bswap"), ("(?:par)se_b", "body"), (FREE, "^free$"), ("[unknown]", "^$")],
)
def test_patterns_as_people_type_them(ringside, tangle, pattern, same_as):
    flags, samples = tangle
    kept = ringside.json("report", *flags, "--focus", pattern)["events"][0]["samples"]
    assert kept == sum(has(sample, same_as) for sample in samples)


def test_a_bad_pattern_is_refused_with_one_that_works(ringside, tangle):
    for command in ["report", "script", "diff", "top"]:
        message = ringside(command, "--focus", "main.(*Cart).Total", status=2).stderr
        assert r"write 'main\.\(\*Cart\)\.Total'" in message
    assert "matches no function" in ringside("report", *tangle[0], "--focus", r"main\.\(\*Cart\)\.Total").stderr
    assert "empty" in ringside("report", "--ignore", "", status=2).stderr


def test_the_overview_is_pruned_and_has_everything_on_request(ringside, tangle):
    def shares(*flags):
        text = ringside("report", *tangle[0], *flags).stdout
        return [float(share) for share in re.findall(r"(?m)^ +([\d.]+)%", text)]

    assert min(shares()) < 10 <= min(shares("--percent-limit", "10"))
    everything = ringside("report", *tangle[0], "--all").stdout
    assert "_start > main" in everything and "entry_SYSCALL_64_after_hwframe > do_syscall_64" in everything
    classic = ringside("report", *tangle[0], "--stdio", "-g", "none").stdout
    assert FREE in classic and "_start" in classic and re.search(r" 0\.00% .* mix \(inlined\)", classic)
    assert ringside.samples_by("sym", "--symbols", "free", *tangle[0][2:], path=tangle[0][1]).keys() == {FREE}
