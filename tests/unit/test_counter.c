#include "tests/unit/unit.h"

#include "sampler/readers/counter.h"

#include <math.h>
#include <stdlib.h>

static struct counter counter;

static double bytes(double total, double age_s)
{
    return counter_advance(
        &counter,
        &(struct measure){METRIC_NET_RX_BYTES, "d", total, MEASURE_TOTAL, NAN, age_s, NAN}, 10);
}

static double joules(double total)
{
    return counter_advance(
        &counter, &(struct measure){METRIC_ENERGY, "d", total, MEASURE_TOTAL, 262000, NAN, NAN},
        10);
}

START_TEST(the_first_reading_is_only_a_baseline)
{
    ck_assert_double_nan(bytes(5e14, NAN));
    ck_assert_double_eq(bytes(5e14 + 100, NAN), 100);
}
END_TEST

START_TEST(a_counter_born_within_the_span_counts_from_zero)
{
    ck_assert_double_eq(bytes(700, 3), 700);
    ck_assert_double_eq(bytes(900, 13), 200);
    ck_assert_double_eq(bytes(50, 2), 50);
}
END_TEST

START_TEST(a_wrap_loses_nothing)
{
    joules(260000);
    ck_assert_double_eq(joules(261500), 1500);
    ck_assert_double_eq(joules(1000), 1500);
}
END_TEST

START_TEST(a_reset_is_a_gap_and_not_a_wrap)
{
    joules(240000);
    joules(241500);
    ck_assert_double_nan(joules(700));
    ck_assert_double_eq(joules(2200), 1500);
}
END_TEST

START_TEST(one_bad_reading_costs_nothing)
{
    bytes(8e9, NAN);
    ck_assert_double_nan(bytes(0, NAN));
    ck_assert_double_eq(bytes(8e9 + 5, NAN), 5);
    ck_assert_double_nan(bytes(0x1p64, NAN));
    ck_assert_double_nan(bytes(8e9 + 9, NAN));
    ck_assert_double_eq(bytes(8e9 + 10, NAN), 1);
}
END_TEST

START_TEST(io_wait_may_step_back)
{
    const double totals[] = {100, 99.5, 101}, amounts[] = {NAN, 0, 1};
    for (int i = 0; i < 3; i++) {
        double amount = counter_advance(
            &counter,
            &(struct measure){METRIC_NODE_IO_WAIT, NULL, totals[i], MEASURE_TOTAL, NAN, NAN, NAN},
            1);
        ck_assert(i == 0 ? isnan(amount) : amount == amounts[i]);
    }
}
END_TEST

START_TEST(wraps_and_resets_never_give_a_negative_or_absurd_rate)
{
    double total = 0;
    srand48(_i);
    joules(total);
    for (int i = 0; i < 2000; i++) {
        double used = 1000 + 1000 * drand48();
        bool reset = drand48() < 0.01;
        total = reset ? used * drand48() : fmod(total + used, 262000);
        double amount = joules(total);
        ck_assert(!(amount < 0) && !(amount > 30000));
        if (!reset && !isnan(amount))
            ck_assert_double_le(amount, used + 1e-6);
    }
}
END_TEST

static void counter_clear(void)
{
    counter = (struct counter){0};
}

void unit_add(TCase *tests)
{
    tcase_add_checked_fixture(tests, counter_clear, NULL);
    tcase_add_test(tests, the_first_reading_is_only_a_baseline);
    tcase_add_test(tests, a_counter_born_within_the_span_counts_from_zero);
    tcase_add_test(tests, a_wrap_loses_nothing);
    tcase_add_test(tests, a_reset_is_a_gap_and_not_a_wrap);
    tcase_add_test(tests, one_bad_reading_costs_nothing);
    tcase_add_test(tests, io_wait_may_step_back);
    tcase_add_loop_test(tests, wraps_and_resets_never_give_a_negative_or_absurd_rate, 0, 5);
}
