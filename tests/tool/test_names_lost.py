"""Names where a recording lacks mappings: those that a full ring lost, and the kernel's entry trampolines."""

import shutil
import signal
from pathlib import Path

import forged
import pytest
from harness import wait_until
from recording import PIPES, pause, recorder


def test_a_library_that_was_swapped_unseen_gets_no_name(ringside, can_record, workload):
    for name in "ab":
        shutil.copy(workload("swap_plugins.c", "-O0", "-shared", "-fPIC", f"-DNAME=plugin_{name}"), f"{name}.so")
    host = workload("swap_plugins.c", "-fno-omit-frame-pointer")
    with recorder(ringside, "--call-graph", "fp", "--", host, **PIPES) as control:
        process = control.process

        def run(rounds):
            process.stdin.write(f"{rounds}\n")
            process.stdin.flush()
            assert process.stdout.readline() == "done\n"

        def is_named_again():
            run(0)
            control.ask("snapshot")
            return "plugin_b" in "".join(ringside("script", "-F", "ip,sym", "-G").stdout.splitlines()[-10:])

        run(200)
        pause(process)
        run(6000)
        process.send_signal(signal.SIGCONT)
        wait_until(lambda: control.ask("snapshot") and b"[mappings lost]" in Path("perf.data").read_bytes(), "the gap")
        wait_until(is_named_again, "the mappings to be read again")
        control.finish()
    calls = {stack[-2:] for stack in ringside.folded("--no-inline")}
    assert not calls & {("call_a", "plugin_b"), ("call_b", "plugin_a")}
    assert calls >= {("call_a", "plugin_a"), ("call_b", "plugin_b")}
    assert [f for f in ringside.info()["findings"] if f["subject"] == "[mappings lost]" and "no name" in f["text"]]
    last = ringside("script", "-F", "ip,sym", "-G").stdout.splitlines()[-20:]
    assert any("plugin_b" in line for line in last)


@pytest.mark.parametrize("slide", [0, 0x3200000])
def test_entry_trampolines_come_from_a_given_kallsyms(ringside, slide):
    text = [(0, "_text"), (0x100, "work"), (0xA00000, "_entry_trampoline"), (0xA00000, "entry"), (0xA00080, "tail"),
            (0xA01000, "after"), (0xC00000, "_etext")]
    aliases = [0xFFFFFE0000006000, 0xFFFFFE0000032000]
    Path("kallsyms").write_text("".join(f"{forged.TEXT + offset:x} T {name}\n" for offset, name in text)
                                + "".join(f"{alias:x} t __entry_SYSCALL_64_trampoline\n" for alias in aliases))
    ips = [forged.TEXT + slide + 0x110, aliases[0] + 0x10, aliases[1] + 0x10, aliases[1] + 0x90, aliases[0] + 0x1010]
    forged.write(forged.mapping("[kernel.kallsyms]_text", forged.TEXT + slide, 0x1000000), *map(forged.sample, ips))
    names = ringside.samples_by("sym", "--kallsyms", "kallsyms")
    assert names == {"work": 1, "entry": 2, "tail": 1, f"{ips[-1]:#x}": 1}
