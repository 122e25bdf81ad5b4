/* SPDX-License-Identifier: MIT */
#include "perfdata/sniff.h"

#include <string.h>

#include "base/util.h"

struct signature {
    size_t offset, size;
    const char *bytes, *verdict;
};

#define SIGNATURE(offset, bytes, verdict)                                                                              \
    {                                                                                                                  \
        offset, sizeof(bytes) - 1, bytes, verdict                                                                      \
    }

static const struct signature signatures[] = {
    SIGNATURE(0, "\x1f\x8b", "it looks like gzip data; if it is a recording, gunzip it first"),
    SIGNATURE(0, "\x28\xb5\x2f\xfd", "it looks like zstd data; unpack it first with unzstd"),
    SIGNATURE(0, "\3757zXZ", "it looks like xz data; unpack it first with unxz"),
    SIGNATURE(0, "BZh", "it looks like bzip2 data; unpack it first with bunzip2"),
    SIGNATURE(0, "\x04\x22\x4d\x18", "it looks like lz4 data; unpack it first with unlz4"),
    SIGNATURE(0, "PK\3\4", "it looks like a zip archive; unpack it first"),
    SIGNATURE(257, "ustar", "it looks like a tar archive; unpack it first"),
    SIGNATURE(0, "\177ELF", "it looks like an ELF file: a program, a library or a core dump"),
    SIGNATURE(0, "\027\010\104tracing", "it looks like a trace.dat file; read it with trace-cmd"),
    SIGNATURE(0, "DTiJ", "it looks like a jitdump file, which names JIT code and holds no samples"),
    SIGNATURE(0, "JiTD", "it looks like a jitdump file, which names JIT code and holds no samples"),
    SIGNATURE(0, "SIMPLEPERF", "it looks like the output of simpleperf report-sample; use the perf.data behind it"),
    SIGNATURE(0, "FLR\0", "it looks like a Java Flight Recorder file"),
    SIGNATURE(0, "gmon", "it looks like gprof data"),
    SIGNATURE(0, "version https://git-lfs", "it looks like a Git LFS pointer; fetch the file with git lfs pull"),
    SIGNATURE(0, "<!DOCTYPE", "it looks like a web page"),
    SIGNATURE(0, "<!doctype", "it looks like a web page"),
    SIGNATURE(0, "<html", "it looks like a web page"),
    SIGNATURE(0, "<?xml", "it looks like XML, such as an SVG flame graph"),
    SIGNATURE(0, "<svg", "it looks like an SVG picture"),
    SIGNATURE(0, "{", "it looks like JSON text"),
};

static bool is_text(const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (bytes[i] < ' ' && (!bytes[i] || !strchr("\t\n\r\f\033", bytes[i])))
            return false;
    return true;
}

const char *rs_sniff(const void *start, size_t size)
{
    const uint8_t *bytes = start;
    size = RS_MIN(size, RS_SNIFF_SIZE);
    if (!size)
        return "it is empty";
    if (!memcmp(bytes, "PERFILE2", RS_MIN(size, 8)) || !memcmp(bytes, "2ELIFREP", RS_MIN(size, 8)))
        return "it begins like one, and ends inside its header";
    for (size_t i = 0; i < RS_COUNT_OF(signatures); i++) {
        const struct signature *signature = &signatures[i];
        if (signature->offset + signature->size <= size &&
            !memcmp(bytes + signature->offset, signature->bytes, signature->size))
            return signature->verdict;
    }
    if (memmem(bytes, size, "PERFILE2", 8))
        return "other bytes come before the recording's header; perhaps a program's output went to the same pipe";
    if (is_text(bytes, size))
        return "it looks like text, such as the output of perf script; use the perf.data file behind it";
    if (size >= 8 && !memcmp(bytes, (const uint8_t[8]){0}, 8))
        return "it begins with zeroes; perhaps its recorder was killed before it wrote the header";
    return "it does not begin with PERFILE2, and looks like no format that ringside knows";
}
