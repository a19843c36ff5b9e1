// The floor: epoll, one read and one write a press, one write a subscriber a round, and no disk.
// It trusts the load tool to send each request in one piece, and not to check the accept key.
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

enum { DOORS = 10000, SUBSCRIBERS_MAX = 10000, ROUND_MAX = 128, FRAME_BYTES_MAX = 64 };

static unsigned serials[DOORS];
static int subscribers[SUBSCRIBERS_MAX];
static size_t subscriber_count;
static char frames[ROUND_MAX * FRAME_BYTES_MAX];
static size_t frames_size;

// A write that fails shows in the load tool, as something missing.
static void write_all(int fd, const char *bytes, size_t size) {
    (void)send(fd, bytes, size, MSG_NOSIGNAL);
}

static void press(int fd, unsigned long door) {
    char *change = frames + frames_size + 2, answer[256];
    unsigned serial = ++serials[door];
    int size = snprintf(change, FRAME_BYTES_MAX - 2, "{\"door\":%lu,\"open\":%s,\"serial\":%u}",
                        door, serial % 2 ? "true" : "false", serial);
    change[-2] = '\x81';
    change[-1] = (char)size;
    frames_size += 2 + (size_t)size;
    size = snprintf(answer, sizeof answer,
                    "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\n"
                    "Content-Length: %d\r\n\r\n%s",
                    size, change);
    write_all(fd, answer, (size_t)size);
}

static void serve(int fd) {
    static const char upgraded[] = "HTTP/1.1 101 Switching Protocols\r\n\r\n";
    char request[1024];
    ssize_t size = recv(fd, request, sizeof request - 1, 0);
    if (size <= 0) {
        close(fd);
        return;
    }
    request[size] = '\0';
    const char *door = strstr(request, "/objects/d");
    if (door) {
        press(fd, strtoul(door + strlen("/objects/d"), NULL, 10) % DOORS);
    } else if (subscriber_count < SUBSCRIBERS_MAX) {
        subscribers[subscriber_count++] = fd;
        write_all(fd, upgraded, sizeof upgraded - 1);
    }
}

static int watch(int poller, int fd) {
    return epoll_ctl(poller, EPOLL_CTL_ADD, fd, &(struct epoll_event){EPOLLIN, {.fd = fd}});
}

int main(void) {
    struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM, 0), poller = epoll_create1(0), on = 1;
    if (listener < 0 || setsockopt(listener, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) ||
        bind(listener, (struct sockaddr *)&address, size) || listen(listener, SOMAXCONN) ||
        getsockname(listener, (struct sockaddr *)&address, &size) || watch(poller, listener)) {
        perror("cannot listen");
        return 1;
    }
    printf("%d\n", ntohs(address.sin_port));
    fflush(stdout);
    for (;;) {
        struct epoll_event events[ROUND_MAX];
        int count = epoll_wait(poller, events, ROUND_MAX, -1);
        for (int i = 0; i < count; i++) {
            if (events[i].data.fd != listener) {
                serve(events[i].data.fd);
            } else if (watch(poller, accept(listener, NULL, NULL))) {
                perror("cannot accept");
                return 1;
            }
        }
        for (size_t i = 0; frames_size && i < subscriber_count; i++) {
            write_all(subscribers[i], frames, frames_size);
        }
        frames_size = 0;
    }
}
