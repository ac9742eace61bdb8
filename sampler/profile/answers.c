#include "sampler/profile/answers.h"

#include "common/array.h"
#include "common/plain.h"
#include "sampler/profile/binary.h"
#include "sampler/profile/decoder.h"
#include "sampler/profile/question.h"

#include <demangle.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    SITES_ASKED_MOST = 1 << 20,
    LINES_MOST = 32 /* that are weighed against each other in one function */
};

struct hot_function {
    const struct symbol *symbol;
    const struct question_site *sites, *end;
    struct instruction_mix mix;
};

struct subject {
    struct question question;
    struct question_site *sites;
    struct binary *binary;
    struct symbol *symbols; /* those that were sampled */
    struct hot_function *functions;
    size_t function_count;
};

/* The file as its process sees it, which may be in a container; as we see it, once that has
 * exited; or the process's program, though deleted. Overlay file systems use an inode number's
 * upper bits. */
static int subject_open(const struct question *question)
{
    char paths[3][PATH_MAX];
    snprintf(paths[0], PATH_MAX, "/proc/%d/root%s", (int)question->pid, question->path);
    snprintf(paths[1], PATH_MAX, "%s", question->path);
    snprintf(paths[2], PATH_MAX, "/proc/%d/exe", (int)question->pid);
    for (size_t i = 0; i < COUNT(paths); i++) {
        struct stat status;
        if (stat(paths[i], &status) != 0 || !S_ISREG(status.st_mode) ||
            (uint32_t)status.st_ino != (uint32_t)question->inode)
            continue;
        /* A program that is running cannot be written to, whatever its server's clock says. */
        double changed_s = (double)status.st_mtim.tv_sec + (double)status.st_mtim.tv_nsec * 1e-9;
        int fd =
            i == 1 && changed_s > question->seen_wall_s ? -1 : open(paths[i], O_RDONLY | O_CLOEXEC);
        if (fd >= 0)
            return fd;
    }
    return -1;
}

static int site_compare(const void *left, const void *right)
{
    const struct question_site *a = left, *b = right;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

static bool subject_read(FILE *in, struct subject *subject)
{
    struct question *question = &subject->question;
    if (fread(question, sizeof *question, 1, in) != 1 || question->site_count > SITES_ASKED_MOST)
        return false;
    question->path[sizeof question->path - 1] = '\0';
    struct question_site *sites = subject->sites = calloc(question->site_count + 1, sizeof *sites);
    if (!sites || fread(sites, sizeof *sites, question->site_count, in) != question->site_count)
        return false;
    qsort(sites, question->site_count, sizeof *sites, site_compare);
    uint32_t kept = question->site_count > 0;
    for (uint32_t i = 1; i < question->site_count; i++) {
        if (sites[i].offset == sites[kept - 1].offset)
            sites[kept - 1].cpu_s += sites[i].cpu_s;
        else
            sites[kept++] = sites[i];
    }
    question->site_count = kept;
    subject->binary = binary_open(subject_open(question), question->path);
    return true;
}

static void answer_write(FILE *out, const struct subject *subject, struct answer answer,
                         const char *text)
{
    answer.file = subject->question.file;
    plain_copy(answer.text, sizeof answer.text, text);
    fwrite(&answer, sizeof answer, 1, out);
}

static int sve_bits(void)
{
    int length = prctl(PR_SVE_GET_VL, 0, 0, 0, 0);
    return length > 0 ? 8 * (length & PR_SVE_VL_LEN_MASK) : 0;
}

static int site_within(const void *key, const void *item)
{
    const struct symbol *symbol = key;
    uint32_t offset = ((const struct question_site *)item)->offset;
    return offset < symbol->start ? 1 : -(offset >= symbol->end);
}

static bool symbol_is_sampled(const struct symbol *symbol, const void *user)
{
    const struct subject *subject = user;
    return bsearch(symbol, subject->sites, subject->question.site_count, sizeof *subject->sites,
                   site_within) != NULL;
}

/* Finds the hot functions, and returns the vectors of the code outside them. */
static struct vectors functions_find(struct subject *subject)
{
    size_t count, size;
    const struct symbol *symbols = subject->symbols =
        binary_symbols(subject->binary, symbol_is_sampled, subject, &count);
    const uint8_t *bytes = binary_bytes(subject->binary, &size);
    struct decoder *decoder =
        bytes ? decoder_open(binary_machine(subject->binary), sve_bits()) : NULL;
    struct instruction_mix rest = {0};
    const struct question_site *site = subject->sites, *last = site + subject->question.site_count;
    for (size_t next = 0; site < last;) {
        while (next < count && symbols[next].end <= site->offset)
            next++;
        const struct question_site *end = site;
        double cpu_s = 0;
        while (next < count && end < last && end->offset >= symbols[next].start &&
               end->offset < symbols[next].end)
            cpu_s += end++->cpu_s;
        struct hot_function *function = NULL;
        if (end > site && cpu_s >= subject->question.least_s &&
            (function = ARRAY_APPEND(subject->functions, subject->function_count)))
            *function = (struct hot_function){.symbol = &symbols[next], .sites = site, .end = end};
        for (end += end == site; site < end; site++)
            if (decoder)
                decoder_add(decoder, bytes, size, site->offset, site->cpu_s,
                            function ? &function->mix : &rest);
    }
    decoder_close(decoder);
    return mix_vectors(&rest);
}

static bool symbol_has_class(const struct symbol *symbol, const void *classes)
{
    return classes_of_function(classes, symbol->name) != CLASS_OWN;
}

struct linked {
    const struct classes *classes;
    uint32_t start, end; /* of all functions that have a class */
};

static bool symbol_bounds_class(const struct symbol *symbol, const void *user)
{
    const struct linked *linked = user;
    return symbol->start >= linked->start && symbol->start < linked->end &&
           (!symbol->local || symbol_has_class(symbol, linked->classes));
}

/* The linker keeps a library's functions together, so one with a private name that lies between
 * two of a class is of that class too. */
static void linked_write(FILE *out, const struct subject *subject, const struct classes *classes)
{
    size_t count;
    struct symbol *symbols = binary_symbols(subject->binary, symbol_has_class, classes, &count);
    if (!symbols)
        return;
    struct linked linked = {classes, symbols[0].start, symbols[count - 1].end};
    free(symbols);
    symbols = binary_symbols(subject->binary, symbol_bounds_class, &linked, &count);
    struct answer stretch = {.kind = ANSWER_LINKED};
    bool open = false;
    for (size_t i = 0; i < count; i++) {
        enum code_class class = classes_of_function(classes, symbols[i].name);
        if (class == CLASS_OWN) {
            open = false;
            continue;
        }
        if (!open || class != stretch.class) {
            if (stretch.end)
                answer_write(out, subject, stretch, "");
            stretch.class = (uint8_t) class;
            stretch.start = symbols[i].start;
        }
        stretch.end = symbols[i].end;
        open = true;
    }
    if (stretch.end)
        answer_write(out, subject, stretch, "");
    free(symbols);
}

static void hidden_write(FILE *out, const struct subject *subject, const struct classes *classes)
{
    size_t size;
    const void *constants = binary_stripped_constants(subject->binary, &size);
    enum code_class class = classes_of_constants(classes, constants, size);
    if (class != CLASS_OWN)
        answer_write(out, subject, (struct answer){.kind = ANSWER_HIDDEN, .class = class}, "");
}

/* Without parameters, and with gfortran's __module_MOD_name as module::name. */
static void name_make(char *name, size_t size, const char *symbol)
{
    snprintf(name, size, "%.*s", (int)strcspn(symbol, "@"), symbol);
    char *demangled = cplus_demangle(name, DMGL_AUTO);
    const char *module_end = strstr(symbol, "_MOD_");
    if (demangled)
        snprintf(name, size, "%s", demangled);
    else if (strncmp(symbol, "__", 2) == 0 && module_end > symbol + 2)
        snprintf(name, size, "%.*s::%s", (int)(module_end - symbol - 2), symbol + 2,
                 module_end + 5);
    free(demangled);
}

static void names_write(FILE *out, struct subject *subject, const struct classes *classes)
{
    struct vectors rest = functions_find(subject);
    answer_write(out, subject, (struct answer){.kind = ANSWER_FILE, .vectors = rest}, "");
    if (subject->question.scan) {
        linked_write(out, subject, classes);
        hidden_write(out, subject, classes);
    }
    for (size_t i = 0; i < subject->function_count; i++) {
        const struct hot_function *function = &subject->functions[i];
        char name[4096];
        name_make(name, sizeof name, function->symbol->name);
        struct answer answer = {.kind = ANSWER_FUNCTION,
                                .start = function->symbol->start,
                                .end = function->symbol->end,
                                .vectors = mix_vectors(&function->mix)};
        answer_write(out, subject, answer, name);
    }
}

static void location_write(FILE *out, const struct subject *subject,
                           const struct hot_function *function)
{
    struct source_line {
        const char *file;
        int number;
        double cpu_s;
    } lines[LINES_MOST] = {0}, *hottest = lines;
    for (const struct question_site *site = function->sites; site < function->end; site++) {
        struct source_line found = {0};
        found.file = binary_line(subject->binary, site->offset, &found.number);
        if (!found.file)
            continue;
        struct source_line *line = lines, *coldest = lines;
        for (; line < lines + LINES_MOST; line++) {
            if (line->file == found.file && line->number == found.number)
                break;
            coldest = line->cpu_s < coldest->cpu_s ? line : coldest;
        }
        if (line == lines + LINES_MOST)
            *(line = coldest) = found;
        line->cpu_s += site->cpu_s;
        hottest = line->cpu_s > hottest->cpu_s ? line : hottest;
    }
    if (!hottest->file)
        return;
    char text[128];
    snprintf(text, sizeof text, "%.100s:%d", hottest->file, hottest->number);
    answer_write(out, subject,
                 (struct answer){.kind = ANSWER_LOCATION, .start = function->symbol->start}, text);
}

void answers_write(FILE *in, FILE *out, const struct classes *classes)
{
    struct subject *subjects = NULL, *subject;
    size_t count = 0;
    while ((subject = ARRAY_APPEND(subjects, count)) && subject_read(in, subject)) {
        if (subject->binary)
            names_write(out, subject, classes);
        fflush(out);
    }
    for (size_t i = 0; i < count; i++) {
        subject = &subjects[i];
        for (size_t j = 0; subject->question.lines && j < subject->function_count; j++) {
            location_write(out, subject, &subject->functions[j]);
            fflush(out);
        }
        binary_close(subject->binary);
        free(subject->symbols);
        free(subject->functions);
        free(subject->sites);
    }
    free(subjects);
}
