/* Figures, tables and series of built jobs, against values worked out by hand. */
#include "common/array.h"
#include "store/database.h"
#include "tests/unit/built_job.h"
#include "tests/unit/unit.h"

#include <math.h>
#include <string.h>

/* Rank 0 computes for 90 s and the others for 30, each of 96 s on its core. */
#define UNEVEN                                                                                     \
    RANKS "UPDATE thread_time SET own_s = 90, mpi_s = 6, system_s = 0; UPDATE thread_time SET "    \
          "own_s = 30, mpi_s = 66 WHERE task > 0;"
#define HALF_SAMPLED "UPDATE thread_time SET own_s = 15, mpi_s = 33 WHERE task = 3;"
/* The same ranks under Open MPI's mpirun: two in the batch step, two beneath its daemon. */
#define MPIRUN                                                                                     \
    UNEVEN                                                                                         \
    "UPDATE step SET tasks = 1; DELETE FROM task;"                                                 \
    "INSERT INTO program (step_id, node_id, name) VALUES (2, 1, 'orted'), (1, 1, 'mpirun');"       \
    "UPDATE thread SET step_id = 1 WHERE task < 2; UPDATE thread_time SET step_id = 1 WHERE task " \
    "< 2;"                                                                                         \
    "UPDATE thread SET task = 0; UPDATE thread_time SET task = 0;"                                 \
    "INSERT INTO thread_time (step_id, node_id, phase, task, pid, tid, own_s) VALUES (1, 1, '', "  \
    "0, 9, 9, 0.01);"
#define ENERGY                                                                                     \
    "INSERT INTO device (id, node_id, kind, name, type) VALUES (9, 1, 'energy', 'p', 'package');"  \
    "INSERT INTO energy_sample SELECT 9, i, 900 FROM counting;" GPU(1, 0.9, 40)
#define COUNTERS                                                                                   \
    COUNTER(TOT_CYC, 1e12)                                                                         \
    COUNTER(TOT_INS, 2e12)                                                                         \
    COUNTER(DP_OPS, 3.2e11) COUNTER(L1_DCA, 1e12) COUNTER(L1_DCM, 1e11) COUNTER(L3_TCM, 1e10)

static const char site[] = "[energy]\nprice_per_kwh = 0.3\nco2_kg_per_kwh = 0.5\n"
                           "[roofline other]\ncpu_model = Other\ncores = 8\nflops = 1\n"
                           "[roofline test]\ncpu_model = Test CPU\ncores = 8\nflops = 2e11\n"
                           "memory_bytes_per_s = 1.6e10\n";

static const struct {
    const char *changes, *name;
    double value;
} figures[] = {
    {"", "summary.cpu_s", 384},
    {"", "summary.cpu_use", 0.96},
    {"", "summary.memory_use", 0.6},
    {"", "summary.write_bytes", 20 << 20},
    {"", "summary.hyperthread_use", NAN},
    {"", "gpu.use", NAN},
    {SERIAL, "placement.empty_share", 0.75},
    {"UPDATE sample SET overhead_rss_bytes_max = 68 << 20", "memory.need_share", 0.7},
    {"", "energy.total_kwh", NAN},
    {"", "pmu.ipc", NAN},
    {"UPDATE node SET cpus = 8", "summary.hyperthread_use", 0.48},
    {"UPDATE node SET cpus = 8;" CPU_CORES(6), "summary.cpu_use", 1},
    {"UPDATE node SET cpus = 8;" CPU_CORES(6), "summary.hyperthread_use", 0.75},
    {SECOND_NODE("unused"), "summary.cpu_use", 0.48},
    {SECOND_NODE("missing"), "summary.cpu_use", 0.96},
    {SECOND_NODE("missing"), "account.unmeasured", 400 / 3600.0},
    {UNSAMPLED, "time.compute", NAN},
    {UNSAMPLED, "account.productive", NAN},
    {UNSAMPLED, "account.unclassified", 380 / 3600.0},
    {UNEVEN UNSAMPLED, "efficiency.load_balance", NAN},
    {UNEVEN, "time.mpi", 204 / 384.0},
    {UNEVEN, "efficiency.load_balance", 0.5},
    {UNEVEN, "efficiency.communication", 0.9},
    {UNEVEN, "efficiency.parallel", 0.45},
    {UNEVEN, "efficiency.worst_rank", 0},
    {UNEVEN, "account.imbalance", 180 / 3600.0},
    {UNEVEN, "account.communication", 24 / 3600.0},
    {UNEVEN HALF_SAMPLED, "efficiency.load_balance", NAN},
    {UNEVEN HALF_SAMPLED, "time.system", 4 / 384.0},
    {MPIRUN, "efficiency.members", 4},
    {MPIRUN, "efficiency.parallel", 0.45},
    {SERIAL, "code.amdahl_speedup", 1 / (0.05 + 0.95 / 4)},
    {SERIAL GPU(1, 0.9, 40), "account.wasted", 1 / 3600.0},
    {ENERGY, "energy.total_kwh", 0.01},
    {ENERGY "UPDATE job SET exclusive = 1", "energy.total_kwh", 0.015},
    {ENERGY, "energy.cost", 0.003},
    {ENERGY, "energy.co2_kg", 0.005},
    {COUNTERS, "pmu.ipc", 2},
    {COUNTERS, "pmu.l1_hit_share", 0.9},
    {COUNTERS, "pmu.l1_reuse", 9},
    {COUNTERS, "roofline.intensity", 0.5},
    {COUNTERS, "roofline.peak_flops_per_s", 1e11},
    {COUNTERS, "roofline.roof_share", 0.8},
    {COUNTERS "UPDATE counter SET covered_cpu_s = 240, value = value * 0.625",
     "roofline.roof_share", 0.8},
    {COUNTERS "UPDATE counter SET covered_cpu_s = 40", "pmu.flops_per_s", NAN},
    {COUNTERS "UPDATE hardware SET cpu_model = 'New'", "roofline.peak_flops_per_s", NAN},
};

static void number_check(double got, double expected)
{
    ck_assert_msg(isnan(expected) ? isnan(got) : fabs(got - expected) <= 1e-6 * expected,
                  "%g, not %g", got, expected);
}

START_TEST(a_figure_has_the_value_that_was_built)
{
    struct report *report = built_report(figures[_i].changes, site);
    ck_assert_ptr_nonnull(report_figure(report, figures[_i].name));
    number_check(report_number(report, figures[_i].name), figures[_i].value);
}
END_TEST

static const char *const accounts[] = {
    "",
    UNSAMPLED,
    SERIAL,
    UNEVEN,
    UNEVEN UNSAMPLED,
    SECOND_NODE("unused"),
    SECOND_NODE("missing"),
    SECOND_NODE(
        "partial") "UPDATE sample SET cpu_user_s = CASE WHEN bin < 5 THEN 9 END WHERE node_id = 2",
    SECOND_NODE(
        "partial") "UPDATE sample SET cpu_user_s = CASE WHEN bin < 5 THEN 30 END WHERE node_id = 2",
    CPU_CORES(6),
    CPU_CORES(2) "UPDATE sample SET io_wait_s = 40",
    CPU_CORES(2) "UPDATE thread_time SET own_s = 20, openmp_s = 10 WHERE tid > 100",
};

START_TEST(the_account_adds_up_to_the_allocated_core_hours)
{
    static const char *const parts[] = {
        "account.productive",  "account.unclassified",  "account.unused",
        "account.io_wait",     "account.communication", "account.imbalance",
        "account.openmp_wait", "account.system",        "account.unmeasured"};
    struct report *report = built_report(accounts[_i], NULL);
    double sum = 0;
    for (size_t i = 0; i < COUNT(parts); i++) {
        double part = report_number(report, parts[i]);
        ck_assert_msg(!(part < -1e-12), "%s", parts[i]);
        sum += isnan(part) ? 0 : part;
    }
    number_check(sum, report_number(report, "job.cpus") * 100 / 3600);
}
END_TEST

START_TEST(steps_and_phases_have_their_own_efficiency)
{
    struct report *report = built_report(
        UNEVEN "INSERT INTO phase VALUES ('mesh', 0, 60), ('solve', 60, 100);"
               "UPDATE thread_time SET phase = 'mesh', own_s = own_s - 30, mpi_s = mpi_s - 6;"
               "INSERT INTO thread_time SELECT 2, 1, 'solve', task, pid, tid, 30, 0, 0, 0, 6, 0, 0 "
               "FROM thread",
        NULL);
    const struct table *phases = report_table(report, "phases"),
                       *steps = report_table(report, "steps");
    ck_assert_str_eq(table_cell(phases, 0, "name").text, "mesh");
    number_check(table_cell(phases, 0, "load_balance").number, 0.25);
    number_check(table_cell(phases, 0, "imbalance_s").number, 180);
    number_check(table_cell(phases, 1, "load_balance").number, 1);
    number_check(table_cell(phases, 1, "communication").number, 0.75);
    number_check(table_cell(phases, 1, "unused_s").number, 16);
    number_check(table_cell(steps, 1, "parallel").number, 0.45);
    number_check(table_cell(steps, 1, "communication_s").number, 24);
}
END_TEST

START_TEST(series_and_distributions_have_gaps_for_a_missing_node)
{
    struct report *report = built_report(SECOND_NODE("missing"), NULL);
    const struct series *cpu = report_series(report, "cpu");
    ck_assert_uint_eq(cpu->line_count, 2);
    ck_assert_str_eq(cpu->line_names[1], "n2");
    number_check(cpu->limit, 4);
    number_check(cpu->mean[19], 3.84);
    number_check(cpu->mean[20], NAN);
    ck_assert_ptr_null(report_series(report, "gpu_use"));
    number_check(table_cell(report_table(report, "distributions"), 0, "count").number, 1);
}
END_TEST

START_TEST(a_distribution_has_quartiles_and_a_deviation)
{
    const struct table *table =
        report_table(built_report(SECOND_NODE("unused"), NULL), "distributions");
    ck_assert_str_eq(table_cell(table, 0, "name").text, "cpu_use");
    ck_assert_str_eq(table_cell(table, 0, "min_node").text, "n2");
    number_check(table_cell(table, 0, "q1").number, 0.24);
    number_check(table_cell(table, 0, "deviation").number, 0.48);
}
END_TEST

START_TEST(every_table_and_series_can_be_read)
{
    struct report *report = built_report(UNEVEN ENERGY COUNTERS, site);
    for (const char *const *name = report_table_names(report); *name; name++)
        ck_assert_ptr_nonnull(report_table(report, *name));
    for (const char *const *name = report_series_names(report); *name; name++)
        report_series(report, *name);
    struct error error;
    ck_assert_msg(report_check(report, &error) == 0, "%s", error.text);
    number_check(report_series(report, "power")->mean[0], 180);
    number_check(report_table(report, "topology")->row_count, 8);
}
END_TEST

static double file_number(const char *path, const char *sql)
{
    struct error error;
    struct database *database = database_edit(path, &error);
    struct query *query = query_prepare(database, sql, &error);
    ck_assert_msg(query && query_step(query, &error) == 1, "%s", error.text);
    double number = query_number(query, 0);
    query_close(query);
    database_close(database);
    return number;
}

START_TEST(a_finished_file_holds_its_results_and_explains_them)
{
    struct error error;
    const struct rules *rules = built_rules(NULL, &error);
    const char *path = built_file(UNEVEN LIMIT_MIB(8000) GPU(1, 0.9, 40));
    report_close(report_create(path, rules, &error));
    number_check(file_number(path, "SELECT value FROM job_summary WHERE name = 'summary.cpu_s'"),
                 384);
    number_check(
        file_number(path, "SELECT typeof(value) = 'text' FROM figure WHERE name = 'job.id'"), 1);
    number_check(file_number(path, "SELECT cpu_s FROM nodes"), 384);
    number_check(file_number(path, "SELECT sum(cpu_s) FROM tasks"), 384);
    number_check(file_number(path, "SELECT use FROM gpus"), 0.9);
    number_check(file_number(path, "SELECT share FROM programs"), 1);
    number_check(file_number(path, "SELECT max(busy_cpus) FROM series"), 3.84);
    number_check(
        file_number(path,
                    "SELECT count(*) FROM definition WHERE place = 'nodes' AND meaning <> ''"),
        file_number(path, "SELECT count(*) FROM pragma_table_info('nodes')"));

    struct report *stored = report_open_stored(path, rules, &error),
                  *again = report_open(path, rules, &error);
    ck_assert_msg(stored && again, "%s", error.text);
    ck_assert_str_eq(built_findings(stored), "memory-overrequest");
    ck_assert_str_eq(built_options(stored), "--mem=800M");
    ck_assert_str_eq(report_verdict(stored), report_verdict(again));
    size_t count;
    const struct figure *all = report_figures(again, &count);
    for (size_t i = 0; i < count; i++)
        number_check(fabs(report_number(stored, all[i].term.name)), fabs(all[i].value.number));
    report_close(stored);
    report_close(again);
}
END_TEST

START_TEST(what_a_file_claims_is_not_believed)
{
    struct report *report =
        built_report("CREATE VIEW nodes AS SELECT 1 AS cpu_s; CREATE TABLE _bin (cpu_s); CREATE "
                     "TABLE gpus (use);"
                     "INSERT INTO figure VALUES ('summary.cpu_s', 1); UPDATE job SET bins = 1e15",
                     NULL);
    number_check(report_number(report, "summary.cpu_s"), 384);
    ck_assert_ptr_null(report_series(report, "cpu"));
    struct error error;
    ck_assert_int_eq(report_check(report, &error), -1);
    ck_assert_str_eq(error.text, "the series cpu is too large");
}
END_TEST

START_TEST(a_file_without_a_job_or_a_report_is_refused)
{
    struct error error;
    const struct rules *rules = built_rules(NULL, &error);
    ck_assert_ptr_null(report_open_stored(built_file(""), rules, &error));
    ck_assert_ptr_nonnull(strstr(error.text, "job.sqlite: it holds no finished report"));
    ck_assert_ptr_null(report_open(built_file("DELETE FROM job"), rules, &error));
    ck_assert_ptr_nonnull(strstr(error.text, "job.sqlite: it holds no job"));
}
END_TEST

void unit_add(TCase *tests)
{
    tcase_add_loop_test(tests, a_figure_has_the_value_that_was_built, 0, COUNT(figures));
    tcase_add_loop_test(tests, the_account_adds_up_to_the_allocated_core_hours, 0, COUNT(accounts));
    tcase_add_test(tests, steps_and_phases_have_their_own_efficiency);
    tcase_add_test(tests, series_and_distributions_have_gaps_for_a_missing_node);
    tcase_add_test(tests, a_distribution_has_quartiles_and_a_deviation);
    tcase_add_test(tests, every_table_and_series_can_be_read);
    tcase_add_test(tests, a_finished_file_holds_its_results_and_explains_them);
    tcase_add_test(tests, what_a_file_claims_is_not_believed);
    tcase_add_test(tests, a_file_without_a_job_or_a_report_is_refused);
}
