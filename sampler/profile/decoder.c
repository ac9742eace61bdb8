#include "sampler/profile/decoder.h"

#include "common/array.h"

#include <capstone.h>
#include <elf.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    RUN_INSTRUCTIONS_MOST = 256,
    NOT_FLOAT = -1,
    SCALAR = 0
};

struct instruction {
    size_t size;
    int bits; /* of its vectors, or SCALAR, or NOT_FLOAT */
    bool branches;
    size_t target; /* of a direct branch, or else SIZE_MAX */
};

/* Instructions from `start` up to a branch. */
struct run {
    size_t start, end, target;
    int all, floats[WIDTHS];
    bool unreadable;
};

struct decoder {
    csh handle;
    cs_insn *decoded;
    bool x86;
    int sve_bits;
    const uint8_t *code; /* that `loop` lies in; neighbouring samples share it */
    struct run loop;
};

static bool starts_with_any(const char *text, const char *const *starts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strncmp(text, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

static int x86_bits(const char *mnemonic, const char *operands)
{
    static const char *const x87[] = {"fadd", "fsub", "fmul", "fdiv", "fsqrt"};
    static const char *const arithmetic[] = {"add",  "sub",  "mul", "div",   "sqrt", "min", "max",
                                             "hadd", "hsub", "rcp", "rsqrt", "dp",   "fm",  "fnm"};
    if (starts_with_any(mnemonic, x87, COUNT(x87)))
        return SCALAR;
    size_t length = strlen(mnemonic);
    if (length < 4 || !strchr("sdh", mnemonic[length - 1]) ||
        !starts_with_any(mnemonic + (*mnemonic == 'v'), arithmetic, COUNT(arithmetic)))
        return NOT_FLOAT;
    if (mnemonic[length - 2] != 'p')
        return mnemonic[length - 2] == 's' ? SCALAR : NOT_FLOAT;
    if (strstr(operands, "zmm"))
        return 512;
    return strstr(operands, "ymm") ? 256 : 128;
}

static int aarch64_bits(const char *mnemonic, const char *operands)
{
    static const char *const arithmetic[] = {"fadd",  "fsub",   "fmul",  "fdiv", "fsqrt", "fml",
                                             "fmadd", "fmsub",  "fnm",   "fmin", "fmax",  "fabd",
                                             "frecp", "frsqrt", "fcmla", "fcadd"};
    if (!starts_with_any(mnemonic, arithmetic, COUNT(arithmetic)))
        return NOT_FLOAT;
    if (*operands != 'v')
        return SCALAR;
    return strstr(operands, ".2s") || strstr(operands, ".4h") ? 64 : 128;
}

/* Capstone 4 knows no SVE. Its instructions have 0010 in bits 28-25, and its floating-point ones
 * 011 above that. */
static bool sve_read(const struct decoder *decoder, const uint8_t *at, struct instruction *out)
{
    if ((at[3] & 0x1e) != 0x04)
        return false;
    int bits = decoder->sve_bits ? decoder->sve_bits : 128;
    *out = (struct instruction){4, at[3] >> 5 == 3 ? bits : NOT_FLOAT, false, SIZE_MAX};
    return true;
}

static bool byte_in(uint8_t byte, const char *set)
{
    return byte && strchr(set, byte);
}

/* Capstone 4 knows only part of AVX-512, whose encoding is regular enough to read here: 62, three
 * bytes of prefix, the opcode, ModRM and what that calls for. */
static bool evex_read(const uint8_t *at, size_t left, struct instruction *out)
{
    if (left < 7 || at[0] != 0x62)
        return false;
    int map = at[1] & 7, mod = at[5] >> 6, base = at[5] & 7;
    uint8_t opcode = at[4];
    size_t size = 6;
    if (mod != 3 && base == 4)
        base = at[size++] & 7;
    size += mod == 1 ? 1 : 4 * (size_t)(mod == 2 || (mod == 0 && base == 5));
    size += map == 3 || (map == 1 && byte_in(opcode, "\x70\x71\x72\x73\xc2\xc4\xc5\xc6"));

    /* Between registers, the broadcast bit turns the length into a rounding mode. */
    int packed = mod == 3 && (at[3] & 0x10) ? 512 : 128 << (at[3] >> 5 & 3);
    int bits = NOT_FLOAT;
    if ((map == 1 || map == 5) && byte_in(opcode, "\x51\x58\x59\x5c\x5d\x5e\x5f"))
        bits = at[2] & 2 ? SCALAR : packed;
    else if ((map == 2 || map == 6) && opcode >= 0x96 && opcode <= 0xbf && (opcode & 15) >= 6)
        bits = (opcode & 15) > 8 && (opcode & 1) ? SCALAR : packed;
    *out = (struct instruction){size, bits, false, SIZE_MAX};
    return size <= left;
}

static bool instruction_read(struct decoder *decoder, const uint8_t *code, size_t size,
                             size_t offset, struct instruction *out)
{
    const uint8_t *at = code + offset;
    size_t left = size - offset;
    if (decoder->x86 ? evex_read(at, left, out) : left >= 4 && sve_read(decoder, at, out))
        return true;
    uint64_t address = offset;
    if (!cs_disasm_iter(decoder->handle, &at, &left, &address, decoder->decoded))
        return false;

    static const char *const x86_branches[] = {"j", "ret", "notrack j", "bnd ", "repz ret"};
    static const char *const aarch64_branches[] = {"b.", "br", "cbz", "cbnz", "tbz", "tbnz", "ret"};
    const char *mnemonic = decoder->decoded->mnemonic, *operands = decoder->decoded->op_str;
    out->size = decoder->decoded->size;
    out->bits = decoder->x86 ? x86_bits(mnemonic, operands) : aarch64_bits(mnemonic, operands);
    out->branches = decoder->x86
                        ? starts_with_any(mnemonic, x86_branches, COUNT(x86_branches))
                        : strcmp(mnemonic, "b") == 0 ||
                              starts_with_any(mnemonic, aarch64_branches, COUNT(aarch64_branches));
    const char *mark = strrchr(operands, '#');
    char *end;
    out->target = strtoull(mark ? mark + 1 : operands, &end, 0);
    if (*end || !*operands)
        out->target = SIZE_MAX;
    return true;
}

static struct run run_read(struct decoder *decoder, const uint8_t *code, size_t size, size_t start)
{
    struct run run = {.start = start, .end = start, .target = SIZE_MAX};
    while (run.all < RUN_INSTRUCTIONS_MOST) {
        struct instruction instruction;
        if (run.end >= size || !instruction_read(decoder, code, size, run.end, &instruction)) {
            run.unreadable = true;
            break;
        }
        run.end += instruction.size;
        run.all++;
        if (instruction.bits != NOT_FLOAT)
            run.floats[instruction.bits == SCALAR ? 0 : ilogb(instruction.bits) - 5]++;
        if (instruction.branches) {
            run.target = instruction.target;
            break;
        }
    }
    return run;
}

/* The loop around `offset` if it has no other branch, or else what follows up to a branch. */
static struct run run_around(struct decoder *decoder, const uint8_t *code, size_t size,
                             size_t offset)
{
    if (code == decoder->code && offset >= decoder->loop.start && offset < decoder->loop.end)
        return decoder->loop;
    struct run rest = run_read(decoder, code, size, offset);
    if (rest.target > offset)
        return rest;
    struct run loop = run_read(decoder, code, size, rest.target);
    if (loop.end != rest.end)
        return rest;
    decoder->code = code;
    decoder->loop = loop;
    return loop;
}

void decoder_add(struct decoder *decoder, const uint8_t *code, size_t size, size_t offset,
                 double cpu_s, struct instruction_mix *mix)
{
    struct run run = run_around(decoder, code, size, offset);
    if (run.unreadable && run.all < 4) {
        mix->unreadable_s += cpu_s;
        return;
    }
    mix->all_s += cpu_s;
    for (int i = 0; i < WIDTHS; i++)
        mix->float_s[i] += cpu_s * run.floats[i] / run.all;
}

struct vectors mix_vectors(const struct instruction_mix *mix)
{
    struct vectors vectors = {NAN, NAN, NAN};
    if (mix->all_s <= 3 * mix->unreadable_s)
        return vectors;
    double float_s = mix->float_s[0];
    int usual = 1;
    for (int i = 1; i < WIDTHS; i++) {
        float_s += mix->float_s[i];
        usual = mix->float_s[i] > mix->float_s[usual] ? i : usual;
    }
    vectors.float_share = (float)(float_s / mix->all_s);
    /* The odd instruction in code that works on integers says nothing. */
    if (vectors.float_share < 0.02)
        return vectors;
    vectors.scalar_share = (float)(mix->float_s[0] / float_s);
    if (mix->float_s[usual] > 0)
        vectors.vector_bits = (float)(32 << usual);
    return vectors;
}

struct decoder *decoder_open(int machine, int sve_bits)
{
    bool x86 = machine == EM_X86_64;
    struct decoder *decoder = x86 || machine == EM_AARCH64 ? calloc(1, sizeof *decoder) : NULL;
    if (!decoder)
        return NULL;
    decoder->x86 = x86;
    decoder->sve_bits = sve_bits;
    if (cs_open(x86 ? CS_ARCH_X86 : CS_ARCH_ARM64, x86 ? CS_MODE_64 : CS_MODE_ARM,
                &decoder->handle) == CS_ERR_OK &&
        (decoder->decoded = cs_malloc(decoder->handle)))
        return decoder;
    decoder_close(decoder);
    return NULL;
}

void decoder_close(struct decoder *decoder)
{
    if (!decoder)
        return;
    if (decoder->decoded)
        cs_free(decoder->decoded, 1);
    cs_close(&decoder->handle);
    free(decoder);
}
