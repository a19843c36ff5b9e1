#include "cli/files.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { PIECE_BYTES = 64 * 1024 };

static int read_all(int fd, size_t bytes_max, dt_buffer *out) {
    while (out->size <= bytes_max) {
        char *space = dt_buffer_reserve(out, PIECE_BYTES);
        if (!space) {
            return ENOMEM;
        }
        ssize_t size = read(fd, space, PIECE_BYTES);
        if (size == 0) {
            return 0;
        }
        if (size < 0 && errno != EINTR) {
            return errno;
        }
        out->size += size > 0 ? (size_t)size : 0;
    }
    return EFBIG;
}

int dt_read_file(const char *path, size_t bytes_max, dt_buffer *out) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        return errno;
    }
    int error = read_all(fd, bytes_max, out);
    close(fd);
    return error;
}
