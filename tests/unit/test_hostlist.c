#include "common/array.h"
#include "common/hostlist.h"
#include "tests/unit/unit.h"

START_TEST(ranges_expand_in_order_and_keep_their_zeros)
{
    const char *expected[] = {"n9", "n10", "n07", "gpu2", "r1n01x", "r1n02x", "r2n01x", "r2n02x"};
    struct hostlist list = {0};
    struct error error;
    ck_assert_int_eq(hostlist_expand(&list, "n[9-10,07],gpu2", &error), 0);
    ck_assert_int_eq(hostlist_expand(&list, "r[1-2]n[01-02]x", &error), 0);
    ck_assert_uint_eq(list.count, COUNT(expected));
    for (size_t i = 0; i < list.count; i++)
        ck_assert_str_eq(list.names[i], expected[i]);
    hostlist_free(&list);
}

static const char *const malformed[] = {
    "a,n[1-", "n[]", "n[3-1]", "n[1,]", "n[a]", "n1]", "n[1-999999999999]", "r[1-1000]n[1-1000]"};

START_TEST(a_malformed_or_huge_list_is_refused_and_adds_nothing)
{
    struct hostlist list = {0};
    struct error error;
    ck_assert_int_eq(hostlist_expand(&list, malformed[_i], &error), -1);
    ck_assert_uint_eq(list.count, 0);
    hostlist_free(&list);
}

void unit_add(TCase *tests)
{
    tcase_add_test(tests, ranges_expand_in_order_and_keep_their_zeros);
    tcase_add_loop_test(tests, a_malformed_or_huge_list_is_refused_and_adds_nothing, 0,
                        COUNT(malformed));
}
