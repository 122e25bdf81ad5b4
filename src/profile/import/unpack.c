/* SPDX-License-Identifier: MIT */
#include "profile/import/unpack.h"

#include <iconv.h>

#define STEP (256 * RS_KIB)

static int inflate_some(struct rs_unpacked *bytes, size_t ready, struct rs_error *error)
{
    z_stream *stream = &bytes->stream;
    /* Several members in a row are one file. */
    if (!bytes->is_within_member &&
        (bytes->is_gzip ? inflateReset(stream) : inflateInit2(stream, 16 + MAX_WBITS)) != Z_OK)
        return rs_fail_memory(error);
    bytes->is_gzip = true;
    if (!(stream->next_out = (Bytef *)rs_buffer_room(&bytes->held, STEP)))
        return rs_fail_memory(error);
    stream->avail_out = STEP;
    stream->next_in = rs_input_bytes(bytes->input);
    stream->avail_in = (uInt)ready;
    int status = inflate(stream, Z_NO_FLUSH);
    bytes->held.size += STEP - stream->avail_out;
    rs_input_advance(bytes->input, ready - stream->avail_in);
    bytes->is_within_member = status != Z_STREAM_END;
    if (status == Z_OK || status == Z_STREAM_END)
        return 0;
    if (status == Z_MEM_ERROR)
        return rs_fail_memory(error);
    return rs_fail(error, EBADMSG, "%s is gzip data that is %s", bytes->name, ready ? "damaged" : "cut short");
}

int rs_unpacked_fill(struct rs_unpacked *bytes, size_t size, struct rs_error *error)
{
    struct rs_input *input = bytes->input;
    while (bytes->held.size < size && !bytes->has_ended) {
        if (bytes->held.size > RS_MOST_UNPACKED)
            return rs_fail(error, EFBIG, "%s is too large: more than %zu MiB of it would have to be held at once",
                           bytes->name, RS_MOST_UNPACKED / RS_MIB);
        ssize_t ready = rs_input_need(input, 2);
        if (ready < 0)
            return rs_fail(error, (int)-ready, "cannot read %s: %s", bytes->name, strerror((int)-ready));
        bool starts_gzip = !input->position && ready >= 2 && memcmp(rs_input_bytes(input), "\x1f\x8b", 2) == 0;
        bytes->has_ended = !ready && !bytes->is_within_member;
        if (bytes->has_ended)
            break;
        if (bytes->is_gzip || starts_gzip) {
            int result = inflate_some(bytes, (size_t)ready, error);
            if (result < 0)
                return result;
        } else {
            rs_buffer_add(&bytes->held, rs_input_bytes(input), (size_t)ready);
            rs_input_advance(input, (size_t)ready);
        }
        if (bytes->held.failed)
            return rs_fail_memory(error);
    }
    return 0;
}

int rs_unpacked_decode(struct rs_unpacked *bytes, struct rs_error *error)
{
    struct rs_buffer *held = &bytes->held, text = {0};
    if (held->size < 2 || (memcmp(held->data, "\xff\xfe", 2) != 0 && memcmp(held->data, "\xfe\xff", 2) != 0))
        return 0;
    int result = rs_unpacked_fill(bytes, SIZE_MAX, error);
    if (result < 0)
        return result;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return rs_fail_errno(error, "cannot convert %s from UTF-16", bytes->name);
    size_t left = held->size, room = left / 2 * 3;
    char *from = held->data, *to = rs_buffer_room(&text, room);
    if (!to)
        result = rs_fail_memory(error);
    else if (iconv(converter, &from, &left, &to, &room) == SIZE_MAX)
        result = rs_fail(error, EBADMSG, "%s begins as UTF-16 does, but byte %zu is none; save it as UTF-8",
                         bytes->name, held->size - left);
    else
        text.size = (size_t)(to - text.data);
    iconv_close(converter);
    rs_buffer_free(held);
    *held = text;
    return result;
}

void rs_unpacked_free(struct rs_unpacked *bytes)
{
    if (bytes->is_gzip)
        inflateEnd(&bytes->stream);
    rs_buffer_free(&bytes->held);
}
