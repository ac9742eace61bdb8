#include "common/array.h"
#include "sampler/profile/decoder.h"
#include "tests/unit/unit.h"

#include <elf.h>
#include <math.h>

/* The bytes are what GNU as makes of the instructions beside them. */
#define CODE(text) (const uint8_t *)(text), sizeof(text) - 1

static struct vectors vectors_at(int machine, const uint8_t *code, size_t size, size_t offset)
{
    struct decoder *decoder = decoder_open(machine, 256);
    ck_assert_ptr_nonnull(decoder);
    struct instruction_mix mix = {0};
    decoder_add(decoder, code, size, offset, 1, &mix);
    decoder_close(decoder);
    return mix_vectors(&mix);
}

static const struct {
    int machine;
    const uint8_t *code;
    size_t size;
    int bits; /* 0 for scalar */
} floats[] = {
    {EM_X86_64, CODE("\xf2\x0f\x59\xc1\xc3"), 0},               /* mulsd xmm0,xmm1 */
    {EM_X86_64, CODE("\xde\xc9\xc3"), 0},                       /* fmulp */
    {EM_X86_64, CODE("\xc4\xe2\x71\xb9\xc2\xc3"), 0},           /* vfmadd231ss xmm0,xmm1,xmm2 */
    {EM_X86_64, CODE("\x62\xe2\xf5\x08\xb9\xca\xc3"), 0},       /* vfmadd231sd xmm17,xmm1,xmm2 */
    {EM_X86_64, CODE("\x66\x0f\x58\x00\xc3"), 128},             /* addpd xmm0,[rax] */
    {EM_X86_64, CODE("\xc4\xe2\xf5\xac\xc2\xc3"), 256},         /* vfnmadd213pd ymm0,ymm1,ymm2 */
    {EM_X86_64, CODE("\x62\xe1\x74\x28\x59\x60\x02\xc3"), 256}, /* vmulps ymm20,ymm1,[rax+64] */
    {EM_X86_64, CODE("\x62\xf2\xf5\x48\xb8\x84\xd8\x04\x00\x00\x00\xc3"),
     512}, /* vfmadd231pd zmm0,zmm1,[rax+rbx*8+4] */
    {EM_X86_64, CODE("\x62\xf1\xf5\x18\x58\xc2\xc3"), 512},     /* vaddpd zmm0,zmm1,zmm2,{rn-sae} */
    {EM_AARCH64, CODE("\x20\x0c\x42\x1f\xc0\x03\x5f\xd6"), 0},  /* fmadd d0, d1, d2, d3 */
    {EM_AARCH64, CODE("\x20\x18\x22\x1e\xc0\x03\x5f\xd6"), 0},  /* fdiv s0, s1, s2 */
    {EM_AARCH64, CODE("\x20\xd4\x22\x0e\xc0\x03\x5f\xd6"), 64}, /* fadd v0.2s, v1.2s, v2.2s */
    {EM_AARCH64, CODE("\x20\xcc\x62\x4e\xc0\x03\x5f\xd6"), 128}, /* fmla v0.2d, v1.2d, v2.2d */
    {EM_AARCH64, CODE("\x20\x00\xe2\x65\xc0\x03\x5f\xd6"), 256}, /* fmla z0.d, p0/m, z1.d, z2.d */
};

START_TEST(arithmetic_is_scalar_or_has_its_width)
{
    struct vectors vectors = vectors_at(floats[_i].machine, floats[_i].code, floats[_i].size, 0);
    ck_assert_float_eq(vectors.float_share, 0.5F); /* the other is ret */
    ck_assert_float_eq(vectors.scalar_share, floats[_i].bits == 0);
    if (floats[_i].bits)
        ck_assert_float_eq(vectors.vector_bits, (float)floats[_i].bits);
    else
        ck_assert_float_nan(vectors.vector_bits);
}
END_TEST

static const struct {
    int machine;
    const uint8_t *code;
    size_t size;
} others[] = {
    {EM_X86_64, CODE("\x66\x0f\x10\x00\xc3")}, /* movupd xmm0,[rax] */
    {EM_X86_64, CODE("\xc5\xf5\xfe\xc2\xc3")}, /* vpaddd ymm0,ymm1,ymm2 */
    {EM_X86_64, CODE("\x0f\x57\xc0\xc3")},     /* xorps xmm0,xmm0 */
    {EM_X86_64,
     CODE("\x62\xf3\x75\x48\x25\x05\x08\x00\x00\x00\x01\xc3")}, /* vpternlogd zmm0,zmm1,[rip+8],1 */
    {EM_X86_64, CODE("\x48\x01\xd8\xc3")},                      /* add rax,rbx */
    {EM_AARCH64, CODE("\x20\x84\xa2\x4e\xc0\x03\x5f\xd6")},     /* add v0.4s, v1.4s, v2.4s */
    {EM_AARCH64, CODE("\x00\x00\x67\x9e\xc0\x03\x5f\xd6")},     /* fmov d0, x0 */
    {EM_AARCH64, CODE("\x00\xa0\xe0\xa5\xc0\x03\x5f\xd6")},     /* ld1d z0.d, p0/z, [x0] */
};

START_TEST(moves_and_integers_are_not_arithmetic)
{
    struct vectors vectors = vectors_at(others[_i].machine, others[_i].code, others[_i].size, 0);
    ck_assert_float_eq(vectors.float_share, 0);
    ck_assert_float_nan(vectors.scalar_share);
}
END_TEST

START_TEST(a_sample_after_the_arithmetic_counts_its_whole_loop)
{
    /* 1: mulsd xmm0,xmm1; addpd xmm2,xmm3; dec rax; jnz 1b */
    struct vectors x86 =
        vectors_at(EM_X86_64, CODE("\xf2\x0f\x59\xc1\x66\x0f\x58\xd3\x48\xff\xc8\x75\xf3\xc3"), 8);
    /* 1: fmul d0,d0,d1; fadd v2.2d,v2.2d,v3.2d; sub x0,x0,1; cbnz x0,1b */
    struct vectors arm = vectors_at(
        EM_AARCH64,
        CODE("\x00\x08\x61\x1e\x42\xd4\x63\x4e\x00\x04\x00\xd1\xa0\xff\xff\xb5\xc0\x03\x5f\xd6"),
        8);
    ck_assert(x86.float_share == 0.5F && x86.scalar_share == 0.5F && x86.vector_bits == 128);
    ck_assert(arm.float_share == 0.5F && arm.scalar_share == 0.5F && arm.vector_bits == 128);
}
END_TEST

START_TEST(what_cannot_be_decoded_is_unknown)
{
    ck_assert_float_nan(vectors_at(EM_X86_64, CODE("\x62\xf2\xf5\x48\xb8\x84\xd8"), 0).float_share);
    ck_assert_float_nan(vectors_at(EM_AARCH64, CODE("\x20\x0c"), 0).float_share);
    ck_assert_float_nan(vectors_at(EM_X86_64, CODE("\xc3"), 9).float_share);
    ck_assert_ptr_null(decoder_open(EM_PPC64, 0));
}
END_TEST

void unit_add(TCase *tests)
{
    tcase_add_loop_test(tests, arithmetic_is_scalar_or_has_its_width, 0, COUNT(floats));
    tcase_add_loop_test(tests, moves_and_integers_are_not_arithmetic, 0, COUNT(others));
    tcase_add_test(tests, a_sample_after_the_arithmetic_counts_its_whole_loop);
    tcase_add_test(tests, what_cannot_be_decoded_is_unknown);
}
