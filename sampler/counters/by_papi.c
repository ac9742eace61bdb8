#include "sampler/counters/backend.h"

#include <papi.h>
#include <string.h>

static bool event_find(const char *name, int *code)
{
    return PAPI_event_name_to_code(name, code) == PAPI_OK;
}

static void set_close(struct counter_set *set)
{
    PAPI_stop(*set->handles, NULL);
    PAPI_cleanup_eventset(*set->handles);
    PAPI_destroy_eventset(set->handles);
}

/* A set that is not multiplexed takes its counters from the job's own events, or silently stops. */
static bool set_create(struct counter_set *set, const int *codes, int count, bool multiplexed)
{
    *set = (struct counter_set){count, {PAPI_NULL}};
    if (PAPI_create_eventset(set->handles) != PAPI_OK)
        return false;
    int handle = *set->handles;
    int result = PAPI_assign_eventset_component(handle, PAPI_get_component_index("perf_event"));
    if (result == PAPI_OK && multiplexed)
        result = PAPI_set_multiplex(handle);
    for (int i = 0; result == PAPI_OK && i < count; i++)
        result = PAPI_add_event(handle, codes[i]);
    if (result != PAPI_OK)
        set_close(set);
    return result == PAPI_OK;
}

static bool events_fit(const int *codes, int count)
{
    struct counter_set set;
    /* A preset that needs more counters than there are can still be multiplexed. */
    if (!set_create(&set, codes, count, count == 1))
        return false;
    set_close(&set);
    return true;
}

static bool set_open(struct counter_set *set, const int *codes, int count, pid_t tid)
{
    /* Each added event reopens all before it, so that is done before the job's thread is touched.
     */
    if (!set_create(set, codes, count, true))
        return false;
    if (PAPI_attach(*set->handles, (unsigned long)tid) == PAPI_OK &&
        PAPI_start(*set->handles) == PAPI_OK)
        return true;
    set_close(set);
    return false;
}

static bool set_read(const struct counter_set *set, double *counts)
{
    long long values[EVENTS_MOST];
    if (PAPI_read(*set->handles, values) != PAPI_OK)
        return false;
    for (int i = 0; i < set->count; i++)
        counts[i] = (double)values[i];
    return true;
}

const struct backend *papi_backend(void)
{
    static const struct backend backend = {event_find, events_fit,
                                           set_open,   set_read,
                                           set_close,  "; papi_avail lists those that it has"};
    /* Other components would start GPU drivers, and none of them can follow a thread. */
    for (int i = 0; i < PAPI_num_components(); i++) {
        const PAPI_component_info_t *component = PAPI_get_component_info(i);
        if (component && strcmp(component->name, "perf_event") != 0)
            PAPI_disable_component(i);
    }
    if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT || PAPI_multiplex_init() != PAPI_OK)
        return NULL;
    const PAPI_component_info_t *perf =
        PAPI_get_component_info(PAPI_get_component_index("perf_event"));
    if (!perf || perf->disabled)
        return NULL;
    /* PAPI would lock a page for each event, out of the user's allowance, for a way of reading that
     * serves only a thread's own counters. It has no option against that. */
    ((PAPI_component_info_t *)perf)->fast_counter_read = 0;
    return &backend;
}
