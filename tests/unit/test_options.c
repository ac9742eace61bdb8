/* The suggested sbatch options. The healthy job needs 600 MiB, so with 64 MiB for Slurm and a fifth
 * of headroom it is safe in 800. */
#include "common/array.h"
#include "tests/unit/built_job.h"
#include "tests/unit/unit.h"

#include <string.h>

#define JOB(columns) "UPDATE job SET " columns ";"
#define WASTEFUL SERIAL LIMIT_MIB(8000) JOB("time_limit_s = 86400")
#define KILLED MEMORY_MIB(999) JOB("state = 'OUT_OF_MEMORY'")
#define TWO_TASKS                                                                                  \
    RANKS CPU_CORES(1.9) "UPDATE step SET tasks = 2 WHERE id = 2; DELETE FROM thread WHERE task "  \
                         "> 1; DELETE FROM thread_time WHERE task > 1;"
/* The program runs in a step of one task. */
#define ONE_TASK_STEP(mib)                                                                         \
    JOB("tasks = 4, cpus_per_task = 1")                                                            \
    "INSERT INTO step VALUES (2, '0', 0, 100, 0, 1, 1, 0, 0); INSERT INTO step_node (step_id, "    \
    "node_id, status, tasks, memory_bytes_max) VALUES (2, 1, 'closed', 1, " #mib " << 20);"
#define SRUN_HOSTNAME                                                                              \
    JOB("tasks = 4, cpus_per_task = 1")                                                            \
    "INSERT INTO step VALUES (2, '0', 0, 0.1, 0, 1, 4, 0, 0);"                                     \
    "INSERT INTO task (step_id, node_id, task, cpu_user_s, cpu_system_s) SELECT 2, 1, i, 0, 0 "    \
    "FROM counting WHERE i < 4;"

static const struct {
    const char *changes, *options;
} cases[] = {
    {"", ""},
    {WASTEFUL, "--cpus-per-task=1 --mem=800M --time=00:07:00"},
    /* Memory, in the form that was written */
    {LIMIT_MIB(8000) PER_CPU, "--mem-per-cpu=200M"},
    {LIMIT_MIB(8000) GPU(1, 0.9, 40) GPU(2, 0.9, 40) "UPDATE node SET gpus = 2;" JOB(
         "memory_per_node_bytes = NULL, memory_per_gpu_bytes = 4000 << 20"),
     "--mem-per-gpu=400M"},
    {LIMIT_MIB(8000) "UPDATE sample SET mapped_bytes_max = 1000 << 20", "--mem=2000M"},
    {LIMIT_MIB(8000) "UPDATE node SET memory_method = 'processes';"
                     "UPDATE sample SET node_shared_bytes = 50 << 20, node_shared_bytes_max = (50 "
                     "+ 1000 * (bin = 9)) << 20",
     "--mem=2000M"},
    {LIMIT_MIB(8000) "UPDATE sample SET cache_bytes_max = 5000 << 20", "--mem=960M"},
    {LIMIT_MIB(8000) PER_CPU ONE_TASK_STEP(600), "--mem-per-cpu=800M"},
    {LIMIT_MIB(8000) PER_CPU ONE_TASK_STEP(600) SERIAL, "--ntasks=1 --mem-per-cpu=800M"},
    {LIMIT_MIB(3000) PER_CPU ONE_TASK_STEP(600), ""},
    {LIMIT_MIB(2200) PER_CPU ONE_TASK_STEP(600), "--mem-per-cpu=200M"},
    {KILLED, "--mem=2000M"},
    {KILLED PER_CPU, "--mem-per-cpu=500M"},
    {KILLED "UPDATE hardware SET memory_bytes = 1500 << 20", "--mem=1350M"},
    {KILLED "UPDATE hardware SET memory_bytes = 1100 << 20", ""},
    {MEMORY_MIB(950), "--mem=1300M"},
    {"UPDATE sample SET swap_bytes_max = 1000 << 20", "--mem=2000M"},
    /* Fewer CPUs, with memory and time that still fit */
    {SERIAL, "--cpus-per-task=1"},
    {SERIAL PER_CPU, "--cpus-per-task=1 --mem-per-cpu=800M"},
    {SERIAL PER_CPU MEMORY_MIB(100), "--cpus-per-task=1"},
    {SERIAL PER_CPU MEMORY_MIB(850), "--cpus-per-task=1 --mem-per-cpu=1000M"},
    {SERIAL JOB("memory_per_node_bytes = NULL"), "--cpus-per-task=1 --mem=800M"},
    {SERIAL JOB("tasks = 4, cpus_per_task = 1"), "--ntasks=1"},
    {SERIAL JOB("tasks = 4, tasks_per_node = 4, cpus_per_task = 1"),
     "--ntasks=1 --ntasks-per-node=1"},
    {SERIAL JOB("tasks = 2, cpus_per_task = 2"), "--ntasks=1 --cpus-per-task=1"},
    {CPU_CORES(1.9), "--cpus-per-task=2"},
    {CPU_CORES(1.9) JOB("tasks = 4, cpus_per_task = 1"), "--nodes=1 --ntasks=2"},
    {CPU_CORES(1.9) "UPDATE thread SET cpu_s = 47.5;" JOB("time_limit_s = 120"),
     "--cpus-per-task=2 --time=00:04:00"},
    {CPU_CORES(1) "UPDATE sample SET cpu_user_s = 20 WHERE bin < 4", ""},
    {CPU_CORES(1.9) "UPDATE node SET cpus = 8;" JOB("cpus = 8, cpus_per_task = 8"),
     "--cpus-per-task=4"},
    {TWO_TASKS JOB("tasks = 2, cpus_per_task = 2"), "--cpus-per-task=1"},
    {TWO_TASKS, "--nodes=1 --ntasks=2"},
    {RANKS CPU_CORES(1.9), ""},
    {SERIAL JOB("exclusive = 1"), ""},
    {SERIAL "UPDATE node SET cpu_method = 'processes'", ""},
    /* An MPI program wants srun, not fewer tasks. */
    {SERIAL JOB("tasks = 4, cpus_per_task = 1") "UPDATE program SET mpi = 1", ""},
    /* Its ranks will then need more memory than the one process did. */
    {SERIAL LIMIT_MIB(8000)
         JOB("tasks = 4, cpus_per_task = 1, partition = 'fat'") "UPDATE program SET mpi = 1",
     ""},
    {RANKS LIMIT_MIB(8000), "--mem=800M"},
    /* Fewer nodes */
    {SECOND_NODE("unused"), "--nodes=1 --ntasks=1"},
    {SERIAL SECOND_NODE("unused"), "--nodes=1 --ntasks=1 --cpus-per-task=1"},
    {RANKS SECOND_NODE("unused") JOB("tasks_per_node = 4"), "--nodes=1 --ntasks=4"},
    {SECOND_NODE("unused") JOB("exclusive = 1, cpus_per_task = 1"), "--nodes=1 --ntasks=1"},
    {SECOND_NODE("measured"), ""},
    {SECOND_NODE("unused") JOB("named_nodes = 'n[1-2]'"), ""},
    {SERIAL JOB("named_nodes = 'n1'"), "--cpus-per-task=1"},
    /* Time */
    {JOB("time_limit_s = 86400, time_min_s = 3600"), "--time=01:00:00"},
    {JOB("state = 'TIMEOUT', time_limit_s = 3600"), "--time=02:00:00"},
    {JOB("state = 'TIMEOUT'") "UPDATE sample SET cpu_user_s = 0, cpu_system_s = 0, write_bytes = 0 "
                              "WHERE bin > 5",
     ""},
    {JOB("partition = 'fat'") LIMIT_MIB(1200), "--partition=thin --mem=800M"},
    {JOB("partition = 'fat'") LIMIT_MIB(4800) MEMORY_MIB(3400), "--partition=mid --mem=4400M"},
};

START_TEST(options_fit_the_job_and_its_request)
{
    const char *site = "[partition fat]\nmemory = 1T\n[partition thin]\nmemory = 1G\n"
                       "[partition mid]\nmemory = 4400M\n";
    ck_assert_str_eq(built_options(built_report(cases[_i].changes, site)), cases[_i].options);
}
END_TEST

static const char *const doubtful[] = {
    WASTEFUL JOB("state = 'FAILED'"),
    WASTEFUL JOB("state = 'CANCELLED'"),
    WASTEFUL JOB("state = 'RUNNING'"),
    WASTEFUL JOB("state = NULL"),
    WASTEFUL JOB("complete = 0"),
    WASTEFUL JOB("kind = 'step'"),
    WASTEFUL JOB("kind = 'run'"),
    WASTEFUL "INSERT INTO step VALUES (2, '0', 0, 1, 0, 1, 1, 1, 0)",
};

START_TEST(a_doubtful_job_is_never_told_to_ask_for_less)
{
    struct report *report = built_report(doubtful[_i], NULL);
    ck_assert_str_eq(built_options(report), "");
    ck_assert_ptr_null(strstr(built_findings(report), "overrequest"));
    ck_assert_double_nan(report_number(report, "advice.memory_bytes"));
    size_t count;
    const struct finding *findings = report_findings(report, &count);
    for (size_t i = 0; i < count; i++)
        ck_assert_ptr_null(strcasestr(findings[i].advice, "one CPU"));
}
END_TEST

static const struct {
    const char *changes, *advice;
} traps[] = {
    {SERIAL PER_CPU, "--cpus-per-task=1 --mem-per-cpu=800M"},
    {SERIAL JOB("tasks = 4, cpus_per_task = 1"), "Threads need --cpus-per-task"},
    {SERIAL JOB("tasks = 4, cpus_per_task = 1") "UPDATE program SET mpi = 1", "`srun heat ...`"},
    {SERIAL "UPDATE program SET mpi = 1", "--ntasks=4 --cpus-per-task=1"},
    {SERIAL SRUN_HOSTNAME LIMIT_MIB(8000) "UPDATE program SET mpi = 1", "`srun heat ...`"},
    {SERIAL JOB("exclusive = 1"), "without --exclusive, if you ask for 797 MiB"},
    {JOB("time_limit_s = 3600, time_min_s = 3600"), "Lower --time-min"},
    {RANKS LIMIT_MIB(8000), "an srun line has a --mem"},
    {SECOND_NODE("unused") "UPDATE program SET mpi = 1", "`srun heat ...`"},
    {SERIAL "UPDATE program SET openmp = 1, variables = 'X_OMP_NUM_THREADS=9 OMP_NUM_THREADS=1'",
     "OMP_NUM_THREADS was 1"},
    {"UPDATE sample SET run_wait_s = 60; UPDATE program SET openmp = 1, variables = "
     "'OMP_NUM_THREADS=16'",
     "OMP_NUM_THREADS was 16"},
    {"UPDATE sample SET run_wait_s = 60; UPDATE program SET openmp = 1",
     "OMP_NUM_THREADS was not set"},
    {RANKS "UPDATE sample SET run_wait_s = 60; UPDATE program SET openmp = 1",
     "export OMP_NUM_THREADS=1"},
    {"UPDATE sample SET run_wait_s = 60; INSERT INTO program (step_id, node_id, name, processes, "
     "cpu_s) VALUES (1, 1, 'gzip', 1, 300)",
     "as in a pipeline"},
    {"UPDATE sample SET cpu_user_s = 9.8, run_wait_s = 10", "something else was running"},
    {"UPDATE sample SET memory_bytes_max = 50 * (bin + 1) << 20;" JOB("state = 'OUT_OF_MEMORY'"),
     "with a leak, more memory only delays"},
};

START_TEST(advice_names_the_trap)
{
    size_t count;
    const struct finding *findings = report_findings(built_report(traps[_i].changes, NULL), &count);
    ck_assert_uint_eq(count, 1);
    ck_assert_msg(strstr(findings->advice, traps[_i].advice), "%s", findings->advice);
}
END_TEST

void unit_add(TCase *tests)
{
    tcase_add_loop_test(tests, options_fit_the_job_and_its_request, 0, COUNT(cases));
    tcase_add_loop_test(tests, a_doubtful_job_is_never_told_to_ask_for_less, 0, COUNT(doubtful));
    tcase_add_loop_test(tests, advice_names_the_trap, 0, COUNT(traps));
}
