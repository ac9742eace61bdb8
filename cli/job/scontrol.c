/* Runs Slurm's commands, and reads their answers. */
#include "cli/job/slurm.h"

#include "cli/capture.h"
#include "common/array.h"
#include "common/units.h"
#include "launch/clock.h"
#include "sampler/file.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static double size_read(const char *text)
{
    double bytes;
    struct error ignored;
    return units_parse_size(text, &bytes, &ignored) == 0 && bytes > 0 ? bytes : NAN;
}

static double time_read(const char *text)
{
    double seconds;
    struct error ignored;
    return text_number(text) >= 0 && units_parse_time(text, &seconds, &ignored) == 0
               ? slurm_limit_s(seconds)
               : NAN;
}

static double positive_read(const char *text)
{
    return text_number(text) > 0 ? text_number(text) : NAN;
}

/* Like "gres/gpu:4096" or "gres:gpu:4096", in MiB. */
static double gpu_memory_read(const char *text)
{
    const char *gpu = strstr(text, "gpu");
    return gpu && gpu[3] ? positive_read(gpu + 4) * (1 << 20) : NAN;
}

/* Like "gres/gpu:a100:2", "gres/gpu=2" or "gres:gpu". */
static double gpus_per_node_read(const char *text)
{
    const char *gpu = strstr(text, "gpu");
    if (!gpu)
        return NAN;
    const char *last = gpu + strcspn(gpu, ",");
    while (last > gpu && !strchr(":=", last[-1]))
        last--;
    return fmax(text_number(last), 1);
}

/* Fields of the first component, as text where there is no `read`. */
static const struct field {
    const char *key;
    enum fact fact;
    double (*read)(const char *);
} fields[] = {
    {"JobId", FACT_JOB_ID, text_number},
    {"Account", FACT_ACCOUNT, NULL},
    {"QOS", FACT_QOS, NULL},
    {"JobState", FACT_STATE, NULL},
    {"Restarts", FACT_RESTARTS, text_number},
    {"TimeLimit", FACT_TIME_LIMIT, time_read},
    {"TimeMin", FACT_TIME_MIN, time_read},
    {"NodeList", FACT_NODE_LIST, NULL},
    {"ReqNodeList", FACT_NAMED_NODES, NULL},
    {"SubmitTime", FACT_SUBMIT_TIME, positive_read},
    {"StartTime", FACT_START_TIME, positive_read},
    {"Partition", FACT_PARTITION, NULL},
    {"CPUs/Task", FACT_CPUS_PER_TASK, positive_read},
    {"NtasksPerN:B:S:C", FACT_TASKS_PER_NODE, positive_read},
    {"MinMemoryNode", FACT_MEMORY_PER_NODE, size_read},
    {"MinMemoryCPU", FACT_MEMORY_PER_CPU, size_read},
    {"MemPerTres", FACT_MEMORY_PER_GPU, gpu_memory_read},
};

static void fact_add(struct facts *facts, enum fact fact, double more)
{
    fact_set_number(facts, fact, fmax(fact_number(facts, fact), 0) + more);
}

static void first_field_take(struct slurm_view *view, const char *key, char *value)
{
    struct facts *facts = &view->facts;
    for (const struct field *field = fields; field < fields + COUNT(fields); field++) {
        if (strcmp(key, field->key) != 0 || facts->of[field->fact])
            continue;
        if (field->read)
            fact_set_number(facts, field->fact, field->read(value));
        else if (value[0] && strcmp(value, "(null)") != 0)
            fact_set(facts, field->fact, value);
    }
    if (!strcmp(key, "UserId"))
        fact_set(facts, FACT_USER, strsep(&value, "("));
    else if (!strcmp(key, "Reason"))
        snprintf(view->reason, sizeof view->reason, "%s", value);
    else if (!strcmp(key, "TresPerNode"))
        view->gpus_per_node = gpus_per_node_read(value);
    else if (!strncmp(key, "TresPer", strlen("TresPer")))
        view->has_gpus_otherwise |= strstr(value, "gpu") != NULL;
    else if (!strcmp(key, "EndTime"))
        view->end_time = positive_read(value);
    else if (!strcmp(key, "PreemptTime"))
        view->preempted = text_number(value) > 0;
    else if (!strcmp(key, "OverSubscribe"))
        fact_set_number(facts, FACT_EXCLUSIVE, !strcmp(value, "NO"));
    /* Newer releases say it outright, after that. */
    else if (!strcmp(key, "Exclusive"))
        fact_set_number(facts, FACT_EXCLUSIVE, !strcmp(value, "NODE") || !strcmp(value, "TOPO"));
}

/* Like "gpu:a100:2(IDX:0-1),shard:4" or "gpu(IDX:0,2)". */
static double gpus_count(char *text)
{
    double count = 0;
    for (char *gpu = strstr(text, "gpu"); gpu; gpu = strstr(gpu + 1, "gpu")) {
        if ((gpu != text && gpu[-1] != ',') || !gpu[3] || !strchr(":(", gpu[3]))
            continue;
        char *end = gpu + strcspn(gpu, "(,"), *last = memrchr(gpu, ':', (size_t)(end - gpu));
        cpu_set_t indices;
        cpus_parse(strncmp(end, "(IDX:", 5) ? "" : end + 5, &indices);
        count += CPU_COUNT(&indices) ? CPU_COUNT(&indices)
                 : last              ? fmax(text_number(last + 1), 0)
                                     : 0;
    }
    return count;
}

/* "Nodes=n[1-2] CPU_IDs=0-3 Mem=4000 GRES=gpu:1(IDX:0)" */
static void nodes_take(struct facts *facts, char *line)
{
    char *ids = strstr(line, " CPU_IDs="), *memory = strstr(line, " Mem=");
    char *gres = strstr(line, " GRES=");
    if (!ids || !memory)
        return;
    cpu_set_t cpus;
    cpus_parse(ids + strlen(" CPU_IDs="), &cpus);
    const char *list = strsep(&line, " ") + strlen("Nodes=");
    if (!facts->of[FACT_NODES])
        fact_clear(facts, FACT_NODE_LIST);
    facts_add_nodes(facts, list, CPU_COUNT(&cpus),
                    text_number(memory + strlen(" Mem=")) * (1 << 20),
                    gres ? gpus_count(gres + strlen(" GRES=")) : NAN);
    char *joined;
    const char *before = facts->of[FACT_NODE_LIST];
    if (asprintf(&joined, "%s%s%s", before ? before : "", before ? "," : "", list) >= 0) {
        fact_set(facts, FACT_NODE_LIST, joined);
        free(joined);
    }
}

static void words_take(struct slurm_view *view, char *line, int component)
{
    for (char *word; (word = strsep(&line, " "));) {
        const char *key = strsep(&word, "=");
        if (!word)
            continue;
        if (!strcmp(key, "NumCPUs"))
            fact_add(&view->facts, FACT_CPUS, text_number(word));
        else if (!strcmp(key, "NumTasks"))
            fact_add(&view->facts, FACT_TASKS, positive_read(word));
        else if (!strcmp(key, "TRES") || !strcmp(key, "AllocTRES")) {
            const char *gpus = strstr(word, "gres/gpu=");
            fact_add(&view->facts, FACT_GPUS, gpus ? text_number(gpus + strlen("gres/gpu=")) : NAN);
            view->allocated_cpus = strncmp(word, "cpu=", 4) ? NAN : positive_read(word + 4);
        } else if (component == 0)
            first_field_take(view, key, word);
    }
}

/* These hold the user's own text, which is neither stored nor searched for fields. */
static bool is_free_text(const char *line)
{
    static const char *const starts[] = {
        "Command=", "WorkDir=", "Std", "Comment=", "Extra=", "AdminComment=", "SubmitLine="};
    for (size_t i = 0; i < COUNT(starts); i++)
        if (strncmp(line, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

void slurm_parse(struct slurm_view *view, char *text)
{
    int component = -1;
    view->end_time = NAN;
    for (char *line; (line = strsep(&text, "\n"));) {
        char *name = strncmp(line, "JobId=", 6) ? NULL : strstr(line, " JobName=");
        if (name) {
            *name = '\0';
            if (++component == 0)
                fact_set(&view->facts, FACT_NAME, name + strlen(" JobName="));
        } else if (line[0] != ' ' || component < 0) {
            continue;
        }
        line += strspn(line, " ");
        if (strncmp(line, "Nodes=", 6) == 0)
            nodes_take(&view->facts, line);
        else if (!is_free_text(line))
            words_take(view, line, component);
    }
    if (component > 0)
        fact_set(&view->facts, FACT_HETEROGENEOUS, "1");
}

/* Slurm's other commands lie beside scontrol. */
static const char *command_find(char path[PATH_MAX], const char *name)
{
    int length = (int)(strlen(PROFIT_SCONTROL) - strlen(basename(PROFIT_SCONTROL)));
    snprintf(path, PATH_MAX, "%.*s%s", length, PROFIT_SCONTROL, name);
    return access(path, X_OK) == 0 ? path : name;
}

static int scontrol_show(struct slurm_view *view, const char *job, bool in_detail,
                         double patience_s, struct error *error)
{
    char path[PATH_MAX];
    const char *program = command_find(path, "scontrol");
    const char *argv[] = {program, "--local", "show", "job", job, in_detail ? "--details" : NULL,
                          NULL};
    char *text = capture_run(argv, patience_s, error);
    if (!text)
        return -1;
    facts_free(&view->facts);
    slurm_parse(view, text);
    free(text);
    return 0;
}

/* Only a site that accounts for GPUs has their number among the job's resources. A whole node comes
 * with all of its GPUs, whatever was asked for. */
static bool needs_details(const struct slurm_view *view)
{
    const struct facts *facts = &view->facts;
    bool is_open = view->has_gpus_otherwise ||
                   (view->gpus_per_node > 0 && fact_number(facts, FACT_EXCLUSIVE) == 1);
    return facts->of[FACT_HETEROGENEOUS] || (is_open && !facts->of[FACT_GPUS]);
}

struct job_name {
    char text[32];
};

static struct job_name job_name(const char *id)
{
    struct job_name name;
    snprintf(name.text, sizeof name.text, "%.*s", (int)strspn(id, "0123456789_"), id);
    return name;
}

void slurm_continue_steps(const char *id, double patience_s)
{
    char path[PATH_MAX];
    struct job_name job = job_name(id);
    struct error ignored;
    /* With --ctld, newer releases do not fetch the table of jobs first. */
    const char *argv[] = {command_find(path, "scancel"), "--ctld", "--signal=CONT", job.text, NULL};
    free(capture_run(argv, patience_s, &ignored));
}

bool slurm_is_cluster(const char *name, double patience_s)
{
    char path[PATH_MAX], found[128];
    struct error ignored;
    const char *argv[] = {command_find(path, "scontrol"), "show", "config", NULL};
    char *text = capture_run(argv, patience_s, &ignored);
    const char *line = text ? strstr(text, "\nClusterName ") : NULL;
    bool is_same = line && sscanf(line, " ClusterName = %127s", found) == 1 && !strcmp(found, name);
    free(text);
    return is_same;
}

int slurm_ask(struct slurm_view *view, const char *id, double own_id, bool lacks_nodes,
              double patience_s, struct error *error)
{
    struct job_name name = job_name(id);
    char *job = name.text;
    /* For 1234_7 the controller sends every task of the array, and scontrol picks one. The one task
     * whose own id is the array's cannot be asked for in any cheaper way. */
    if (strchr(job, '_') && own_id > 0 && own_id != text_number(job))
        snprintf(job, sizeof name.text, "%.0f", own_id);
    view->end_time = NAN;
    if (!job[0])
        return error_set(error, "'%s' is not a job of Slurm's", id);
    setenv("SLURM_TIME_FORMAT", "%s", 1);
    setenv("SLURM_BITSTR_LEN", "0", 1);
    unsetenv("SLURM_JSON");
    unsetenv("SLURM_YAML");
    double deadline_s = clock_steady_s() + patience_s;
    int status = scontrol_show(view, job, lacks_nodes, patience_s, error);
    view->forgotten = status != 0 && strstr(error->text, "Invalid job id");
    if (status != 0 || lacks_nodes || !needs_details(view))
        return status;
    status = scontrol_show(view, job, true, deadline_s - clock_steady_s(), error);
    if (status != 0)
        facts_free(&view->facts);
    return status;
}
