#include "launch/host.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct host_name host_name(void)
{
    struct host_name name = {""};
    const char *node = getenv("SLURMD_NODENAME");
    if (node && node[0] && !strchr(node, '/'))
        snprintf(name.text, sizeof name.text, "%s", node);
    else if (gethostname(name.text, sizeof name.text - 1) == 0)
        name.text[strcspn(name.text, "./")] = '\0';
    return name;
}
