/* SPDX-License-Identifier: MIT */
/*
 * Writes a perf.data recording that perf, samply and ringside read. Link with ringside-profile.
 *
 * Make a writer, describe its events, open it, add records, finish it and free it. The file is valid after every flush,
 * so a program that is killed or fills the disk loses only what it added since. A writer belongs to one thread at a
 * time, and copies all that it is given.
 */
#ifndef RINGSIDE_RECORDING_WRITER_H
#define RINGSIDE_RECORDING_WRITER_H

#include <sys/uio.h>

#include <ringside/record.h>

RS_BEGIN_DECLS

struct rs_event_list;
struct rs_recording;
struct rs_recording_writer;

/* Describing ------------------------------------------------------------------------------------------------------- */

/* A writer for records of this machine, with no events yet. */
RS_API struct rs_recording_writer *rs_recording_writer_new(struct rs_error *error);
/* A writer for the records of `recording`: it starts with that one's machine, events, build ids, notes and names. */
RS_API struct rs_recording_writer *rs_recording_writer_new_like(const struct rs_recording *recording,
                                                                struct rs_error *error);
/* A file that was not finished stays as it was at the last flush. Accepts NULL. */
RS_API void rs_recording_writer_free(struct rs_recording_writer *writer);

/*
 * Adds an event and the ids that its records carry, and gives its index; -EBUSY once the writer is open. Reads
 * `attr->size` bytes of `attr`, or all of it when that is 0. `name` may be NULL. With several events, each needs ids
 * and PERF_SAMPLE_IDENTIFIER. The formats of tracepoints are taken from tracefs when the writer is opened.
 */
RS_API int rs_recording_writer_add_event(struct rs_recording_writer *writer, const struct perf_event_attr *attr,
                                         const char *name, const uint64_t *ids, size_t id_count,
                                         struct rs_error *error);
/* The same for every event of an open list, with its names and groups. 0 or a negative errno. */
RS_API int rs_recording_writer_add_events(struct rs_recording_writer *writer, const struct rs_event_list *list,
                                          struct rs_error *error);

/* These two may be called until the writer is finished. `path` is that of the file's mappings, or "[kernel.kallsyms]".
 */
RS_API int rs_recording_writer_add_build_id(struct rs_recording_writer *writer, const char *path, bool is_kernel,
                                            const void *build_id, size_t size, struct rs_error *error);
/* Any text, for rs_recording_note(). It replaces a note with the same key. */
RS_API int rs_recording_writer_set_note(struct rs_recording_writer *writer, const char *key, const char *value,
                                        struct rs_error *error);

/* Writing ---------------------------------------------------------------------------------------------------------- */

enum rs_write_flags {
    /* A file that is at the path already becomes PATH.old. */
    RS_WRITE_KEEP_OLD = 1 << 0,
    /* Nothing changes at the path until rs_recording_writer_finish() succeeds. */
    RS_WRITE_APPEAR_WHEN_WHOLE = 1 << 1,
};

/* Set `size`, and leave the rest zero for the defaults. */
struct rs_write_options {
    size_t size;
    uint32_t compression_level; /* zstd's, from 1 to 22; 0 for none */
    uint32_t flags;             /* enum rs_write_flags */
};

/*
 * Creates the file with mode 0600, in place of any file or link at `path`. "-" is standard output; that and a FIFO get
 * perf's pipe form. `options` may be NULL.
 */
RS_API int rs_recording_writer_open(struct rs_recording_writer *writer, const char *path,
                                    const struct rs_write_options *options, struct rs_error *error);
/* Writes the pipe form to `fd`, which stays the caller's. As with write(2), a closed pipe raises SIGPIPE. */
RS_API int rs_recording_writer_open_fd(struct rs_recording_writer *writer, int fd,
                                       const struct rs_write_options *options, struct rs_error *error);

/*
 * Adds a record. This and the calls below block while a full buffer is written, and give -EBADF unless the writer is
 * open. Once a write has failed they all give its error, and the file stays valid.
 */
RS_API int rs_recording_writer_add(struct rs_recording_writer *writer, const struct perf_event_header *record,
                                   struct rs_error *error);

/*
 * Call it each time that every ring has been drained, or now and then if records are in time order already. It lets
 * readers sort in little memory: it promises that no later record is older than the newest before the previous call.
 */
RS_API int rs_recording_writer_end_round(struct rs_recording_writer *writer, struct rs_error *error);

/* A stretch of an AUX area, as rs_ring_aux_peek() finds it. */
struct rs_aux_data {
    size_t size;           /* of this struct */
    struct iovec parts[2]; /* the second is empty unless the data wraps */
    uint64_t offset;       /* of its first byte, in the area's endless stream */
    uint64_t reference;    /* orders it among the stretches of other areas: a time or a cycle count */
    uint32_t area;         /* the area's index */
    int32_t tid, cpu;      /* -1 for any */
    uint32_t reserved;
};

/* Writes the AUXTRACE_INFO record that a decoder needs first: perf's number for the decoder, and its own words. */
RS_API int rs_recording_writer_add_aux_info(struct rs_recording_writer *writer, uint32_t type, const uint64_t *words,
                                            size_t count, struct rs_error *error);
/* Writes an AUXTRACE record and its data. */
RS_API int rs_recording_writer_add_aux(struct rs_recording_writer *writer, const struct rs_aux_data *data,
                                       struct rs_error *error);

/* Hands all that was added to the kernel. */
RS_API int rs_recording_writer_flush(struct rs_recording_writer *writer, struct rs_error *error);
/* Flushes, writes the rest of the header and closes the file. All that is left is to free the writer. */
RS_API int rs_recording_writer_finish(struct rs_recording_writer *writer, struct rs_error *error);

RS_END_DECLS

#endif
