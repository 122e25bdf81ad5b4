/* SPDX-License-Identifier: MIT */
/*
 * Writes a recording that perf and samply read. One thread at a time.
 *
 * Records gather in a buffer. Each time it is written out, the file is made whole again, event names and all, so a
 * writer that is killed or fills the disk leaves a valid recording of everything up to the last flush.
 */
#ifndef RS_PERFDATA_WRITER_H
#define RS_PERFDATA_WRITER_H

#include <sys/uio.h>

#include "perfdata/header.h"

struct rs_writer;

struct rs_writer_settings {
    /*
     * Created with mode 0600; an existing file or link is replaced, never written through. "-" is standard output.
     * That, and a FIFO or device of our own or root's, get the pipe form.
     */
    const char *path;
    int fd;                 /* used, and left open, when `path` is NULL; it gets the pipe form */
    int compression_level;  /* zstd's, 1 to 22; 0 for none */
    bool keep_old;          /* an existing file that is not empty becomes PATH.old */
    bool appear_when_whole; /* nothing is at `path` until rs_writer_finish succeeds */
};

/*
 * Writes the start of the file. `header` is borrowed until the writer is closed. Its events must all be there, and for
 * the pipe form their ids too; the caller may go on adding ids, build ids, notes and sections until rs_writer_finish.
 * With several events, sample_type needs PERF_SAMPLE_IDENTIFIER, or PERF_SAMPLE_ID at one position in all.
 */
struct rs_writer *rs_writer_open(const struct rs_header *header, const struct rs_writer_settings *settings,
                                 struct rs_error *error);

/*
 * Copies in one or more whole records, each a multiple of 8 bytes. It blocks while a full buffer is written. Once a
 * write has failed (ENOSPC, EPIPE...) this and the calls below give that same error, and the file stays valid.
 * The caller ignores or blocks SIGPIPE and SIGXFSZ.
 */
int rs_writer_add(struct rs_writer *writer, const void *records, size_t size, struct rs_error *error);

/*
 * Says that every ring has been drained once more, which lets readers sort in little memory: no later record is older
 * than the newest one before the previous round. Does nothing if no record came since the last.
 */
int rs_writer_end_round(struct rs_writer *writer, struct rs_error *error);

/* Says that the records which describe what already ran are all written. */
int rs_writer_end_preamble(struct rs_writer *writer, struct rs_error *error);

/* A stretch of an AUX area, in two parts if it wraps. */
struct rs_aux_piece {
    struct iovec parts[2];
    uint64_t offset;    /* of its first byte, in the area's endless stream */
    uint64_t reference; /* orders it among the pieces of other areas: a time or a cycle count */
    uint32_t area;      /* the area's index */
    int32_t tid, cpu;   /* -1 for any */
};

/* Says how to decode AUX data: perf's PERF_AUXTRACE_* number, and that decoder's own words. Before any piece. */
int rs_writer_add_aux_info(struct rs_writer *writer, uint32_t type, const uint64_t *words, size_t count,
                           struct rs_error *error);
int rs_writer_add_aux(struct rs_writer *writer, const struct rs_aux_piece *piece, struct rs_error *error);

/* Hands all that was added to the kernel. A recorder calls it at least once a second. Free if nothing was added. */
int rs_writer_flush(struct rs_writer *writer, struct rs_error *error);

/* Flushes, and writes the header as it now is. Only rs_writer_close and rs_writer_totals may follow. */
int rs_writer_finish(struct rs_writer *writer, struct rs_error *error);

struct rs_writer_totals {
    uint64_t file_bytes;
    uint64_t record_bytes, samples; /* that reached the file; the bytes are before compression */
    bool is_pipe;
};

struct rs_writer_totals rs_writer_totals(const struct rs_writer *writer);

/* Frees the writer. An unfinished file stays as it was at the last flush, or with appear_when_whole is removed. */
void rs_writer_close(struct rs_writer *writer);
/* The same, for a recording that never began: removes the file, and puts PATH.old back. */
void rs_writer_discard(struct rs_writer *writer);

#endif
