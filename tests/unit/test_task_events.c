#include "launch/task_events.h"
#include "sampler/profile/rings.h"
#include "tests/unit/unit.h"

#include <errno.h>
#include <sched.h>
#include <sys/resource.h>

/* Returns 0 where the kernel forbids perf events, after checking that it says so. */
static int first_task_open(int fds[TASK_EVENTS_MOST], int local_tasks)
{
    int count = task_events_open(fds, 0, local_tasks);
    ck_assert(count > 0 || (count < 0 && (errno == EACCES || errno == EPERM || errno == ENOSYS)));
    return count < 0 ? 0 : count;
}

static cpu_set_t self_bind(void)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    ck_assert_int_eq(sched_setaffinity(0, sizeof one, &one), 0);
    return one;
}

START_TEST(a_task_keeps_its_binding)
{
    cpu_set_t before = self_bind(), after;
    int fds[TASK_EVENTS_MOST];
    first_task_open(fds, 1);
    sched_getaffinity(0, sizeof after, &after);
    ck_assert(CPU_EQUAL(&before, &after));
}
END_TEST

START_TEST(too_many_tasks_share_half_the_descriptors_evenly)
{
    self_bind();
    ck_assert_int_eq(setrlimit(RLIMIT_NOFILE, &(struct rlimit){200, 200}), 0);
    int fds[TASK_EVENTS_MOST];
    int each = first_task_open(fds, 400);
    for (int task = 1; each && task < 400; task++)
        ck_assert_int_eq(task_events_open(fds, task, 400), task % 4 == 0);
}
END_TEST

START_TEST(tasks_share_one_ring_for_each_cpu)
{
    struct rings rings = {0};
    int fds[TASK_EVENTS_MOST], count = 0;
    for (int task = 0; task < 3; task++) {
        count = first_task_open(fds, 1);
        for (int i = 0; i < count; i++)
            ck_assert_int_eq(rings_add(&rings, fds[i], task, count), 0);
    }
    ck_assert_uint_eq(rings.count, count);
    ck_assert_uint_eq(rings.event_count, 3 * count);
    rings_free(&rings);
}
END_TEST

void unit_add(TCase *tests)
{
    tcase_add_test(tests, a_task_keeps_its_binding);
    tcase_add_test(tests, too_many_tasks_share_half_the_descriptors_evenly);
    tcase_add_test(tests, tasks_share_one_ring_for_each_cpu);
}
