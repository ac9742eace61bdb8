#include "store/rows.h"

#include "store/pack.h"

#include <stdlib.h>

void rows_append(struct rows *rows, const void *data, size_t size)
{
    if (rows->failed || size == 0)
        return;
    if (size > rows->capacity - rows->size) {
        size_t capacity = rows->size + size + rows->size / 2 + 256;
        unsigned char *grown = realloc(rows->data, capacity);
        if (!grown) {
            rows->failed = true;
            return;
        }
        rows->data = grown;
        rows->capacity = capacity;
    }
    memcpy(rows->data + rows->size, data, size);
    rows->size += size;
}

void pack_varint(struct rows *out, uint64_t value)
{
    unsigned char bytes[10];
    size_t size = 0;
    for (; value >= 0x80; value >>= 7)
        bytes[size++] = (unsigned char)(value | 0x80);
    bytes[size++] = (unsigned char)value;
    rows_append(out, bytes, size);
}

void pack_string(struct rows *out, const char *text)
{
    rows_append(out, text ? text : "", text ? strlen(text) + 1 : 1);
}

void rows_begin(struct rows *rows, const char *table, const char *columns)
{
    pack_varint(rows, PACK_TABLE);
    pack_string(rows, table);
    pack_string(rows, columns);
}

void rows_number(struct rows *rows, double value)
{
    if (!isfinite(value)) {
        pack_varint(rows, PACK_NULL);
    } else if (value >= 0 && value < 0x1p53 && value == (double)(int64_t)value) {
        pack_varint(rows, (uint64_t)value << 1);
    } else {
        pack_varint(rows, PACK_DOUBLE);
        rows_append(rows, &value, sizeof value);
    }
}

void rows_text(struct rows *rows, const char *text)
{
    pack_varint(rows, text ? PACK_TEXT : PACK_NULL);
    if (text)
        pack_string(rows, text);
}

void rows_free(struct rows *rows)
{
    free(rows->data);
    *rows = (struct rows){0};
}

static size_t count_columns(const char *columns)
{
    size_t count = 1;
    for (; *columns; columns++)
        count += *columns == ',';
    return count;
}

int rows_visit(const void *data, size_t size, int (*visit)(const struct row *, void *), void *user)
{
    if (size == 0)
        return 0;
    struct unpack in = {.at = data, .end = (const unsigned char *)data + size};
    struct row_value values[ROWS_COLUMNS_MAX];
    struct row row = {.values = values};
    size_t filled = 0;
    while (in.at < in.end) {
        uint64_t tag = unpack_varint(&in);
        if (tag == PACK_TABLE && filled == 0) {
            row.table = unpack_string(&in);
            row.columns = unpack_string(&in);
            row.count = count_columns(row.columns);
            continue;
        }
        if (!row.table || row.count > ROWS_COLUMNS_MAX)
            return -1;
        values[filled++] = tag == PACK_TEXT ? (struct row_value){NAN, unpack_string(&in)}
                                            : (struct row_value){unpack_tagged(&in, tag), NULL};
        if (filled < row.count || in.failed)
            continue;
        filled = 0;
        int status = visit(&row, user);
        if (status != 0)
            return status;
    }
    return in.failed || filled > 0 ? -1 : 0;
}
