/* `profit calibrate`: this node's roofline, measured by kernels/peak in a process of its own. */
#include "cli/capture.h"
#include "cli/cli.h"
#include "common/units.h"
#include "launch/paths.h"
#include "sampler/cores.h"

#include <getopt.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char HELP[] =
    "Usage: profit calibrate [--name NAME] [--seconds S]\n"
    "Measures the peak flop rate of the cores that it may use, and their bandwidth\n"
    "to each cache and to memory. Prints a stanza for profit.conf, with which reports\n"
    "place jobs on a roofline. Run it once for each type of node, on an idle one.\n\n"
    "  --name NAME    the stanza's name, such as the partition's (default: node)\n"
    "  --seconds S    about how long to measure (default: 10)\n\n"
    "Example:\n"
    "  srun -N1 --exclusive --mem=0 --cpu-bind=none profit calibrate --name standard\n";

enum {
    /* The fastest round counts: whatever else runs can only slow a round down. Rounds are spread
     * over the whole time, so that one disturbance does not spoil all of a figure's. */
    ROUNDS = 5,
    CEILINGS_MAX = CACHE_LEVELS + 2,
    NAME_BYTES_MAX = 32
};

static const double IDLE_SHARE = 0.9;

struct ceiling {
    const char *key;
    double thread_bytes; /* of data; 0 for the flop rate */
    double rate;
    double cpu_share; /* of its core, for the thread that got least in the best round */
};

/* A cache's data overflows the level below, and fills half of its own. */
static int ceilings_plan(const struct cores *cores, struct ceiling ceilings[CEILINGS_MAX])
{
    static const char *const keys[] = {"l1_bytes_per_s", "l2_bytes_per_s", "l3_bytes_per_s"};
    int count = 0;
    double below_bytes = 0;
    ceilings[count++] = (struct ceiling){.key = "flops"};
    for (int level = 0; level < CACHE_LEVELS; level++) {
        double bytes = cores->cache_bytes[level];
        if (bytes > 0)
            ceilings[count++] = (struct ceiling){keys[level], below_bytes + bytes / 2, 0, 0};
        below_bytes += bytes;
    }
    ceilings[count++] =
        (struct ceiling){"memory_bytes_per_s", fmax(8 * below_bytes, 1e9 / cores->usable), 0, 0};
    return count;
}

static int cores_read(struct cores *cores, struct error *error)
{
    struct path program = path_installed(PROFIT_LIBEXECDIR, "profit-cores");
    char *output = capture_run((const char *[]){program.text, NULL}, 60, error);
    if (!output)
        return -1;
    *cores = (struct cores){0};
    char *at = strstr(output, CORES_LABEL);
    if (at) {
        cores->usable = (int)strtol(at + strlen(CORES_LABEL), &at, 10);
        cores->on_node = (int)strtol(at, &at, 10);
        for (int level = 0; level < CACHE_LEVELS; level++)
            cores->cache_bytes[level] = strtod(at, &at);
        at += *at == ' ';
        snprintf(cores->cpu_model, sizeof cores->cpu_model, "%.*s", (int)strcspn(at, "\n"), at);
    }
    free(output);
    return cores->usable > 0 ? 0 : error_set(error, "%s found no cores", program.text);
}

static double number_after(const char *text, const char *label)
{
    const char *found = strstr(text, label);
    return found ? strtod(found + strlen(label), NULL) : 0;
}

/* Raises the ceiling to the giga-units that profit-peak prints after `label`, if that is more. */
static int peak_run(struct ceiling *ceiling, const char *variant, const char *label, double seconds,
                    struct error *error)
{
    char size[32], duration[32];
    snprintf(size, sizeof size, "--size=%.0f", fmax(64, ceiling->thread_bytes / sizeof(double)));
    snprintf(duration, sizeof duration, "--seconds=%g", seconds);
    struct path program = path_installed(PROFIT_LIBEXECDIR, "profit-peak");
    char *output = capture_run((const char *[]){program.text, size, duration, variant, NULL},
                               seconds + 300, error);
    if (!output)
        return -1;
    double rate = 1e9 * number_after(output, label);
    if (rate > ceiling->rate) {
        ceiling->rate = rate;
        ceiling->cpu_share = number_after(output, "cpu_share=");
    }
    free(output);
    return rate > 0 ? 0 : error_set(error, "%s printed no rate", program.text);
}

/* A bandwidth is the higher of reading alone and of reading and writing back. */
static int ceiling_measure(struct ceiling *ceiling, double seconds, struct error *error)
{
    if (ceiling->thread_bytes == 0)
        return peak_run(ceiling, "flops", " GFlop/s=", seconds, error);
    if (peak_run(ceiling, "load", " GB/s=", seconds / 2, error) != 0)
        return -1;
    return peak_run(ceiling, "update", " GB/s=", seconds / 2, error);
}

/* One thread on each core, whatever the user's own OpenMP settings are. */
static void threads_set(int count)
{
    char text[16];
    snprintf(text, sizeof text, "%d", count);
    setenv("OMP_NUM_THREADS", text, 1);
    setenv("OMP_THREAD_LIMIT", text, 1);
    setenv("OMP_DYNAMIC", "false", 1);
    setenv("OMP_WAIT_POLICY", "active", 1);
    setenv("OMP_PLACES", "cores", 1);
    setenv("OMP_PROC_BIND", "spread", 1);
}

/* Each line starts with `lead`. */
static void stanza_print(const char *lead, const char *name, const struct cores *cores,
                         const struct ceiling *ceilings, int count)
{
    printf("%s[roofline %s]\n", lead, name);
    printf("%scpu_model = %s\n", lead, cores->cpu_model);
    printf("%scores = %d\n", lead, cores->usable);
    for (const struct ceiling *ceiling = ceilings; ceiling < ceilings + count; ceiling++) {
        printf("%s%s = %.4g", lead, ceiling->key, ceiling->rate);
        if (ceiling->thread_bytes > 0)
            printf(" ; with %.0f bytes a core", ceiling->thread_bytes);
        putchar('\n');
    }
}

static int calibrate(const char *name, double seconds, struct error *error)
{
    struct cores cores;
    struct ceiling ceilings[CEILINGS_MAX];
    if (cores_read(&cores, error) != 0)
        return -1;
    if (cores.usable < cores.on_node)
        fprintf(stderr,
                "profit: measuring only %d of this node's %d cores; calibrate on a whole node\n",
                cores.usable, cores.on_node);
    threads_set(cores.usable);
    int count = ceilings_plan(&cores, ceilings);
    for (int run = 0; run < ROUNDS * count; run++)
        if (ceiling_measure(&ceilings[run % count], seconds / (ROUNDS * count), error) != 0)
            return -1;
    bool disturbed = false;
    for (int i = 0; i < count; i++)
        disturbed |= ceilings[i].cpu_share < IDLE_SHARE;
    /* Commented out, figures that are too low do no harm when appended to profit.conf. */
    stanza_print(disturbed ? "#" : "", name, &cores, ceilings, count);
    return disturbed ? error_set(error, "other programs were using these cores, so the figures are "
                                        "too low; calibrate on an idle node")
                     : 0;
}

static int options_check(const char *name, const char *duration, double *seconds,
                         struct error *error)
{
    size_t length =
        strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_");
    if (length == 0 || length > NAME_BYTES_MAX || name[length])
        return error_set(error, "--name needs up to %d letters, digits, '-' or '_', not '%s'",
                         NAME_BYTES_MAX, name);
    if (units_parse_number(duration, seconds, error) != 0 || *seconds < 0.1 || *seconds > 3600)
        return error_set(error, "--seconds needs a number from 0.1 to 3600, not '%s'", duration);
    return 0;
}

int calibrate_command(int argc, char **argv, struct error *error)
{
    static const struct option options[] = {{"name", required_argument, NULL, 'n'},
                                            {"seconds", required_argument, NULL, 's'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    const char *name = "node", *duration = "10";
    for (int option; (option = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
        if (option == 'n')
            name = optarg;
        else if (option == 's')
            duration = optarg;
        else if (option == 'h')
            return fputs(HELP, stdout) < 0;
        else
            return cli_bad_option(option, argv, error);
    }
    double seconds = 0;
    if (optind < argc) {
        error_set(error, "unexpected '%s'; see `profit calibrate --help`", argv[optind]);
        return EXIT_USAGE;
    }
    if (options_check(name, duration, &seconds, error) != 0)
        return EXIT_USAGE;
    return calibrate(name, seconds, error) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
