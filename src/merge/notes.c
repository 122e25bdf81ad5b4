/* SPDX-License-Identifier: MIT */
/* What the output's header says of its inputs: what they agree on, and the sums. */
#include "merge/state.h"

#include <stdio.h>

#include "base/text.h"
#include "profile/parts.h"
#include "profile/roles.h"

static bool is_sum(const char *key)
{
    return !strcmp(key, RS_NOTE_USER_TIME) || !strcmp(key, RS_NOTE_SYSTEM_TIME);
}

static bool is_shared(const char *key)
{
    return is_sum(key) || !strcmp(key, RS_NOTE_COMMAND) || !strcmp(key, RS_NOTE_KERNEL_HIDDEN) ||
           rs_starts_with(key, RS_NOTE_LABEL_PREFIX);
}

static bool agree(struct rs_header *header, const char **ours, const char *theirs, bool is_first, const char *otherwise)
{
    if (is_first)
        return !theirs || (*ours = rs_header_text(header, theirs));
    if (*ours && (!theirs || strcmp(*ours, theirs) != 0))
        *ours = otherwise;
    return true;
}

static int narrow_notes(struct rs_header *header, const struct rs_header *given, struct rs_error *error)
{
    int result = 0;
    size_t kept = 0;
    for (size_t i = 0; result >= 0 && i < header->notes.count; i++) {
        const char *key = header->notes.items[i].key, *value = rs_header_note(given, key);
        uint64_t ours, theirs;
        bool adds =
            is_sum(key) && rs_header_note_number(header, key, &ours) && rs_header_note_number(given, key, &theirs);
        if (adds)
            result = rs_header_set_note_number(header, key, ours + theirs, error);
        if (adds || (value && !strcmp(value, header->notes.items[i].value)))
            header->notes.items[kept++] = header->notes.items[i];
    }
    header->notes.count = kept;
    return result;
}

int rs_merge_offer_notes(struct rs_merge *merge, bool is_first, struct rs_error *error)
{
    struct rs_header *header = &merge->header;
    const struct rs_header *given = merge->input.header;
    /* With no host's name a reader would assume its own. */
    if (!agree(header, &header->hostname, given->hostname, is_first, "several hosts") ||
        !agree(header, &header->os_release, given->os_release, is_first, NULL) ||
        !agree(header, &header->cpu_description, given->cpu_description, is_first, NULL) ||
        !agree(header, &header->cpuid, given->cpuid, is_first, NULL) ||
        !agree(header, &header->arch, given->arch, !header->arch, header->arch))
        return rs_fail_memory(error);
    header->elf_machine = header->elf_machine ? header->elf_machine : given->elf_machine;
    header->cpus_available = RS_MAX(header->cpus_available, given->cpus_available);
    header->cpus_online = RS_MAX(header->cpus_online, given->cpus_online);

    uint64_t lost_records;
    if (rs_header_note_number(given, RS_NOTE_LOST_RECORDS, &lost_records))
        merge->lost_records += lost_records;
    int result = is_first ? 0 : narrow_notes(header, given, error);
    for (size_t i = 0; is_first && result >= 0 && i < given->notes.count; i++)
        if (is_shared(given->notes.items[i].key))
            result = rs_header_set_note(header, given->notes.items[i].key, given->notes.items[i].value, error);
    return result;
}

void rs_merge_note_part(struct rs_merge *merge)
{
    const struct rs_merge_input *input = &merge->input;
    uint64_t noted_end;
    struct rs_part part = {input->start, RS_MAX(input->start, input->last_sample_time),
                           rs_records_switches(input->header)};
    if (input->has_begun && rs_header_note_number(input->header, RS_NOTE_END_TIME, &noted_end))
        part.end = rs_merge_time(input, noted_end);
    merge->end_time = part.end;
    merge->now = RS_MAX(merge->now, part.end);

    const char *own_parts = rs_header_note(input->header, RS_NOTE_PARTS);
    if (!own_parts)
        rs_part_put(&merge->parts, part);
    while (rs_part_take(&own_parts, &part))
        rs_part_put(&merge->parts, (struct rs_part){rs_merge_time(input, part.start), rs_merge_time(input, part.end),
                                                    part.has_switches});
}

int rs_merge_settle_notes(struct rs_merge *merge, struct rs_error *error)
{
    struct rs_header *header = &merge->header;
    const struct rs_header *extra = merge->settings->notes;
    const char *parts = rs_buffer_string(&merge->parts), *rest = parts;
    struct rs_part first = {0};
    rs_part_take(&rest, &first);
    const struct {
        const char *key;
        uint64_t value;
    } numbers[] = {
        {RS_NOTE_START_TIME, first.start},
        {RS_NOTE_END_TIME, merge->end_time},
        {RS_NOTE_LOST_RECORDS, merge->lost_records},
        {RS_NOTE_OFF_CPU, merge->totals.has_switches},
    };
    int result = merge->parts.failed ? rs_fail_memory(error) : rs_header_set_note(header, RS_NOTE_PARTS, parts, error);
    for (size_t i = 0; result >= 0 && i < RS_COUNT_OF(numbers); i++)
        if (numbers[i].value)
            result = rs_header_set_note_number(header, numbers[i].key, numbers[i].value, error);

    const char *command = rs_header_note(header, RS_NOTE_COMMAND);
    char subject[512];
    size_t count = merge->settings->input_count;
    snprintf(subject, sizeof subject, "%.400s%s%zu recording%s merged", command ? command : "", command ? ", " : "",
             count, count == 1 ? "" : "s");
    if (result >= 0)
        result = rs_header_set_note(header, RS_NOTE_COMMAND, subject, error);
    for (size_t i = 0; result >= 0 && extra && i < extra->notes.count; i++)
        result = rs_header_set_note(header, extra->notes.items[i].key, extra->notes.items[i].value, error);
    return result;
}
