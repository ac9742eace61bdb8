/* usage: appender FILE LINE COUNT
 * Appends that line so many times, as the sampler appends its records. */
#include "launch/append.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    char *line;
    int length = argc == 4 ? asprintf(&line, "%s\n", argv[2]) : -1;
    if (length < 0)
        errx(2, "usage: appender FILE LINE COUNT");
    for (long left = strtol(argv[3], NULL, 10); left > 0; left--)
        if (append_whole(argv[1], line, (size_t)length) != 0)
            err(1, "%s", argv[1]);
    free(line);
    return 0;
}
