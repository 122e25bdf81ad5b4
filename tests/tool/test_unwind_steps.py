"""The unwinder at every instruction of a program, against the calls that were really made and against libdw."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import BUILD, WORKLOADS, Program

SKIPPED = 77
NO_TABLES = ("-fno-asynchronous-unwind-tables", "-fno-unwind-tables")


def step_check(arch, program, *args, copy=32768):
    done = Program(BUILD / "tests/unwind/step_check")(arch, copy, program, *args, status=None, timeout=240)
    if done.returncode == SKIPPED:
        pytest.skip(done.stderr.strip())
    assert done.returncode == 0, done.stderr
    counts = json.loads(done.stdout)
    assert counts["checked"] > 1000
    assert counts["wrong"] == 0 and counts["false_roots"] <= (2 if arch == "arm64" else 0), done.stderr
    return counts, done.stderr


def assert_all_whole(counts, details):
    assert counts["whole"] == counts["checked"], details
    assert counts["signals"] == 1
    assert counts["behind_libdw"] == 0


def needs(*programs):
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")


def build_for_arm64(*flags):
    needs("aarch64-linux-gnu-gcc", "qemu-aarch64")
    subprocess.run(["aarch64-linux-gnu-gcc", "-O2", "-static", *flags, WORKLOADS / "frames.c", "-o", "a64"], check=True)
    return Path("a64").resolve()


@pytest.mark.parametrize("linker", ["bfd", "lld", "mold"])
def test_from_the_dynamic_linker_to_exit(workload, linker):
    needs(f"ld.{linker}")
    counts, details = step_check("x86_64", workload("frames.c", f"-fuse-ld={linker}", "-Wl,-z,lazy"))
    assert_all_whole(counts, details)
    # libdw stops in PLTs and start-up stubs that have no unwind data.
    assert counts["equals_libdw"] > 0.9 * counts["checked"]


def test_debug_frame_alone(workload):
    counts, details = step_check("x86_64", workload("frames.c", "-static", *NO_TABLES))
    assert_all_whole(counts, details)
    assert counts["equals_libdw"] > 0.9 * counts["checked"]


@pytest.mark.parametrize("frame_pointers", ["-fomit-frame-pointer", "-fno-omit-frame-pointer"])
def test_code_with_no_unwind_data_invents_no_caller(workload, frame_pointers):
    counts, _ = step_check("x86_64", workload("frames.c", "-static", "-g0", frame_pointers, *NO_TABLES))
    assert counts["whole"] > max(counts["equals_libdw"], 0.3 * counts["checked"])


def test_a_short_copy_goes_on_along_frame_pointers(workload):
    counts, _ = step_check("x86_64", workload("frames.c", "-static", "-fno-omit-frame-pointer"), copy=512)
    assert counts["copy_too_small"] > 100
    assert counts["past_copy"] > 50


def test_a_short_copy_without_frame_pointers_stops(workload):
    counts, _ = step_check("x86_64", workload("frames.c", "-static"), copy=512)
    assert counts["copy_too_small"] > 100
    assert counts["whole"] + counts["copy_too_small"] == counts["checked"]


def test_a_handler_on_its_own_stack_says_so(workload):
    counts, details = step_check("x86_64", workload("frames.c", "-static"), "altstack")
    assert counts["other_stack"] > 10
    assert counts["whole"] + counts["other_stack"] == counts["checked"], details


def test_arm64_with_signed_return_addresses():
    counts, details = step_check("arm64", build_for_arm64("-mbranch-protection=pac-ret+leaf"))
    assert_all_whole(counts, details)
    assert counts["signed_addresses"] > 0
    assert counts["equals_libdw"] > 0.9 * counts["checked"]


@pytest.mark.unsanitized
def test_arm64_with_no_unwind_data():
    counts, _ = step_check("arm64", build_for_arm64("-mbranch-protection=pac-ret", *NO_TABLES))
    assert counts["whole"] > 0.9 * counts["checked"]


@pytest.mark.unsanitized
def test_arm64_short_copy_goes_on_along_frame_pointers():
    counts, _ = step_check("arm64", build_for_arm64("-mbranch-protection=pac-ret+b-key"), copy=512)
    assert counts["past_copy"] > 50
    assert counts["whole"] > 0.8 * counts["checked"]
