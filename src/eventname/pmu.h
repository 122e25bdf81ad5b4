/* SPDX-License-Identifier: MIT */
/* What sysfs says of each PMU. A server has hundreds, so formats and events are read on first use. */
#ifndef RS_EVENTNAME_PMU_H
#define RS_EVENTNAME_PMU_H

#include "eventname/folder.h"

struct rs_pmu {
    const char *name;
    const char *stem; /* the name less its instance number: "uncore_imc" */
    const char *path;
    uint32_t type;
    const char *cpus; /* or NULL */
    bool is_core, machine_wide;
    bool has_details;
    rs_folder_names formats, events;
};

/* Set `sysfs` and zero the rest. */
struct rs_pmus {
    const char *sysfs;
    bool loaded;
    RS_VECTOR(struct rs_pmu) all; /* never moves once loaded */
    size_t core_count;
    struct rs_arena arena;
};

int rs_pmus_load(struct rs_pmus *pmus, struct rs_error *error);
void rs_pmus_free(struct rs_pmus *pmus);
/* NULL when there is none. */
struct rs_pmu *rs_pmus_named(const struct rs_pmus *pmus, const char *name);
struct rs_pmu *rs_pmus_of_type(const struct rs_pmus *pmus, uint32_t type);

static inline bool rs_pmus_hybrid(const struct rs_pmus *pmus)
{
    return pmus->core_count > 1;
}

/* By name, stem or glob, each with or without "uncore_". */
bool rs_pmu_matches(const struct rs_pmu *pmu, const char *pattern);

/* Fills `formats` and `events`, which the calls below need. */
int rs_pmu_load_details(struct rs_pmus *pmus, struct rs_pmu *pmu, struct rs_error *error);
bool rs_pmu_has_format(const struct rs_pmu *pmu, const char *name);
/* The PMU's own spelling, whatever the case of `name`; or NULL. */
const char *rs_pmu_find_event(const struct rs_pmu *pmu, const char *name);

enum {
    RS_CONFIG_WORDS = 5
};

struct rs_pmu_format {
    unsigned word; /* 0 for config, 1 for config1, ... */
    uint64_t mask; /* a value's bits fill these, lowest first */
};

int rs_pmu_read_format(const struct rs_pmu *pmu, const char *name, struct rs_pmu_format *format,
                       struct rs_error *error);

struct rs_pmu_event {
    char terms[1024];
    char unit[64];
    double scale;
    bool snapshot;
};

int rs_pmu_read_event(const struct rs_pmu *pmu, const char *name, struct rs_pmu_event *event, struct rs_error *error);

#endif
