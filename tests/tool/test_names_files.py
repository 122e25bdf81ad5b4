"""Names of ELF files that were overwritten, moved, deleted, stripped of their headers or packed into an archive."""

import os
import re
import shutil
import struct
import zipfile
from collections import Counter
from pathlib import Path

import pytest
from flight_fixtures import either_user, only_snapshot, running  # noqa: F401
from harness import Program, share, wait_until
from test_names import findings, record, record_with_perf, tool

pytestmark = pytest.mark.usefixtures("can_record")
LIBRARY = "-shared", "-fPIC"
NO_ID = "-Wl,--build-id=none"


def ending(stacks, *names):
    """The share of whole stacks that end so."""
    return share(stacks, lambda stack: stack[-len(names):] == names and "[truncated]" not in stack)


def reloading(workload, how, rounds, seconds):
    libraries = [workload("reload.c", *LIBRARY, NO_ID, f"-DNAME=plugin_{name}") for name in "ab"]
    return workload("reload.c", "-fno-omit-frame-pointer"), how, rounds, seconds, *libraries


def calls(stacks):
    found = Counter()
    for stack, count in stacks.items():
        for caller, callee in zip(stack, stack[1:]):
            if caller in ("call_a", "call_b") and callee.startswith("plugin_"):
                found[caller[-1] + callee[-1]] += count
    return found


@pytest.mark.parametrize("how", ["overwrite", "dated", "recreate", "delete"])
def test_a_library_that_is_rewritten_fast_gets_no_wrong_name(ringside_as_user, user_can_record, workload, how):
    record(ringside_as_user, *reloading(workload, how, 100, 0.0007))
    stacks = ringside_as_user.folded()
    assert set(calls(stacks)) <= {"aa", "bb"}
    assert share(stacks, lambda stack: "live.so" in stack[-1] or stack[-1].startswith("plugin_")) > 0.1
    if not calls(stacks):
        assert re.search("was replaced|is not there", ringside_as_user("info").stdout)


def test_a_library_that_was_rewritten_in_perfs_recording(ringside, perf, workload):
    record_with_perf(perf, *reloading(workload, "overwrite", 2, 0.02))
    if int(tool("stat")("-c", "%W", "perf.data").stdout) == 0:
        pytest.skip("this file system does not say when a file was made")
    assert not [name for name in ringside.samples_by("sym") if name.startswith("plugin_")]
    assert "was replaced" in findings(ringside) and "pass --symfs" in findings(ringside)
    assert "was replaced" not in findings(ringside, "--symfs", "/")


def test_a_library_that_is_rewritten_slowly_keeps_its_names(ringside, workload):
    record(ringside, *reloading(workload, "dated", 1, 0.4))
    found = calls(ringside.folded())
    assert set(found) == {"aa", "bb"} and min(found.values()) > 600


@pytest.mark.parametrize("how, in_library", [("anonymous", False), ("file", False), ("all", True)])
def test_code_on_other_pages(ringside, workload, how, in_library):
    library = [workload("moved_text.c", *LIBRARY)] if in_library else []
    record(ringside, workload("moved_text.c"), how, 0.4 if in_library else 0.1, *library)
    assert ending(ringside.folded(), "main", "hot_middle", "hot_leaf") > 0.8
    assert "perf map" not in findings(ringside)


@pytest.mark.parametrize("in_library", [False, True])
def test_other_code_where_a_file_was_is_not_the_files(ringside, workload, in_library):
    library = [workload("moved_text.c", *LIBRARY, "-O0")] if in_library else []
    record(ringside, workload("moved_text.c"), "other", 0.4, *library)
    assert share(ringside.samples_by("dso"), lambda name: name.startswith("[JIT]")) > 0.8


def test_moved_code_in_perfs_recording(ringside, perf, workload):
    record_with_perf(perf, workload("moved_text.c"), "anonymous", 0.1)
    assert share(ringside.samples_by("sym"), lambda name: name == "hot_leaf") > 0.8
    record_with_perf(perf, workload("moved_text.c"), "other", 0.1, workload("moved_text.c", *LIBRARY, "-O0"))
    assert "hot_leaf" not in ringside.samples_by("sym")


def test_moved_code_in_a_snapshot_and_for_perf(ringside, perf, workload):
    ringside("flight", "-q", "--dir", "d", "--on", "exit", "--", workload("moved_text.c"), "anonymous", 0.1)
    assert ending(ringside.folded(path=only_snapshot()), "main", "hot_middle", "hot_leaf") > 0.8
    assert "hot_leaf" in perf("script", "-i", only_snapshot(), "-F", "ip,sym").stdout


def record_until(ringside, pid, samples=200):
    """Attaches for ever longer, until a busy machine has given the process some time."""
    for seconds in 0.2, 1, 5:
        ringside("record", "-q", "-F", 4000, "-p", pid, "--", "sleep", seconds)
        if ringside.info()["samples"] >= samples:
            return


@pytest.mark.parametrize("how", ["anonymous", "all"])
def test_attaching_after_code_was_moved(either_user, workload, how):  # noqa: F811
    library = [workload("moved_text.c", *LIBRARY)] if how == "all" else []
    with running(Program(workload("moved_text.c"), either_user.user), how, 60, *library) as target:
        target.stdout.readline()
        record_until(either_user, target.pid)
    assert ending(either_user.folded(), "main", "hot_middle", "hot_leaf") > 0.8


@pytest.mark.parametrize("flags", [(), (NO_ID, "-fuse-ld=lld", "-Wl,--hash-style=sysv")])
def test_a_library_upgraded_under_an_ordinary_users_process(ringside_as_user, user_can_record, workload, flags):
    scope = Path("/proc/sys/kernel/yama/ptrace_scope")
    if scope.exists() and int(scope.read_text()):
        pytest.skip("Yama forbids reading the memory of another process")
    library = Path(shutil.copy(workload("plugin.c", *LIBRARY, "-DNAME=plugin_a", "-DSECONDS=60", *flags), "a.so"))
    with running(Program(workload("plugin.c"), ringside_as_user.user), library.resolve()) as target:
        wait_until(lambda: Path(f"/proc/{target.pid}/maps").read_text().count("a.so") > 3, "the library")
        library.unlink()
        shutil.copy(workload("plugin.c", *LIBRARY, "-DNAME=plugin_b"), library)
        record_until(ringside_as_user, target.pid)
    assert ending(ringside_as_user.folded(), "main", "entry", "plugin_a") > 0.8


@pytest.mark.parametrize("flags", [(), (NO_ID,)])
def test_a_program_deleted_and_put_back(ringside, workload, flags):
    once = f"cp {workload('moved_text.c', *flags)} program; ./program anonymous"
    record(ringside, "sh", "-c", f"{once} 0.002; rm program; sleep 0.2; {once} 0.4; rm program")
    assert ending(ringside.folded(), "main", "hot_middle", "hot_leaf") > 0.8


def test_a_file_that_the_recorder_could_not_read_is_sought_again(ringside, ringside_as_user, root, workload):
    library = Path(shutil.copy(workload("plugin.c", *LIBRARY, "-DNAME=plugin_a", "-DSECONDS=0.02", NO_ID), "a.so"))
    os.chown(library, ringside_as_user.user, -1)
    # The recorder stands still until the process is gone and the file is out of reach.
    script = f"kill -STOP $PPID; {workload('plugin.c', '-DSECONDS=0')} ./a.so; chmod 0 a.so; kill -CONT $PPID"
    ringside_as_user("record", "-q", "-F", 1000, "--call-graph", "fp", "--", "sh", "-c", script)
    assert "plugin_a" not in ringside_as_user.samples_by("sym")
    library.chmod(0o755)
    assert ringside_as_user.samples_by("sym")["plugin_a"] > 5
    assert "Permission denied" not in findings(ringside_as_user)


@pytest.mark.parametrize("flags", [(), ("-fuse-ld=lld",), ("-no-pie", "-Wl,-z,noseparate-code")])
def test_a_debug_file_without_its_binary(ringside, workload, flags):
    shutil.copy(workload("inlined.cc", "-Wl,--build-id=0xab112233445566778899", *flags), "program")
    by_id = Path("files/usr/lib/debug/.build-id/ab/112233445566778899.debug")
    by_id.parent.mkdir(parents=True)
    tool("objcopy")("--only-keep-debug", "program", by_id)
    tool("strip")("program")
    record(ringside, "./program")
    with_binary = ringside.samples_by("srcline", "--symfs", "files", "--dsos", "program")
    assert share(with_binary, lambda line: line.startswith("inlined.cc:")) > 0.8
    os.unlink("program")
    assert ringside.samples_by("srcline", "--symfs", "files", "--dsos", "program") == with_binary
    assert "debug package" not in findings(ringside, "--symfs", "files")
    by_id.rename("files/program.debug")
    assert ringside.samples_by("srcline", "--symfs", "files", "--dsos", "program") == with_binary


@pytest.mark.parametrize("hash_style", ["gnu", "sysv"])
def test_no_section_headers(ringside, workload, hash_style):
    image = bytearray(workload("moved_text.c", "-rdynamic", f"-Wl,--hash-style={hash_style}").read_bytes())
    struct.pack_into("Q", image, 0x28, 0)
    struct.pack_into("HH", image, 0x3C, 0, 0)
    Path("bare").write_bytes(image)
    Path("bare").chmod(0o755)
    record(ringside, "./bare", "anonymous", 0.1)
    assert ending(ringside.folded(), "main", "hot_middle", "hot_leaf") > 0.8


@pytest.fixture
def from_archive(workload):
    """The command that runs two libraries from inside app.apk, which starts with a script."""
    command = [workload("from_archive.c"), "app.apk"]
    Path("app.apk").write_text("#!/bin/sh\n")
    with zipfile.ZipFile("app.apk", "a") as archive:
        archive.writestr("manifest", "text " * 999, zipfile.ZIP_DEFLATED)
        for name in "first", "second":
            library = workload("from_archive.c", *LIBRARY, f"-DNAME={name}")
            entry = zipfile.ZipInfo(f"lib/lib{name}.so")
            start = archive.fp.tell() + 30 + len(entry.filename) + 4
            padding = -start % os.sysconf("SC_PAGESIZE")
            entry.extra = struct.pack("<HH", 0xD935, padding) + bytes(padding)
            archive.writestr(entry, library.read_bytes())
            address = re.search(rf"(\w+) T {name}", tool("nm")(library).stdout)[1]
            command += [start + padding, library.stat().st_size, f"0x{address}"]
    return command


def test_libraries_inside_a_zip(ringside, from_archive):
    record(ringside, *from_archive)
    os.unlink("app.apk")
    stacks = ringside.folded()
    assert min(ending(stacks, "main", "run", name) for name in ("first", "second")) > 0.4
    assert {"libfirst.so", "libsecond.so"} <= set(ringside.samples_by("dso"))


def test_libraries_inside_a_zip_in_perfs_recording(ringside, perf, from_archive):
    record_with_perf(perf, *from_archive, flags=("-e", "cpu-clock:u", "--call-graph", "dwarf,1024"))
    stacks = ringside.folded()
    assert min(share(stacks, lambda stack: stack[-2:] == ("run", name)) for name in ("first", "second")) > 0.4
