#include "sampler/readers/messages.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

int packet_receive(int socket, struct packet *message, size_t least, int flags)
{
    ssize_t size = TEMP_FAILURE_RETRY(recv(socket, NULL, 0, flags | MSG_PEEK | MSG_TRUNC));
    /* A peer that died with a request unread is reported once, ahead of what it had sent. */
    if (size < 0 && errno == ECONNRESET)
        size = recv(socket, NULL, 0, MSG_DONTWAIT | MSG_PEEK | MSG_TRUNC);
    if (size < 0 && errno == EAGAIN)
        return 0;
    unsigned char *data = size >= (ssize_t)least ? realloc(message->data, (size_t)size) : NULL;
    if (!data)
        return -1;
    *message = (struct packet){data, (size_t)size};
    return recv(socket, data, message->size, MSG_DONTWAIT) == size ? 1 : -1;
}

int packet_send(int socket, const void *head, size_t head_size, const void *body, size_t body_size,
                int flags)
{
    struct iovec parts[] = {{(void *)head, head_size}, {(void *)body, body_size}};
    struct msghdr message = {.msg_iov = parts, .msg_iovlen = 2};
    return TEMP_FAILURE_RETRY(sendmsg(socket, &message, flags | MSG_NOSIGNAL)) < 0 ? -1 : 0;
}
