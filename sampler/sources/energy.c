/* The node's energy: RAPL's counters for each socket and its memory, and Cray's for the whole. */
#include "sampler/sources/sysfs.h"
#include "sampler/sources/table.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define POWERCAP "sys/class/powercap"
#define CRAY "sys/cray/pm_counters/energy"

/* `zone` is "intel-rapl:0" for a socket and "intel-rapl:0:1" for a part of it, also on AMD.
 * Returns 0 or an errno. */
static int zone_read(const char *zone, const struct source_input *input, struct reading *reading)
{
    struct line own = sysfs_line(input, POWERCAP "/%s/name", zone);
    bool is_package = strncmp(own.text, "package", 7) == 0;
    /* The cores lie inside the package, and psys around it. Memory is apart. */
    bool counts = is_package || strcmp(own.text, "dram") == 0;
    if (!counts && !input->probing)
        return ENOENT;
    double energy_j = sysfs_number(input, POWERCAP "/%s/energy_uj", zone) / 1e6;
    if (isnan(energy_j))
        return errno;

    char name[2 * sizeof own.text];
    const char *last_colon = strrchr(zone, ':');
    if (last_colon == strchr(zone, ':'))
        snprintf(name, sizeof name, "%s", own.text);
    else
        snprintf(name, sizeof name, "%s/%s",
                 sysfs_line(input, POWERCAP "/%.*s/name", (int)(last_colon - zone), zone).text,
                 own.text);
    double range_j = sysfs_number(input, POWERCAP "/%s/max_energy_range_uj", zone) / 1e6;
    if (counts) {
        reading_device(reading, &(struct device){SERIES_ENERGY, name,
                                                 .type = is_package ? "package" : "dram"});
        reading_counter_with(reading, METRIC_ENERGY, name, energy_j, range_j, NAN);
    } else {
        reading_detail(reading, name, "energy_j", energy_j);
    }
    reading_detail(reading, name, "range_j", range_j);
    return 0;
}

/* Of two outcomes, success or else the more telling failure. */
static int outcome_best(int a, int b)
{
    return a == 0 || b == ENOENT ? a : b;
}

static bool energy_read(void *state, const struct source_input *input, struct reading *reading)
{
    bool *ever_read = state;
    double node_j = sysfs_number(input, CRAY);
    int cray = isnan(node_j) ? errno : 0, rapl = ENOENT;
    if (cray == 0) {
        reading_device(reading, &(struct device){SERIES_ENERGY, "node", .type = "node"});
        reading_counter(reading, METRIC_ENERGY, "node", node_j);
    }
    struct names zones;
    sysfs_list(input, &zones, "intel-rapl:*", POWERCAP);
    for (size_t i = 0; i < zones.count && rapl != EACCES; i++)
        rapl = outcome_best(rapl, zone_read(names_at(&zones, i), input, reading));
    names_free(&zones);

    errno = outcome_best(cray, rapl);
    *ever_read |= errno == 0;
    if (errno == ENOENT)
        reading_note(reading, "absent", "this node has neither RAPL nor Cray energy counters");
    else if (errno != 0)
        reading_note_errno(reading, errno == cray ? CRAY : POWERCAP "/intel-rapl:*/energy_uj");
    return *ever_read;
}

const struct source energy_source = {.state_size = sizeof(bool), .read = energy_read};
