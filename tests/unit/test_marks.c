#include "store/marks.h"
#include "tests/unit/unit.h"

#include <stdio.h>
#include <string.h>

static void mark(const char *host, const char *label, double steady_s, double wall_s)
{
    struct error error;
    ck_assert_int_eq(mark_write(unit_folder(), host, label, steady_s, wall_s, &error), 0);
}

START_TEST(own_marks_go_by_the_steady_clock_and_others_by_the_wall)
{
    mark("n1", "mesh", 10, 999999); /* its wall clock was stepped */
    mark("n2", "solve it", 7777, 5020);
    mark("n1", "mesh", 30, 5030);
    struct marks marks;
    marks_read(unit_folder(), "n1", 5000, &marks);
    ck_assert_str_eq(marks_label_at(&marks, 9.9), "");
    ck_assert_str_eq(marks_label_at(&marks, 19.9), "mesh");
    ck_assert_str_eq(marks_label_at(&marks, 20), "solve it");
    ck_assert_str_eq(marks_label_at(&marks, 31), "mesh");
    ck_assert_int_eq(marks.label_count, 2);
    marks_free(&marks);
}
END_TEST

START_TEST(damaged_unfinished_and_repeated_marks_are_left_out)
{
    unit_write("marks/n1", "1\t1\ta\n2\t2\ta\nnonsense\nnan\tnan\tb\n3\t3\t\n4\t4\tunfinis");
    struct marks marks;
    marks_read(unit_folder(), "n1", 0, &marks);
    ck_assert_uint_eq(marks.count, 1);
    ck_assert_double_eq(marks.items[0].steady_s, 1);
    marks_free(&marks);
}
END_TEST

START_TEST(labels_and_marks_are_bounded)
{
    struct error error;
    char label[MARK_LABEL_SIZE];
    int made = 0;
    do
        snprintf(label, sizeof label, "step %d", ++made);
    while (mark_write(unit_folder(), "n1", label, 1e6 + made, 1.8e9 + made, &error) == 0);
    ck_assert_ptr_nonnull(strstr(error.text, "too many marks"));
    struct marks marks;
    marks_read(unit_folder(), "n1", 0, &marks);
    ck_assert_str_eq(marks_label_at(&marks, 1e6 + 63), "step 63");
    ck_assert_str_eq(marks_label_at(&marks, 1e6 + made), "(other phases)");
    marks_free(&marks);
}
END_TEST

START_TEST(a_label_is_one_short_line)
{
    struct error error;
    char label[MARK_LABEL_SIZE + 1] = "";
    ck_assert_int_eq(mark_check_label(label, &error), -1);
    ck_assert_int_eq(mark_check_label(memset(label, 'x', MARK_LABEL_SIZE - 1), &error), 0);
    ck_assert_int_eq(mark_check_label(memset(label, 'x', MARK_LABEL_SIZE), &error), -1);
    ck_assert_int_eq(mark_check_label("a\nb", &error), -1);
    ck_assert_int_eq(mark_check_label("Löser 'zwei' %s", &error), 0);
}
END_TEST

void unit_add(TCase *tests)
{
    tcase_add_test(tests, own_marks_go_by_the_steady_clock_and_others_by_the_wall);
    tcase_add_test(tests, damaged_unfinished_and_repeated_marks_are_left_out);
    tcase_add_test(tests, labels_and_marks_are_bounded);
    tcase_add_test(tests, a_label_is_one_short_line);
}
