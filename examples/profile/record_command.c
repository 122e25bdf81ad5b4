/* SPDX-License-Identifier: MIT */
/* record_command OUT COMMAND...: a whole recorder, which samples a command and its children into a perf.data file. */
#include <errno.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include <ringside/recording_writer.h>
#include <ringside/ringside.h>

enum {
    CANNOT_RUN_HERE = 77
};

static struct rs_error error;

static int save(void *writer, const struct perf_event_header *record)
{
    return rs_recording_writer_add(writer, record, &error);
}

/* The children of this process inherit the event, which starts at their exec. */
static int watch_children(struct rs_event_list *list)
{
    struct perf_event_attr attr = {
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_CPU_CLOCK,
        .sample_period = 1000000,
        .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
        .disabled = 1,
        .enable_on_exec = 1,
        .inherit = 1,
        .exclude_kernel = 1,
        .mmap = 1,
        .comm = 1,
        .task = 1,
        .sample_id_all = 1,
    };
    struct rs_cpus *cpus = rs_cpus_online(&error);
    struct rs_event_options options = {sizeof options, .name = "cpu-clock:u"};
    struct rs_target target = {sizeof target, .cpus = cpus};
    bool is_open =
        cpus && rs_event_list_add(list, &attr, &options, &error) && rs_event_list_open(list, &target, &error) == 0;
    rs_cpus_unref(cpus);
    return is_open ? rs_event_list_map(list, NULL, &error) : -error.code;
}

static int record(struct rs_event_list *list, struct rs_recording_writer *writer, char **command)
{
    pid_t child = fork();
    if (child == 0) {
        execvp(command[0], command);
        perror(command[0]);
        _exit(127);
    }
    for (bool is_running = child > 0; is_running;) {
        is_running = waitpid(child, NULL, WNOHANG) == 0;
        if (rs_event_list_poll(list, is_running ? 100 : 0, &error) < 0 || rs_event_list_drain(list, save, writer) < 0 ||
            rs_recording_writer_end_round(writer, &error) < 0 || rs_recording_writer_flush(writer, &error) < 0)
            return -error.code;
    }
    return rs_recording_writer_finish(writer, &error);
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        fprintf(stderr, "usage: record_command OUT COMMAND...\n");
        return 2;
    }
    struct rs_event_list *list = rs_event_list_new(&error);
    struct rs_recording_writer *writer = list ? rs_recording_writer_new(&error) : NULL;
    int status = 1;
    if (writer && watch_children(list) < 0)
        status = error.code == EACCES || error.code == EPERM || error.code == ENOSYS ? CANNOT_RUN_HERE : 1;
    else if (writer && rs_recording_writer_add_events(writer, list, &error) == 0 &&
             rs_recording_writer_open(writer, argv[1], NULL, &error) == 0 && record(list, writer, argv + 2) == 0)
        status = 0;
    if (status)
        fprintf(stderr, "record_command: %s\n", error.message);
    rs_recording_writer_free(writer);
    rs_event_list_free(list);
    return status;
}
