/* SPDX-License-Identifier: MIT */
/*
 * How every ringside call reports failure.
 *
 * A call that returns int gives a negative errno; one that returns a pointer gives NULL. Either way it fills the
 * caller's struct rs_error, its last parameter, which may be NULL. The libraries never print and never exit.
 */
#ifndef RINGSIDE_ERROR_H
#define RINGSIDE_ERROR_H

#define RS_API __attribute__((visibility("default")))

#ifdef __cplusplus
#define RS_BEGIN_DECLS extern "C" {
#define RS_END_DECLS }
#else
#define RS_BEGIN_DECLS
#define RS_END_DECLS
#endif

/* Owned by the caller, usually on its stack; written only on failure. Give each thread its own. */
struct rs_error {
    int code;          /* a positive errno */
    char message[508]; /* the cause and, where there is one, the fix */
};

#endif
