/* The bytes in which rows and parts hold values. A value is a varint: twice a whole number, or an
 * odd tag. These bytes never leave the cluster that wrote them, so doubles are in its order. */
#pragma once

#include "store/rows.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

enum pack_tag {
    PACK_DOUBLE = 1, /* 8 bytes follow */
    PACK_NULL = 3,
    PACK_TEXT = 5, /* bytes follow, up to a zero */
    PACK_TABLE = 7 /* a table's name and columns follow, each up to a zero */
};

void pack_varint(struct rows *out, uint64_t value);
void pack_string(struct rows *out, const char *text);

/* Reads from `at` to `end`. Past a fault, `failed` is set and nothing is left to read. */
struct unpack {
    const unsigned char *at, *end;
    bool failed;
};

static inline void unpack_fail(struct unpack *in)
{
    in->failed = true;
    in->at = in->end;
}

/* The next `size` bytes, or NULL. */
static inline const void *unpack_bytes(struct unpack *in, uint64_t size)
{
    if (size > (uint64_t)(in->end - in->at)) {
        unpack_fail(in);
        return NULL;
    }
    in->at += size;
    return in->at - size;
}

static inline uint64_t unpack_varint(struct unpack *in)
{
    uint64_t value = 0;
    for (int shift = 0; shift < 64 && in->at < in->end; shift += 7) {
        unsigned char byte = *in->at++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    unpack_fail(in);
    return 0;
}

static inline const char *unpack_string(struct unpack *in)
{
    const unsigned char *zero = memchr(in->at, 0, (size_t)(in->end - in->at));
    const char *text = unpack_bytes(in, zero ? (uint64_t)(zero + 1 - in->at) : UINT64_MAX);
    return text ? text : "";
}

/* The number that begins with the varint `tag`: finite, or NAN. */
static inline double unpack_tagged(struct unpack *in, uint64_t tag)
{
    if (!(tag & 1))
        return (double)(int64_t)(tag >> 1);
    double value = NAN;
    const void *bytes = tag == PACK_DOUBLE ? unpack_bytes(in, sizeof value) : NULL;
    if (bytes)
        memcpy(&value, bytes, sizeof value);
    else if (tag != PACK_NULL)
        unpack_fail(in);
    return isfinite(value) ? value : NAN;
}

/* What rows_number() wrote. */
static inline double unpack_number(struct unpack *in)
{
    return unpack_tagged(in, unpack_varint(in));
}
