/* profit-knock: answers once the file system of a spool does, as the user. spank/stall.c starts it.
 */
#include "launch/spawn.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("profit-knock is started by profit's Slurm plugin\n", stderr);
        return 2;
    }
    /* No cache can stand in for the server here, and no file is open that a kill would have to
     * close. A refusal is an answer too. */
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/knock", argv[1]);
    mknod(path, S_IFREG | 0600, 0);
    unlink(path);
    return write(SPAWN_LIFELINE_FD, "", 1) == 1 ? EXIT_SUCCESS : EXIT_FAILURE;
}
