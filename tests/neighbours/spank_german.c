/* A SPANK plugin that gives its process a decimal comma. Its argument is the folder of de_DE. */
#include <locale.h>
#include <slurm/spank.h>
#include <stdio.h>
#include <stdlib.h>

SPANK_PLUGIN(german, 1)

int slurm_spank_init(spank_t spank, int argc, char **argv)
{
    (void)spank;
    if (argc != 1 || setenv("LOCPATH", argv[0], 1) != 0 || !setlocale(LC_ALL, "de_DE"))
        return ESPANK_ERROR;
    return unsetenv("LOCPATH");
}

/* Shows the task whether the locale is still in force. */
int slurm_spank_task_init(spank_t spank, int argc, char **argv)
{
    char half[8];
    (void)argc, (void)argv;
    snprintf(half, sizeof half, "%.1f", 0.5);
    return spank_setenv(spank, "HALF", half, 1);
}
