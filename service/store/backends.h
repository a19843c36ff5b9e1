// The back ends behind dt_store_open, and what they share.
#ifndef DT_STORE_BACKENDS_H
#define DT_STORE_BACKENDS_H

#include "store/store.h"
#include "system/clock.h"

dt_store *dt_memory_store_open(char message[DT_STORE_MESSAGE_BYTES]);
dt_store *dt_sqlite_store_open(const char *path, char message[DT_STORE_MESSAGE_BYTES]);
// For reading only. `format` is the file's version.
dt_store *dt_sqlite_store_read(const char *path, int64_t *format,
                               char message[DT_STORE_MESSAGE_BYTES]);
dt_store *dt_postgres_store_open(const char *address, char message[DT_STORE_MESSAGE_BYTES]);
// False for whatever looks like the address of a server.
bool dt_is_path(const char *address);
bool dt_sqlite_backup(const char *source, const char *target, char message[DT_STORE_MESSAGE_BYTES]);

// The first eight bytes of the SHA-256 of up to eight integers and then the bytes, all big-endian.
bool dt_store_checksum(const int64_t *integers, size_t count, dt_bytes bytes, int64_t *checksum);

// Sets the store's message and returns `status`.
__attribute__((format(printf, 3, 4))) dt_store_status
dt_store_fail(dt_store *store, dt_store_status status, const char *format, ...);
// Sets `message` and returns false.
__attribute__((format(printf, 2, 3))) bool dt_store_explain(char message[DT_STORE_MESSAGE_BYTES],
                                                            const char *format, ...);

#endif
