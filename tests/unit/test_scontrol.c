#include "cli/job/slurm.h"
#include "tests/unit/unit.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

static const char answer[] =
    "JobId=41 JobName=my job JobState=FAILED\nNumCPUs=999\n"
    "   UserId=alice(1001) GroupId=alice(1001) MCS_label=N/A\n"
    "   Priority=1 Nice=0 Account=physics QOS=(null)\n"
    "   JobState=%s Reason=%s Dependency=(null)\n"
    "   Requeue=1 Restarts=%d BatchFlag=1 Reboot=0 ExitCode=0:0\n"
    "   RunTime=00:00:05 TimeLimit=1-12:00:00 TimeMin=02:00:00\n"
    "   ReqNodeList=g7 ExcNodeList=(null)\n"
    "   SubmitTime=1000 EligibleTime=1000\n"
    "   StartTime=2000 EndTime=131600 Deadline=N/A\n"
    "   Partition=gpu AllocNode:Sid=login:5\n"
    "   NumNodes=3 NumCPUs=20 NumTasks=5 CPUs/Task=4 ReqB:S:C:T=0:0:*:*\n"
    "   AllocTRES=cpu=20,mem=40G,node=3,gres/gpu=5,gres/gpu:a100=5\n"
    "   Socks/Node=* NtasksPerN:B:S:C=0:0:*:* CoreSpec=*\n"
    "     Nodes=g[1-2] CPU_IDs=0-3,8-11 Mem=16384 GRES=gpu:a100:2(IDX:0,3)\n"
    "     Nodes=g7 CPU_IDs=4-7 Mem=8192 GRES=shard:2,gpu:1(IDX:2)\n"
    "   MinCPUsNode=4 MinMemoryCPU=2G MinTmpDiskNode=0\n"
    "   OverSubscribe=OK Contiguous=0\n"
    "   Command=/home/alice/job.sh MinMemoryNode=1T\n";

static struct facts facts;

static void job_end(const char *kind, const char *state, const char *reason, int restarts,
                    int status)
{
    char text[2048];
    struct slurm_view view = {0};
    snprintf(text, sizeof text, answer, state, reason, restarts);
    slurm_parse(&view, text);
    facts_free(&facts);
    fact_set(&facts, FACT_KIND, kind);
    fact_set_number(&facts, FACT_RESTARTS, 0);
    fact_set_number(&facts, FACT_START_TIME, 2001);
    slurm_apply(&facts, &view, status);
    facts_free(&view.facts);
}

START_TEST(the_request_is_read_and_the_users_own_text_is_not_taken_for_fields)
{
    job_end("batch", "RUNNING", "None", 0, 0);
    ck_assert_str_eq(facts.of[FACT_NAME], "my job JobState=FAILED");
    ck_assert_str_eq(facts.of[FACT_STATE], "COMPLETED");
    ck_assert_str_eq(facts.of[FACT_NODES], "g[1-2] 8 17179869184 2\ng7 4 8589934592 1\n");
    ck_assert_str_eq(facts.of[FACT_NODE_LIST], "g[1-2],g7");
    ck_assert_double_eq(fact_number(&facts, FACT_CPUS), 20);
    ck_assert_double_eq(fact_number(&facts, FACT_GPUS), 5);
    ck_assert_double_eq(fact_number(&facts, FACT_TIME_LIMIT), 36 * 3600);
    ck_assert_double_eq(fact_number(&facts, FACT_MEMORY_PER_CPU), 2.0 * (1 << 30));
    ck_assert_ptr_null(facts.of[FACT_MEMORY_PER_NODE]);
    ck_assert_ptr_null(facts.of[FACT_TASKS_PER_NODE]);
    ck_assert_ptr_null(facts.of[FACT_QOS]);
    ck_assert_double_eq(fact_number(&facts, FACT_TIME_MIN), 7200);
    ck_assert_str_eq(facts.of[FACT_NAMED_NODES], "g7");
}
END_TEST

static const struct {
    const char *list, *cpus, *allocated, *per_node, *expected;
} spreads[] = {
    {"g[1-3]", "4(x2),8", "cpu=16", "", "g1 4 4096 0\ng2 4 4096 0\ng3 8 8192 0\n"},
    {"g[1-2]", "4,2", "cpu=12", "", "g1 8 4096 0\ng2 4 2048 0\n"},
    {"g[1-2]", "4(x2)", "cpu=4", "", "g1 4 4096 0\ng2 4 4096 0\n"},
    {"g1", "3", "cpu=4,gres/gpu=3", "", "g1 4 3072 3\n"},
    {"g[1-2]", "1(x2)", "cpu=2,gres/gpu=4", "gres/gpu:a100:2", "g1 1 1024 2\ng2 1 1024 2\n"},
    {"g[1-2]", "1(x2)", "cpu=2,gres/gpu=2", "gres:gpu:a100", "g1 1 1024 1\ng2 1 1024 1\n"},
    {"g[1-2]", "1(x2)", "cpu=2", "gres:gpu:2", "g1 1 1024 2\ng2 1 1024 2\n"},
    {"g[1-2]", "1(x2)", "cpu=2,gres/gpu=4", "", "g1 1 1024 -1\ng2 1 1024 -1\n"},
};

START_TEST(without_details_the_environment_says_what_each_node_has)
{
    char text[256];
    struct slurm_view view = {0};
    snprintf(text, sizeof text,
             "JobId=1 JobName=a\n   JobState=RUNNING NodeList=g1 AllocTRES=%s MinMemoryCPU=1K\n"
             "   TresPerNode=%s\n",
             spreads[_i].allocated, spreads[_i].per_node);
    slurm_parse(&view, text);
    setenv("SLURM_JOB_NODELIST", spreads[_i].list, 1);
    setenv("SLURM_JOB_CPUS_PER_NODE", spreads[_i].cpus, 1);
    facts_free(&facts);
    slurm_read_environment(&facts);
    slurm_apply(&facts, &view, 0);
    ck_assert_str_eq(facts.of[FACT_NODES], spreads[_i].expected);
    facts_free(&view.facts);
}
END_TEST

static const struct {
    const char *kind, *state, *reason;
    int restarts, status;
    const char *expected;
} endings[] = {
    {"batch", "RUNNING", "None", 0, W_EXITCODE(3, 0), "FAILED"},
    {"batch", "COMPLETING", "None", 0, SIGTERM, "CANCELLED"},
    {"batch", "COMPLETING", "None", 0, 0, "CANCELLED"},
    {"batch", "COMPLETING", "TimeLimit", 0, 0, "TIMEOUT"},
    {"batch", "COMPLETING", "BeginTime", 1, SIGTERM, "REQUEUED"},
    {"batch", "NODE_FAIL", "NodeDown", 0, -1, "NODE_FAIL"},
    {"batch", "SUSPENDED", "None", 0, -1, "RUNNING"},
    {"srun", "COMPLETING", "None", 0, 0, "COMPLETED"},
    {"srun", "COMPLETING", "NonZeroExitCode", 0, W_EXITCODE(1, 0), "FAILED"},
    {"salloc", "COMPLETING", "None", 0, W_EXITCODE(143, 0), "CANCELLED"},
};

START_TEST(the_state_comes_from_the_controller_and_the_exit_status_together)
{
    job_end(endings[_i].kind, endings[_i].state, endings[_i].reason, endings[_i].restarts,
            endings[_i].status);
    ck_assert_str_eq(facts.of[FACT_STATE], endings[_i].expected);
}
END_TEST

START_TEST(without_the_controller_a_terminated_job_has_no_state)
{
    struct slurm_view silent = {0};
    slurm_apply(&facts, &silent, SIGTERM);
    ck_assert_ptr_null(facts.of[FACT_STATE]);
    ck_assert_double_eq(fact_number(&facts, FACT_SIGNAL), SIGTERM);
}
END_TEST

START_TEST(an_end_a_year_away_is_no_time_limit)
{
    setenv("SLURM_JOB_START_TIME", "1000", 1);
    setenv("SLURM_JOB_END_TIME", "31537000", 1);
    facts_free(&facts);
    slurm_read_environment(&facts);
    ck_assert_ptr_null(facts.of[FACT_TIME_LIMIT]);
    char backfilled[] = "JobId=1 JobName=a\n   TimeLimit=365-00:00:00\n";
    struct slurm_view view = {0};
    slurm_parse(&view, backfilled);
    ck_assert_ptr_null(view.facts.of[FACT_TIME_LIMIT]);
    facts_free(&view.facts);
    setenv("SLURM_JOB_END_TIME", "1600", 1);
    slurm_read_environment(&facts);
    ck_assert_double_eq(fact_number(&facts, FACT_TIME_LIMIT), 600);
}
END_TEST

void unit_add(TCase *tests)
{
    tcase_add_test(tests, an_end_a_year_away_is_no_time_limit);
    tcase_add_test(tests, the_request_is_read_and_the_users_own_text_is_not_taken_for_fields);
    tcase_add_loop_test(tests, the_state_comes_from_the_controller_and_the_exit_status_together, 0,
                        sizeof endings / sizeof *endings);
    tcase_add_loop_test(tests, without_details_the_environment_says_what_each_node_has, 0,
                        sizeof spreads / sizeof *spreads);
    tcase_add_test(tests, without_the_controller_a_terminated_job_has_no_state);
}
