"""Our libperf as programs meet it: its packaging, and Linux's own tests, examples and binaries."""

import itertools
import os
import re
import subprocess

import pytest
from harness import BUILD, PEERS, ROOT, Program

# A sanitized library cannot be loaded into these programs; the unit tests cover it.
pytestmark = pytest.mark.unsanitized

OUR_INCLUDE = ROOT / "include/libperf"
OUR_LIB = BUILD / "src/libperf"
HERE = ROOT / "tests/libperf"
THEIRS = PEERS / "libperf"


def output_of(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def exports(library):
    return set(re.findall(r" [TBD] (\S+)", output_of("nm", "-D", "--defined-only", library)))


@pytest.fixture(scope="module")
def theirs():
    if not (THEIRS / "lib64/libperf.so").exists():
        pytest.skip("Linux's libperf is absent; scripts/get-peers brings it")


def build(name, sources, include, lib, *flags, compiler="gcc"):
    Program(compiler)("-D_GNU_SOURCE", *flags, f"-I{include}", *sources, f"-L{lib}", "-lperf", "-o", name)
    return Program(os.path.abspath(name))


def on(lib):
    return {"env": {**os.environ, "LD_LIBRARY_PATH": str(lib), "LD_BIND_NOW": "1"}}


def test_every_declared_function_is_exported_under_libperfs_soname_and_version():
    headers = "".join(path.read_text() for path in OUR_INCLUDE.glob("*/*.h"))
    declared = set(re.findall(r"^LIBPERF_API [^(;]*?(\w+)[(;]", headers, re.M))
    assert len(declared) > 80
    assert exports(OUR_LIB / "libperf.so") == {f"{name}@@LIBPERF_0.0.1" for name in declared}
    dynamic = output_of("readelf", "-d", OUR_LIB / "libperf.so")
    assert "soname: [libperf.so]" in dynamic
    assert all(name.startswith(("libc.", "ld-linux")) for name in re.findall(r"Shared library: \[(.*)\]", dynamic))


@pytest.mark.parametrize("compiler, language", [("gcc", "c"), ("g++", "c++")])
def test_each_header_compiles_alone(compiler, language):
    headers = [*OUR_INCLUDE.glob("*/*.h"), ROOT / "include/ringside/ringside.h"]
    flags = ["-fsyntax-only", "-Wall", "-Wextra", "-Werror", f"-I{OUR_INCLUDE}", f"-I{ROOT}/include"]
    Program(compiler)(*flags, "-x", language, *headers)


def test_a_cxx_program_links_with_the_archive_alone():
    Program("g++")(f"-I{OUR_INCLUDE}", "-x", "c++", HERE / "describe.c", "-x", "none", OUR_LIB / "libperf.a")
    assert Program(os.path.abspath("a.out"))("3,1").stdout == "empty 0000 min 1 max 3: 1/1 3/1\n"


def test_a_binary_with_the_older_wide_cpu_runs():
    build("old", [HERE / "old_abi.c"], ".", OUR_LIB, "-O2")(input="2,300\n", **on(OUR_LIB))


def test_everything_that_linux_exports_is_exported(theirs):
    assert exports(THEIRS / "lib64/libperf.so") <= exports(OUR_LIB / "libperf.so")


def test_one_binary_gets_the_same_cpu_maps_from_both(theirs):
    lists = ["".join(parts) for size in range(6) for parts in itertools.product("02,-x\n", repeat=size)]
    lists += ["010", "0x1f", "5-3", "1-3,2", "7,0-3", " 1", "1 ", "1, 2", "300-302", "32766", "32768", "70000"]
    describe = build("describe", [HERE / "describe.c"], THEIRS / "include", THEIRS / "lib64", "-O2")
    answers = [describe(*lists, **on(lib)).stdout.splitlines() for lib in (OUR_LIB, THEIRS / "lib64")]
    assert [text for text, ours, real in zip(lists, *answers, strict=True) if ours != real] == []


def record_layouts(include):
    """Of each struct in perf/event.h, as the compiler sees it: the members' offsets, and the size."""
    build_flags = ["-g", "-fno-eliminate-unused-debug-types", "-c", "-o", "event.o", f"-I{include}", "-x", "c", "-"]
    Program("gcc")(*build_flags, input="#include <perf/event.h>\n")
    layouts, struct, entries = {}, None, output_of("readelf", "--debug-dump=info", "event.o").split("\n <")
    for entry in entries:
        name = re.search(r"DW_AT_name.*: (\w+)$", entry, re.M)
        place = re.search(r"DW_AT_(?:data_member_location|byte_size) *: (\d+)", entry)
        if entry.startswith("1>"):
            struct = name[1] if name and name[1].startswith(("perf_record_", "id_index", "perf_event")) else None
        if struct and name:
            layouts[struct, name[1]] = place and int(place[1])
    return layouts


def test_records_have_linuxs_names_and_layouts(theirs):
    ours, real = record_layouts(OUR_INCLUDE), record_layouts(THEIRS / "include")
    assert len(real) > 200
    assert {key: (ours.get(key, "absent"), place) for key, place in real.items() if ours.get(key, 0.5) != place} == {}


@pytest.fixture(scope="module")
def suite(theirs, public_dir):
    """Our struct perf_evsel has the members that the suite uses where Linux has them, so one binary serves both."""
    shim = public_dir / "libperf-suite"
    (shim / "internal").mkdir(parents=True)
    (shim / "internal/tests.h").symlink_to(THEIRS / "tests/harness.h")
    sources = [HERE / "upstream/one_part.c", *(THEIRS / "tests").glob("test-*.c")]
    return build(shim / "suite", sources, OUR_INCLUDE, OUR_LIB, f"-I{shim}", f"-I{HERE}/upstream")


@pytest.mark.parametrize("part", ["cpumap", "threadmap", "evlist", "evsel"])
def test_linuxs_suite_passes_unchanged_wherever_it_passes_on_linuxs_library(suite, can_record, part):
    def failures(lib):
        done = suite(part, status=None, **on(lib))
        assert "- running" in done.stdout and done.returncode in (0, 1)
        return set(re.findall(r"FAILED (\S+:\d+.*)", done.stdout + done.stderr))

    # Some checks want a counter to have run within microseconds, and pass or fail by chance on either library.
    unexplained = failures(OUR_LIB)
    for _ in range(5):
        if unexplained:
            unexplained = (unexplained - failures(THEIRS / "lib64")) & failures(OUR_LIB)
    assert not unexplained


@pytest.mark.parametrize("name", ["counting", "sampling"])
@pytest.mark.parametrize("include, lib", [(OUR_INCLUDE, OUR_LIB), (THEIRS / "include", THEIRS / "lib64")])
def test_linuxs_examples_print_the_same_on_ours(theirs, root, name, include, lib):
    example = build(name, [THEIRS / f"examples/{name}.c"], include, lib, "-include", HERE / "upstream/any_machine.h")
    shapes = []
    for library in (OUR_LIB, THEIRS / "lib64"):
        lines = example(**on(library)).stdout.splitlines()
        shapes.append({re.sub(r" +-?[0-9a-f]+\b", " N", line) for line in lines})
    assert shapes[0] and shapes[0] == shapes[1]
