#include "tests/simulator/copy.h"

#include "sampler/file.h"
#include "store/pack.h"
#include "store/part.h"

#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>

struct renumbering {
    struct rows rows;
    const char *columns;
    int more;
};

static int row_renumber(const struct row *row, void *user)
{
    struct renumbering *to = user;
    if (to->columns != row->columns)
        rows_begin(&to->rows, row->table, to->columns = row->columns);
    const char *column = row->columns;
    for (size_t i = 0; i < row->count; i++, column = strchrnul(column, ',') + 1) {
        bool counts = !strncmp(column, "task,", 5) || !strncmp(column, "rank,", 5);
        if (row->values[i].text)
            rows_text(&to->rows, row->values[i].text);
        else
            rows_number(&to->rows, row->values[i].number + counts * to->more);
    }
    return 0;
}

/* `record` is one whole record. */
static struct rows body_renumber(struct part_bytes record, int more)
{
    struct part part;
    struct error error;
    if (part_parse(&part, record, true, &error) != 0 || part.step_count != 1)
        errx(EXIT_FAILURE, "a part is damaged");
    struct part_bytes old = part.steps[0].snapshot;
    part_free(&part);
    const unsigned char *at = record.data + sizeof(struct record_frame);
    struct rows body = {0};
    if (old.size) {
        struct renumbering new = {.more = more};
        struct rows old_size = {0};
        rows_visit(old.data, old.size, row_renumber, &new);
        pack_varint(&old_size, old.size);
        rows_append(&body, at, (size_t)(old.data - at) - old_size.size);
        pack_varint(&body, new.rows.size);
        rows_append(&body, new.rows.data, new.rows.size);
        rows_free(&old_size);
        rows_free(&new.rows);
        at = old.data + old.size;
    }
    rows_append(&body, at, (size_t)(record.data + record.size - at));
    return body;
}

void part_copy(const char *from, const char *to, int more)
{
    size_t size;
    unsigned char *bytes = (unsigned char *)file_load(AT_FDCWD, from, &size);
    FILE *out = bytes ? fopen(to, "we") : NULL;
    struct record_frame frame;
    for (size_t at = 0; out && at < size;) {
        memcpy(&frame, bytes + at, sizeof frame);
        struct part_bytes record = {bytes + at, sizeof frame + frame.size};
        struct rows body = body_renumber(record, more);
        frame.size = (uint32_t)body.size;
        frame.crc = crc32(0, body.data, frame.size);
        fwrite(&frame, sizeof frame, 1, out);
        fwrite(body.data, 1, body.size, out);
        rows_free(&body);
        at += record.size;
    }
    if (!out || fclose(out) != 0)
        err(EXIT_FAILURE, "cannot copy %s to %s", from, to);
    free(bytes);
}
