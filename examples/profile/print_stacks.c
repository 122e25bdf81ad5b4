/* SPDX-License-Identifier: MIT */
/* print_stacks FILE: prints each sample of a recording with its stack, inlined calls and lines included. */
#include <inttypes.h>
#include <stdio.h>

#include <ringside/recording.h>

static void print_warning(void *program, const char *message)
{
    fprintf(stderr, "%s: %s\n", (const char *)program, message);
}

static int print_sample(struct rs_recording *recording, const struct rs_recorded_item *item, struct rs_error *error)
{
    int depth = rs_recording_resolve_stack(recording, RS_RESOLVE_INLINE | RS_RESOLVE_LINES, error);
    printf("%s %" PRIu32 " %" PRIu64 " %s\n", item->comm, item->sample->tid, item->time, item->event->name);
    for (int i = 0; i < depth; i++) {
        const struct rs_recorded_frame *frame = rs_recording_frame(recording, i);
        printf("    %s (%s)", frame->function ? frame->function : "?", frame->is_inlined ? "inlined" : frame->module);
        if (frame->file)
            printf(" %s:%" PRIu32, frame->file, frame->line);
        putchar('\n');
    }
    if (rs_recording_truncation(recording))
        printf("    [truncated: %s]\n", rs_recording_truncation(recording));
    return depth;
}

int main(int argc, char **argv)
{
    struct rs_recording_options options = {sizeof options, .warn = print_warning, .context = argv[0]};
    struct rs_error error;
    struct rs_recording *recording = rs_recording_open(argc > 1 ? argv[1] : "perf.data", &options, &error);
    int result = recording ? 0 : -error.code;

    const struct rs_recorded_item *item;
    while (result >= 0 && (result = rs_recording_next(recording, &item, &error)) > 0)
        if (item->sample)
            result = print_sample(recording, item, &error);
    if (result < 0)
        print_warning(argv[0], error.message);
    rs_recording_close(recording);
    return result < 0;
}
