#include "launch/nfs.h"

#include <fcntl.h>

/* Only NFS allows O_DIRECT and yet refuses it beside O_APPEND. Unlike statfs(), which on Lustre
 * goes to every server, trying that sends nothing. */
bool nfs_bypass_cache(int fd)
{
    int flags = fcntl(fd, F_GETFL);
    if (fcntl(fd, F_SETFL, flags | O_DIRECT | O_APPEND) != 0)
        return fcntl(fd, F_SETFL, (flags | O_DIRECT) & ~O_APPEND) == 0;
    fcntl(fd, F_SETFL, flags);
    return false;
}
