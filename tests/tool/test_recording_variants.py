"""Recordings that other machines and recorders make, and this one cannot, read as they do in perf."""

import struct
from collections import Counter

import pytest
from forged import BPF_OUTPUT, EXIT, FREQ, SECOND, TEXT, build_id, mapping, name, sample, side_band, write


def perf_samples_by(perf, key):
    lines = perf("report", "-q", "--stdio", "-t", ";", "-F", f"sample,{key}").stdout.splitlines()
    return Counter({line.split(";")[1].strip(): int(line.split(";")[0]) for line in lines if line})


@pytest.mark.parametrize("image, shown", [("/boot/kernel-4.4.debug", "kernel-4.4.debug"),
                                          ("/boot/vmlinux-4.4", "[kernel.vmlinux]")])
def test_the_kernel_is_named_for_its_image(ringside, each_perf, image, shown):
    write(mapping("[kernel.kallsyms]_text", TEXT, 0x1000), sample(TEXT + 1),
          build_ids=build_id("/lib/modules/4.4/ext4.ko") + build_id(image))
    assert ringside.samples_by("dso") == perf_samples_by(each_perf, "dso") == {shown: 1}


def test_a_module_whose_address_was_hidden_covers_nothing(ringside, each_perf):
    write(mapping("[kernel.kallsyms]_text", 0, 0), mapping("/lib/modules/4.4/ext4.ko", 0, 0), sample(TEXT),
          build_ids=build_id("[kernel.kallsyms]"))
    assert ringside.samples_by("dso") == {"[kernel.kallsyms]": 1}
    assert "[ext4]" not in perf_samples_by(each_perf, "dso")


def test_a_frequency_stands_in_for_a_period_that_was_not_recorded(ringside, each_perf):
    write(sample(0x1000), sample(0x1000), flags=FREQ)
    assert ringside.info()["events"][0]["period"] == 8000
    assert each_perf("script", "-F", "period").stdout.split() == ["4000", "4000"]


def test_waits_that_perf_adds_at_the_end_keep_their_threads(ringside, new_perf):
    after_everything = 0xFFFFFFFF00000000
    write(name(7, "early"), mapping("/no/program", 0x1000, 0x1000, pid=7),
          side_band(EXIT, struct.pack("4IQ", 7, 1, 7, 1, SECOND), time=SECOND), name(8, "late", time=9 * SECOND),
          sample(0x1000, time=after_everything), config=BPF_OUTPUT)
    for key, value in ("comm", "early"), ("dso", "program"):
        assert ringside.samples_by(key) == perf_samples_by(new_perf, key) == {value: 1}
