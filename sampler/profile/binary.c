#include "sampler/profile/binary.h"

#include "common/array.h"

#include <elfutils/libdw.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* What is read of them comes from disk, and into the job's page cache. */
static const size_t constants_most_bytes = 32 << 20;

struct binary {
    Elf *elf, *debug; /* the second is the separate debug file, if there is one */
    GElf_Ehdr header;
    GElf_Phdr *segments;
    size_t segment_count;
    Dwarf *dwarf;
    bool dwarf_tried;
    Dwarf_Die unit; /* that of the last line, if `has_unit` */
    bool has_unit;
};

/* Maps the file, and closes `fd`. */
static Elf *elf_from(int fd)
{
    if (fd < 0)
        return NULL;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    if (elf && (elf_kind(elf) != ELF_K_ELF || elf_cntl(elf, ELF_C_FDREAD) != 0)) {
        elf_end(elf);
        elf = NULL;
    }
    close(fd);
    return elf;
}

static Elf *debug_try(const char *path, const void *id, ssize_t id_size)
{
    Elf *debug = elf_from(open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    const void *its_id;
    if (debug && dwelf_elf_gnu_build_id(debug, &its_id) == id_size &&
        memcmp(id, its_id, (size_t)id_size) == 0)
        return debug;
    elf_end(debug);
    return NULL;
}

/* libdwfl's own search may ask a debuginfod server, and a job must never wait for one. */
static Elf *debug_find(Elf *elf, const char *path)
{
    const void *id;
    ssize_t id_size = dwelf_elf_gnu_build_id(elf, &id);
    if (id_size < 2 || id_size > 64)
        return NULL;
    char hex[129], candidate[PATH_MAX];
    for (ssize_t i = 0; i < id_size; i++)
        snprintf(hex + 2 * i, 3, "%02x", ((const uint8_t *)id)[i]);
    snprintf(candidate, sizeof candidate, "/usr/lib/debug/.build-id/%.2s/%s.debug", hex, hex + 2);
    Elf *debug = debug_try(candidate, id, id_size);

    GElf_Word checksum;
    const char *link = dwelf_elf_gnu_debuglink(elf, &checksum);
    static const char *const folders[] = {"", ".debug/"};
    for (size_t i = 0; link && !debug && i < COUNT(folders); i++) {
        snprintf(candidate, sizeof candidate, "%.*s%s%s", (int)(basename(path) - path), path,
                 folders[i], link);
        debug = debug_try(candidate, id, id_size);
    }
    return debug;
}

struct binary *binary_open(int fd, const char *path)
{
    Elf *elf = elf_from(fd);
    struct binary *binary = elf ? calloc(1, sizeof *binary) : NULL;
    size_t count;
    if (!binary || !gelf_getehdr(elf, &binary->header) || elf_getphdrnum(elf, &count) != 0) {
        elf_end(elf);
        free(binary);
        return NULL;
    }
    binary->elf = elf;
    for (size_t i = 0; i < count; i++) {
        GElf_Phdr segment;
        if (gelf_getphdr(elf, (int)i, &segment) && segment.p_type == PT_LOAD &&
            (segment.p_flags & PF_X) && ARRAY_APPEND(binary->segments, binary->segment_count))
            binary->segments[binary->segment_count - 1] = segment;
    }
    binary->debug = debug_find(elf, path);
    return binary;
}

void binary_close(struct binary *binary)
{
    if (!binary)
        return;
    dwarf_end(binary->dwarf);
    elf_end(binary->debug);
    elf_end(binary->elf);
    free(binary->segments);
    free(binary);
}

int binary_machine(const struct binary *binary)
{
    return binary->header.e_machine;
}

const uint8_t *binary_bytes(const struct binary *binary, size_t *size)
{
    return (const uint8_t *)elf_rawfile(binary->elf, size);
}

static bool symbol_place(const struct binary *binary, const GElf_Sym *entry, struct symbol *symbol)
{
    if (GELF_ST_TYPE(entry->st_info) != STT_FUNC || entry->st_shndx == SHN_UNDEF || !entry->st_size)
        return false;
    for (size_t i = 0; i < binary->segment_count; i++) {
        const GElf_Phdr *segment = &binary->segments[i];
        uint64_t within = entry->st_value - segment->p_vaddr;
        if (within >= segment->p_filesz || entry->st_size > segment->p_filesz - within ||
            segment->p_offset + segment->p_filesz > UINT32_MAX)
            continue;
        symbol->start = (uint32_t)(segment->p_offset + within);
        symbol->end = symbol->start + (uint32_t)entry->st_size;
        symbol->local = GELF_ST_BIND(entry->st_info) == STB_LOCAL;
        return true;
    }
    return false;
}

struct symbol_table {
    Elf_Data *entries, *names;
};

static bool table_find(Elf *elf, GElf_Word type, struct symbol_table *table)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) || header.sh_type != type)
            continue;
        table->entries = elf_getdata(section, NULL);
        table->names = elf_getdata(elf_getscn(elf, header.sh_link), NULL);
        const Elf_Data *names = table->names;
        return table->entries && names && names->d_buf && names->d_size &&
               ((const char *)names->d_buf)[names->d_size - 1] == '\0';
    }
    return false;
}

/* Of a function's several names, the one that programs call comes first. */
static int symbol_compare(const void *left, const void *right)
{
    const struct symbol *a = left, *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    if (a->local != b->local)
        return a->local - b->local;
    int underscores = (int)strspn(a->name, "_") - (int)strspn(b->name, "_");
    return underscores ? underscores : strcmp(a->name, b->name);
}

struct symbol *binary_symbols(const struct binary *binary, symbol_filter *wanted, const void *user,
                              size_t *count)
{
    *count = 0;
    struct symbol_table table;
    if (!table_find(binary->elf, SHT_SYMTAB, &table) &&
        !table_find(binary->debug, SHT_SYMTAB, &table) &&
        !table_find(binary->elf, SHT_DYNSYM, &table))
        return NULL;
    struct symbol *symbols = NULL, symbol;
    GElf_Sym entry;
    for (int i = 0; gelf_getsym(table.entries, i, &entry); i++) {
        if (!entry.st_name || entry.st_name >= table.names->d_size ||
            !symbol_place(binary, &entry, &symbol))
            continue;
        symbol.name = (const char *)table.names->d_buf + entry.st_name;
        if (wanted(&symbol, user) && ARRAY_APPEND(symbols, *count))
            symbols[*count - 1] = symbol;
    }
    if (!symbols)
        return NULL;
    qsort(symbols, *count, sizeof *symbols, symbol_compare);
    size_t kept = 1;
    for (size_t i = 1; i < *count; i++)
        if (symbols[i].start >= symbols[kept - 1].end)
            symbols[kept++] = symbols[i];
    *count = kept;
    return symbols;
}

const void *binary_stripped_constants(const struct binary *binary, size_t *size)
{
    *size = 0;
    struct symbol_table table;
    size_t names;
    if (table_find(binary->elf, SHT_SYMTAB, &table) ||
        table_find(binary->debug, SHT_SYMTAB, &table) || elf_getshdrstrndx(binary->elf, &names))
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->elf, section));) {
        GElf_Shdr header;
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(binary->elf, names, header.sh_name) : NULL;
        Elf_Data *data = name && strcmp(name, ".rodata") == 0 ? elf_rawdata(section, NULL) : NULL;
        if (data && data->d_buf) {
            *size = data->d_size < constants_most_bytes ? data->d_size : constants_most_bytes;
            return data->d_buf;
        }
    }
    return NULL;
}

static bool unit_find(struct binary *binary, Dwarf_Addr address)
{
    if (binary->has_unit && dwarf_haspc(&binary->unit, address) > 0)
        return true;
    binary->has_unit = dwarf_addrdie(binary->dwarf, address, &binary->unit) != NULL;
    /* Clang writes no index of addresses. */
    Dwarf_CU *unit = NULL;
    while (!binary->has_unit &&
           dwarf_get_units(binary->dwarf, unit, &unit, NULL, NULL, &binary->unit, NULL) == 0)
        binary->has_unit = dwarf_haspc(&binary->unit, address) > 0;
    return binary->has_unit;
}

const char *binary_line(struct binary *binary, uint32_t offset, int *line)
{
    if (!binary->dwarf_tried)
        binary->dwarf =
            dwarf_begin_elf(binary->debug ? binary->debug : binary->elf, DWARF_C_READ, NULL);
    binary->dwarf_tried = true;
    for (size_t i = 0; binary->dwarf && i < binary->segment_count; i++) {
        const GElf_Phdr *segment = &binary->segments[i];
        Dwarf_Addr address = segment->p_vaddr + (offset - segment->p_offset);
        if (offset - segment->p_offset >= segment->p_filesz || !unit_find(binary, address))
            continue;
        Dwarf_Line *found = dwarf_getsrc_die(&binary->unit, address);
        const char *file = found ? dwarf_linesrc(found, NULL, NULL) : NULL;
        if (file && dwarf_lineno(found, line) == 0 && *line > 0)
            return basename(file);
    }
    return NULL;
}
