// The files that a command line names.
#ifndef DT_SERVICE_FILES_H
#define DT_SERVICE_FILES_H

#include "core/bytes.h"

// Reads all of a file or a pipe into an empty buffer. Returns 0 or an errno, which is EFBIG if
// there is more than `bytes_max`.
int dt_read_file(const char *path, size_t bytes_max, dt_buffer *out);

#endif
