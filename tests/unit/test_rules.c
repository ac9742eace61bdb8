/* Each rule fires alone on a job built for it, and nothing fires on a near miss. */
#include "analysis/rules.h"
#include "common/array.h"
#include "tests/unit/built_job.h"
#include "tests/unit/unit.h"

#include <stdlib.h>
#include <string.h>

#define SET(columns) "UPDATE sample SET " columns ";"
#define TIME(columns) "UPDATE thread_time SET " columns ";"
#define RAMP(until) SET("memory_bytes_max = (100 + 25 * min(bin, " #until ")) << 20")
#define SPIKE(mib)                                                                                 \
    LIMIT_MIB(5000) MEMORY_MIB(mib) SET("memory_bytes_max = 4000 << 20 WHERE bin = 3")
#define STEPS(launch_s)                                                                            \
    "INSERT INTO step SELECT 2 + i, i, 5 * i + " #launch_s ", 5 * i + 5, " #launch_s               \
    ", 1, 1, 0, 0 FROM counting;"
#define NETWORK(gib)                                                                               \
    "UPDATE job SET exclusive = 1; INSERT INTO device (id, node_id, kind, name) VALUES (1, 1, "    \
    "'net', 'ib0');"                                                                               \
    "INSERT INTO net_sample SELECT 1, i, 5 * " #gib " << 30, 0, 1, 1 FROM counting;"
#define CROWDED(allowed)                                                                           \
    CPU_CORES(1)                                                                                   \
    SET("run_wait_s = 15")                                                                         \
    TIME("own_s = 24")                                                                             \
    "UPDATE thread SET cpu = 2, cpu_s = 25, run_wait_s = 75, cpus_seen = "                         \
    "2, cpus_allowed_count = " #allowed ";"
#define CYCLES(instructions) COUNTER(TOT_CYC, 1e12) COUNTER(TOT_INS, instructions)

static const char site[] = "[partition fat]\nmemory = 1T\n[partition thin]\nmemory = 1G\n"
                           "[partition gpu]\ngpu_only = yes\n";

static const struct {
    const char *id, *fires, *near_miss, *says;
} cases[] = {
    {"out-of-memory", MEMORY_MIB(999) SET("oom_kills = 1 WHERE bin = 19"),
     "UPDATE step SET signal = 9", "its 1000 MiB"},
    {"time-limit", "UPDATE job SET state = 'TIMEOUT'", "UPDATE job SET time_limit_s = 101",
     "1 min 40 s"},
    {"memory-near-limit", MEMORY_MIB(910), MEMORY_MIB(890), "91%"},
    {"swapping", SET("swap_bytes_max = 300 << 20"), SET("swap_bytes_max = 4096"), "300 MiB"},
    {"memory-growth", RAMP(19), RAMP(10), "after another 1 min 25 s"},
    {"memory-overrequest", LIMIT_MIB(1700), LIMIT_MIB(1600), "600 MiB"},
    {"memory-uneven", SPIKE(900), SPIKE(1100), "900 MiB"},
    {"smaller-partition", "UPDATE job SET partition = 'fat'",
     MEMORY_MIB(800) "UPDATE job SET partition = 'fat'", "thin"},
    {"time-overrequest", "UPDATE job SET time_limit_s = 1900", "UPDATE job SET time_limit_s = 1860",
     "1 min 40 s"},
    {"low-cpu", CPU_CORES(1.9), CPU_CORES(2.1), "waiting for files for 0%"},
    {"serial-job", SERIAL, SERIAL "UPDATE hardware SET job_cores = 1", "heat"},
    {"idle-node", SECOND_NODE("unused"), SECOND_NODE("missing"), "n2"},
    {"idle-phase", SET("cpu_user_s = 0, cpu_system_s = 0, write_bytes = 0 WHERE bin >= 8"),
     SET("cpu_user_s = 0, cpu_system_s = 0, write_bytes = 0 WHERE bin >= 15"), "to its end"},
    {"oversubscribed", SET("run_wait_s = 5.2"), SET("run_wait_s = 4.5"), "21%"},
    {"bad-binding", CROWDED(1), "UPDATE thread SET cpu = 2", "75%"},
    {"load-imbalance", RANKS TIME("own_s = 57, mpi_s = 38 WHERE task <> 2"),
     RANKS TIME("own_s = 72, mpi_s = 23 WHERE task <> 2"),
     "70% of the work of the busiest, number 2 on n1"},
    {"load-imbalance", TIME("own_s = 19, openmp_s = 76 WHERE tid > 100"),
     TIME("own_s = 72, openmp_s = 23 WHERE tid > 100"), "thread had 40%"},
    {"load-imbalance", SECOND_NODE("measured") SET("cpu_user_s = 3.84 WHERE node_id = 2"),
     SECOND_NODE("measured") SET("cpu_user_s = 13 WHERE node_id = 2"), "node had 60%"},
    {"duplicate-tasks", RANKS "UPDATE program SET mpi = 0", RANKS, "4 copies of heat"},
    {"short-steps", STEPS(2), STEPS(0.5), "20 steps"},
    {"system-time", TIME("own_s = 64, system_s = 32"), TIME("own_s = 68, system_s = 28"), "33%"},
    {"mpi-wait", RANKS TIME("own_s = 63, mpi_s = 32"), RANKS TIME("own_s = 67, mpi_s = 28"), "33%"},
    {"openmp-wait", TIME("own_s = 63, openmp_s = 32"), TIME("own_s = 67, openmp_s = 28"), "33%"},
    {"io-wait", SET("cpu_user_s = 3.8, io_wait_s = 16, write_bytes = 1e8 WHERE bin % 4 = 0"),
     SET("cpu_user_s = 17, io_wait_s = 1.8"), "The dips in CPU use line up with I/O"},
    {"small-io", SET("write_calls = 20000"), SET("write_calls = 20000, write_bytes = 20000 * 4096"),
     "52.4 B"},
    {"heavy-io", SET("storage_write_bytes = 3000 << 20"), SET("storage_write_bytes = 2000 << 20"),
     "600 MiB/s"},
    {"heavy-network", NETWORK(6), NETWORK(4), "6 GiB/s"},
    {"heavy-network", NETWORK(6), NETWORK(6) "UPDATE job SET exclusive = 0", "5 GiB/s"},
    {"gpu-unused", GPU(1, 0, 0), GPU(1, NULL, 0), "1 GPU"},
    {"gpu-unused", "UPDATE job SET partition = 'gpu'",
     GPU(1, 0.9, 40) "UPDATE job SET partition = 'gpu'", "no GPU"},
    {"gpu-partly-used", GPU(1, 0.9, 40) GPU(2, 0, 0), GPU(1, 0.9, 40) "UPDATE job SET gpus = 2",
     "on 1 of"},
    {"gpu-low", SERIAL GPU(1, 0.2, 40), SERIAL GPU(1, 0.3, 40), "20%"},
    {"gpu-starved", GPU(1, 0.1, 40), GPU(1, 0.9, 40), "10%"},
    {"gpu-memory-low", GPU(1, 0.9, 7), GPU(1, 0.9, 9), "7 GiB"},
    {"unpinned", "UPDATE thread SET cpus_seen = '2-5', cpu_share = 0.3",
     "UPDATE thread SET cpus_seen = CASE WHEN cpu < 4 THEN '2-3' ELSE '4,5' END, cpu_share = 0.5",
     "100%"},
    {"remote-memory", "UPDATE thread SET remote_memory_share = 0.4",
     "UPDATE thread SET remote_memory_share = 0.2", "40%"},
    {"not-vectorised", "UPDATE hotspot SET scalar_share = 1",
     "UPDATE hotspot SET scalar_share = 1, float_share = 0.02", "sweep (heat.c:42)"},
    {"interpreter-bound", TIME("own_s = 23, interpreter_s = 72"),
     TIME("own_s = 0, numerical_s = 55, interpreter_s = 40"), "75%"},
    {"reference-blas", "UPDATE hotspot SET class = 'reference-blas'",
     "UPDATE hotspot SET class = 'numerical'", "99%"},
    {"memory-bound", CYCLES(4e11) COUNTER(L3_TCM, 8e9), CYCLES(8e11) COUNTER(L3_TCM, 4e9),
     "20 of every"},
    {"low-ipc", CYCLES(4e11), CYCLES(6e11), "0.4 instructions"},
    {"low-ipc", CYCLES(4e11), CYCLES(4e11) "UPDATE counter SET covered_cpu_s = 10", "0.4"},
    {"branch-misses", COUNTER(BR_INS, 1e11) COUNTER(BR_MSP, 1.2e10),
     COUNTER(BR_INS, 1e11) COUNTER(BR_MSP, 8e9), "12%"},
};

START_TEST(a_rule_fires_alone_and_gives_its_number_cost_and_advice)
{
    struct report *report = built_report(cases[_i].fires, site);
    ck_assert_str_eq(built_findings(report), cases[_i].id);
    size_t count;
    const struct finding *finding = report_findings(report, &count);
    ck_assert_msg(strstr(finding->text, cases[_i].says), "%s", finding->text);
    const char *const words[] = {finding->title, finding->text, finding->advice, finding->cost};
    for (size_t i = 0; i < COUNT(words); i++)
        ck_assert_msg(words[i] && *words[i] && !strstr(words[i], "not measured") &&
                          !strstr(words[i], " ."),
                      "%s: %s", finding->id, words[i]);
}
END_TEST

START_TEST(nothing_fires_on_a_near_miss)
{
    const char *found = built_findings(built_report(cases[_i].near_miss, site));
    ck_assert_msg(!*found, "%s near %s", found, cases[_i].id);
}
END_TEST

START_TEST(every_rule_has_a_case_and_guidance)
{
    struct error error;
    const struct rules *rules = built_rules(NULL, &error);
    for (const struct rule *rule = rules->items; rule < rules->items + rules->count; rule++) {
        bool tested = false;
        for (size_t i = 0; i < COUNT(cases); i++)
            tested |= !strcmp(cases[i].id, rule->id);
        ck_assert_msg(tested && *rule_text(rule, RULE_GUIDANCE) && *rule_text(rule, RULE_ABOUT),
                      "%s", rule->id);
    }
}
END_TEST

static const struct {
    const char *changes, *findings, *verdict;
} jobs[] = {
    {"", "", "All clear: no problems found."},
    {UNSAMPLED, "", "All clear"},
    {"DELETE FROM sample; DELETE FROM thread; DELETE FROM program;" UNSAMPLED, "", "only part"},
    {SERIAL LIMIT_MIB(8000) "UPDATE job SET elapsed_s = 9.9", "", "too short"},
    {"UPDATE job SET elapsed_s = 1, state = 'OUT_OF_MEMORY'", "out-of-memory", "ran out of memory"},
    {SERIAL LIMIT_MIB(8000) "UPDATE job SET time_limit_s = 86400",
     "serial-job memory-overrequest time-overrequest", "3 things"},
    {SERIAL "UPDATE job SET state = 'FAILED', exit_code = 3", "serial-job", "exit code 3"},
    {SERIAL "UPDATE job SET kind = 'run'", "", "All clear"},
    {SERIAL SECOND_NODE("unused"), "idle-node", "one thing"},
    {SECOND_NODE("unused") "INSERT INTO program (step_id, node_id, name) VALUES (1, 1, 'ssh')", "",
     "All clear"},
    /* Unused hyperthreads, memory that came with the node, and suspension are no waste. */
    {"UPDATE node SET cpus = 8; UPDATE job SET cpus = 8; UPDATE hardware SET threads = 16", "",
     "All clear"},
    {LIMIT_MIB(60000) "UPDATE job SET exclusive = 1", "", "All clear"},
    {SET("cpu_user_s = 0, cpu_system_s = 0, write_bytes = 0, suspended_s = 5 WHERE bin BETWEEN 4 "
         "AND 15") "UPDATE job SET suspended_s = 60, elapsed_s = 40",
     "", "All clear"},
    /* Neither is a mapped database. */
    {LIMIT_MIB(8000) SET("mapped_bytes_max = 6000 << 20"), "", "All clear"},
    /* Nor is the GPU of a machine without Slurm, unless it was asked for. */
    {GPU(1, 0.03, 1) "UPDATE job SET kind = 'run', gpus = NULL", "", "All clear"},
    {GPU(1, 0, 0) "UPDATE job SET kind = 'run'", "gpu-unused", "one thing"},
    /* Tasks that sleep while one works are one cause; spare cores beside them are another. */
    {RANKS CPU_CORES(1.3) "UPDATE program SET mpi = 0; UPDATE task SET cpu_user_s = 10, program = "
                          "'other' WHERE task > 0",
     "load-imbalance", "one thing"},
    {RANKS TIME("own_s = 19, mpi_s = 76 WHERE task > 0") "UPDATE node SET cpus = 12; UPDATE "
                                                         "hardware SET job_cores = 12",
     "low-cpu load-imbalance", "wasted 87% of"},
    {CROWDED(4), "oversubscribed", "one thing"},
    {SET("cpu_user_s = 9.8, run_wait_s = 10"), "oversubscribed", "other work on its cores"},
    /* A job that mostly sleeps has a larger problem than a busy node. */
    {CPU_CORES(0.05) SET("run_wait_s = 1") "DELETE FROM thread;" UNSAMPLED, "low-cpu", "one thing"},
    {SERIAL SECOND_NODE("missing"), "low-cpu", "one thing"},
};

START_TEST(a_job_gets_its_findings_in_order_and_a_verdict)
{
    struct report *report = built_report(jobs[_i].changes, NULL);
    ck_assert_str_eq(built_findings(report), jobs[_i].findings);
    ck_assert_msg(strstr(report_verdict(report), jobs[_i].verdict), "%s", report_verdict(report));
}
END_TEST

#define KILLED                                                                                     \
    RANKS "UPDATE step SET signal = 9 WHERE id = 2; UPDATE step_node SET oom_kills = 0; UPDATE "   \
          "program SET mpi = 0;"
#define ALSO_RAN(name) "INSERT INTO program (step_id, node_id, name) VALUES (2, 1, '" name "');"

static const struct {
    const char *changes;
    bool may_shrink;
} endings[] = {
    {KILLED, true},
    {KILLED ALSO_RAN("bash"), true},
    {KILLED ALSO_RAN("solver"), false},
    {KILLED ALSO_RAN("solver") "UPDATE step SET tasks = 1", true},
    {KILLED "UPDATE program SET name = 'bash', mpi = NULL", false},
    {KILLED TIME("mpi_s = 1"), false},
    {"INSERT INTO note VALUES (NULL, 'parts', 'bound', 'step 0 began as the job ended')", false},
};

START_TEST(a_step_that_may_have_aborted_or_had_hardly_begun_rules_out_less)
{
    struct report *report = built_report(endings[_i].changes, NULL);
    ck_assert_double_eq(report_number(report, "advice.may_shrink"), endings[_i].may_shrink);
}
END_TEST

static const struct {
    const char *site, *findings;
} voices[] = {
    {"[thresholds]\ncpu_low_share = 0.99", "low-cpu"},
    {"[partition main]\ncpu_low_share = 0.99\n[thresholds]\ncpu_low_share = 0.1", "low-cpu"},
    {"[partition other]\ncpu_low_share = 0.99", ""},
    {"[thresholds]\ncpu_low_share = 0.99\nmin_job_s = 00:02:00", ""},
    {"[thresholds]\ncpu_low_share = 0.99\n[rule low-cpu]\nenabled = no", ""},
    {"[thresholds]\ncpu_low_share = 0.99\nbig_bytes = 500M\n[rule big]\nsupersedes = low-cpu\n"
     "condition = summary.memory_peak_bytes > threshold.big_bytes AND job.name = 'heat'\ntext = x",
     "big"},
};

START_TEST(a_site_changes_thresholds_and_rules)
{
    ck_assert_str_eq(built_findings(built_report("", voices[_i].site)), voices[_i].findings);
}
END_TEST

START_TEST(wording_shows_values_and_chooses_branches)
{
    const char *wording =
        "[rule serial-job]\ntext = {job.name}: {summary.memory_peak_bytes * 2 | bytes}\n"
        "  {if gpu.use > 0}a{if 1}b{end}{elif job.cpus = 4}c{if 0}d{else}e{end}{else}f{end} "
        "{gpu.use}";
    size_t count;
    struct report *report =
        built_report(SERIAL "UPDATE job SET name = '{job.id}''%s' || char(27)", wording);
    ck_assert_str_eq(report_findings(report, &count)->text,
                     "{job.id}'%s?: 1.17 GiB ce not measured");
}
END_TEST

static const struct {
    const char *site, *message;
} mistakes[] = {
    {"[thresholds]\ncpu_lo_share = 0.4", ":2: no rule uses the threshold 'cpu_lo_share'"},
    {"[thresholds]\n\ncpu_low_share = 0,4", ":3: cpu_low_share: "},
    {"[thresholds]\ncpu_low_share = 40", ":2: cpu_low_share: 40 is not a share"},
    {"[partition a]\nmemroy = 4G", ":2: memroy: not a key of [partition]"},
    {"[partition a]\nmemory = lots", ":2: memory: "},
    {"[roofline a]\nflop = 1", ":2: flop: not a key"},
    {"[rule low-cpu]\nseverity = grave", ":2: severity: 'grave' is not"},
    {"[rule low-cpu]\nconditon = 1", ":2: conditon: not a key"},
    {"[rule low-cpu]\ncondition = summary.cpus_s > 1",
     ":2: condition: unknown figure or threshold summary.cpus_s"},
    {"[rule low-cpu]\ncondition = 1 >", "syntax error"},
    {"[rule low-cpu]\ncondition = @v99999", ":2: condition: unexpected '@'"},
    {"[rule low-cpu]\ntext = {job.id", ":2: text: a '{' has no '}'"},
    {"[rule low-cpu]\ntext = {if 1}a", ":2: text: an {if} has no {end}"},
    {"[rule low-cpu]\ntext = a{end}", ":2: text: {end} has no {if}"},
    {"[rule low-cpu]\nsupersedes = nothing", ":2: supersedes: there is no rule 'nothing'"},
    {"[rule low-cpu]\nsupersedes = serial-job", "would hide each other"},
    {"[rule low_cpu]\nenabled = no",
     ":2: the rule low_cpu is not one of ours, and has no condition"},
};

START_TEST(a_mistake_is_named_with_its_file_and_line)
{
    struct error error;
    ck_assert_ptr_null(built_rules(mistakes[_i].site, &error));
    ck_assert_msg(strstr(error.text, "profit.conf:") && strstr(error.text, mistakes[_i].message),
                  "%s", error.text);
}
END_TEST

void unit_add(TCase *tests)
{
    tcase_add_loop_test(tests, a_rule_fires_alone_and_gives_its_number_cost_and_advice, 0,
                        COUNT(cases));
    tcase_add_loop_test(tests, nothing_fires_on_a_near_miss, 0, COUNT(cases));
    tcase_add_loop_test(tests, a_step_that_may_have_aborted_or_had_hardly_begun_rules_out_less, 0,
                        COUNT(endings));
    tcase_add_test(tests, every_rule_has_a_case_and_guidance);
    tcase_add_loop_test(tests, a_job_gets_its_findings_in_order_and_a_verdict, 0, COUNT(jobs));
    tcase_add_loop_test(tests, a_site_changes_thresholds_and_rules, 0, COUNT(voices));
    tcase_add_test(tests, wording_shows_values_and_chooses_branches);
    tcase_add_loop_test(tests, a_mistake_is_named_with_its_file_and_line, 0, COUNT(mistakes));
}
