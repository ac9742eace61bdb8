/* profit-rescue: writes what a killed sampler left in memory, as the user. launch/step.c starts it.
 */
#include "launch/clock.h"
#include "launch/spawn.h"
#include "sampler/tail.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("profit-rescue is started by profit's Slurm plugin\n", stderr);
        return 2;
    }
    struct error unheard;
    int status = (int)strtol(argv[1], NULL, 10);
    return tail_rescue(SPAWN_CHANNEL_FD, clock_steady_s(), status, &unheard) == 0 ? EXIT_SUCCESS
                                                                                  : EXIT_FAILURE;
}
