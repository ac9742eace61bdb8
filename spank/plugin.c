/* SPANK's entry points. Each returns success whatever happens, since a failure here would fail the
 * job or drain the node. */
#pragma GCC visibility push(default)
#include <slurm/spank.h>
#pragma GCC visibility pop

#include "spank/c_locale.h"
#include "spank/node.h"
#include "spank/settings.h"
#include "spank/submit.h"

#pragma GCC visibility push(default)

SPANK_PLUGIN(profit, 1)

int slurm_spank_init(spank_t spank, int argc, char **argv)
{
    IN_C_LOCALE;
    spank_context_t context = spank_context();
    if (context == S_CTX_LOCAL || context == S_CTX_ALLOCATOR || context == S_CTX_REMOTE)
        settings_init(spank, argc, argv);
    return ESPANK_SUCCESS;
}

int slurm_spank_init_post_opt(spank_t spank, int argc, char **argv)
{
    IN_C_LOCALE;
    (void)argc, (void)argv;
    if (spank_context() == S_CTX_REMOTE) {
        node_prepare(spank);
    } else if (spank_context() == S_CTX_LOCAL || spank_context() == S_CTX_ALLOCATOR) {
        settings_pass_on();
        submit_prepare();
    }
    return ESPANK_SUCCESS;
}

int slurm_spank_local_user_init(spank_t spank, int argc, char **argv)
{
    IN_C_LOCALE;
    (void)argc, (void)argv;
    submit_launch(spank);
    return ESPANK_SUCCESS;
}

int slurm_spank_task_init(spank_t spank, int argc, char **argv)
{
    IN_C_LOCALE;
    (void)argc, (void)argv;
    node_start_task(spank);
    return ESPANK_SUCCESS;
}

int slurm_spank_task_exit(spank_t spank, int argc, char **argv)
{
    IN_C_LOCALE;
    (void)argc, (void)argv;
    node_end_task(spank);
    return ESPANK_SUCCESS;
}

int slurm_spank_exit(spank_t spank, int argc, char **argv)
{
    IN_C_LOCALE;
    (void)argc, (void)argv;
    if (spank_context() == S_CTX_REMOTE)
        node_finish(spank);
    else
        submit_finish();
    return ESPANK_SUCCESS;
}

#pragma GCC visibility pop
