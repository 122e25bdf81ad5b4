/* SPDX-License-Identifier: MIT */
/* keep_command NAME IN OUT: copies a recording, compressed, with only the samples of the threads called NAME. */
#include <stdio.h>
#include <string.h>

#include <ringside/recording.h>
#include <ringside/recording_writer.h>

static int copy(struct rs_recording *recording, struct rs_recording_writer *writer, const char *name,
                struct rs_error *error)
{
    const struct rs_recorded_item *item;
    int result;
    for (unsigned count = 1; (result = rs_recording_next(recording, &item, error)) > 0; count++) {
        /* Mappings, forks and the like stay, because the samples' names depend on them. */
        bool is_wanted = !item->sample || (!item->is_repeat && !strcmp(item->comm, name));
        if (is_wanted && (result = rs_recording_writer_add(writer, item->record, error)) < 0)
            return result;
        if (count % 4096 == 0 && (result = rs_recording_writer_end_round(writer, error)) < 0)
            return result;
    }
    return result < 0 ? result : rs_recording_writer_finish(writer, error);
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fprintf(stderr, "usage: keep_command NAME IN OUT\n");
        return 2;
    }
    struct rs_write_options options = {sizeof options, .compression_level = 3, .flags = RS_WRITE_APPEAR_WHEN_WHOLE};
    struct rs_error error;
    struct rs_recording *recording = rs_recording_open(argv[2], NULL, &error);
    struct rs_recording_writer *writer = recording ? rs_recording_writer_new_like(recording, &error) : NULL;
    bool failed = !writer || rs_recording_writer_open(writer, argv[3], &options, &error) < 0 ||
                  copy(recording, writer, argv[1], &error) < 0;
    if (failed)
        fprintf(stderr, "keep_command: %s\n", error.message);
    rs_recording_writer_free(writer);
    rs_recording_close(recording);
    return failed;
}
