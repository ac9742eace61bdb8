/* A program or library, opened to read its symbols, instructions and source lines. Places in it
 * are offsets in the file. Nothing is fetched from any network. For profit-symbols alone. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct symbol {
    uint32_t start, end;
    const char *name; /* owned by the binary */
    bool local;
};

struct binary;

/* Takes `fd`. `path` helps to find separate debug information. NULL if it is not an ELF file. */
struct binary *binary_open(int fd, const char *path);
void binary_close(struct binary *binary);

/* Its EM_ number. */
int binary_machine(const struct binary *binary);

/* The whole file. */
const uint8_t *binary_bytes(const struct binary *binary, size_t *size);

/* Those of its functions that `wanted` accepts, in order and apart; none if it was stripped. A
 * large library has a million, too many to hold. The caller frees them. */
typedef bool symbol_filter(const struct symbol *symbol, const void *user);
struct symbol *binary_symbols(const struct binary *binary, symbol_filter *wanted, const void *user,
                              size_t *count);

/* The start of its read-only data if it was stripped; otherwise `size` is 0. */
const void *binary_stripped_constants(const struct binary *binary, size_t *size);

/* The file name, owned by the binary, and line of an instruction; NULL where unknown. */
const char *binary_line(struct binary *binary, uint32_t offset, int *line);
