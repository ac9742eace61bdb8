#include "launch/message.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

union control {
    struct cmsghdr header;
    char space[CMSG_SPACE(MESSAGE_FDS_MOST * sizeof(int))];
};

int message_send(int socket, const struct message *message, const int *fds, int count)
{
    union control control = {0};
    struct iovec body = {(void *)message, sizeof *message};
    struct msghdr packet = {.msg_iov = &body, .msg_iovlen = 1};
    if (count > 0) {
        size_t size = (size_t)count * sizeof *fds;
        control.header = (struct cmsghdr){
            .cmsg_len = CMSG_LEN(size), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
        memcpy(control.space + CMSG_LEN(0), fds, size);
        packet.msg_control = &control;
        packet.msg_controllen = CMSG_SPACE(size);
    }
    return sendmsg(socket, &packet, MSG_DONTWAIT | MSG_NOSIGNAL) < 0 ? -1 : 0;
}

int message_receive(int socket, struct message *message, int fds[MESSAGE_FDS_MOST])
{
    union control control;
    struct iovec body = {message, sizeof *message};
    struct msghdr packet = {.msg_iov = &body,
                            .msg_iovlen = 1,
                            .msg_control = &control,
                            .msg_controllen = sizeof control};
    ssize_t length = recvmsg(socket, &packet, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
    if (length != sizeof *message) {
        if (length >= 0 || errno != EAGAIN)
            errno = EPIPE;
        return -1;
    }
    if (!CMSG_FIRSTHDR(&packet))
        return 0;
    size_t size = control.header.cmsg_len - CMSG_LEN(0);
    memcpy(fds, control.space + CMSG_LEN(0), size);
    return (int)(size / sizeof *fds);
}
