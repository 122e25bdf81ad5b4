/* SPDX-License-Identifier: MIT */
/* The report of `doctor`. Any thread, each with its own buffer. */
#ifndef RS_OUTPUT_COUNTS_DOCTOR_H
#define RS_OUTPUT_COUNTS_DOCTOR_H

#include "base/buffer.h"
#include "count/doctor.h"

/* Each takes RS_ABILITY_COUNT findings. */
void rs_doctor_write_text(struct rs_buffer *out, const struct rs_access *access, const struct rs_diagnosis *findings);
void rs_doctor_write_json(struct rs_buffer *out, const struct rs_access *access, const struct rs_diagnosis *findings);

#endif
