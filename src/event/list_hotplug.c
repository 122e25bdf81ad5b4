/* SPDX-License-Identifier: MIT */
/* Reopening events on CPUs that have come back online. */
#include "event/list.h"
#include "event/system.h"

/* Keeps what a dead cell counted, and closes it. Its id stays known, as records that carry it may wait in the ring. */
static int retire_cell(struct rs_event_list *list, struct rs_event *event, size_t index, struct rs_error *error)
{
    struct rs_event_cell *cell = &event->cells.items[index];
    struct rs_reading last = {0};
    int result = cell->fd >= 0 ? rs_event_read_raw(event, cell, &last, error) : 0;
    if (result == 0) {
        rs_reading_add(&cell->carried, &last);
        rs_list_disconnect(list, event, index);
        rs_event_close_cell(cell);
    }
    return result;
}

/* Marks the cells of `cpu` that need reopening, and returns their number. Those that follow a thread live on. */
static size_t mark_cells(struct rs_event_list *list, int cpu)
{
    size_t count = 0;
    RS_FOR_EACH_EVENT (event, list) {
        struct rs_event_cell *cell;
        for (size_t column = 0; (cell = rs_event_find_cell(event, cpu, column)); column++) {
            cell->reopening = cell->tid == RS_ANY_THREAD || cell->awaits_cpu;
            count += cell->reopening;
        }
    }
    return count;
}

static int reopen_cpu(struct rs_event_list *list, int cpu, struct rs_error *error)
{
    struct rs_selection selection = {.by_cpu = true, .cpu = cpu};
    int result = 0;
    /* Members first, while their places in a group that is still whole are known. */
    for (size_t at = list->events.count; at-- > 0;)
        for (size_t i = 0; result == 0 && rs_list_select(list->events.items[at], selection, &i); i++)
            result = retire_cell(list, list->events.items[at], i, error);
    if (result < 0)
        return result;
    /* The CPU may be gone again already. */
    list->opening.skip_offline = true;
    return rs_list_open_cells(list, selection, error);
}

int rs_event_list_refresh_cpus(struct rs_event_list *list, struct rs_error *error)
{
    list->failure = (struct rs_failure){0};
    if (!list->open)
        return rs_fail(error, EBADF, "cannot refresh a list that is not open");
    int reopened = 0;
    for (struct rs_map_entry *known = NULL; (known = rs_map_next(&list->generations, known));) {
        int cpu = (int)known->key;
        uint64_t generation = rs_cpu_generation(cpu);
        if (generation && generation != known->value && mark_cells(list, cpu)) {
            int result = reopen_cpu(list, cpu, error);
            if (result < 0)
                return result;
            reopened++;
        }
        known->value = generation;
    }
    return reopened;
}
