#include "store/backends.h"

#include "api/crypto.h"
#include "core/bag.h"

#include <endian.h>
#include <stdarg.h>
#include <stdio.h>

dt_store_status dt_store_fail(dt_store *store, dt_store_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(store->message, sizeof store->message, format, arguments);
    va_end(arguments);
    return status;
}

bool dt_store_explain(char message[DT_STORE_MESSAGE_BYTES], const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, DT_STORE_MESSAGE_BYTES, format, arguments);
    va_end(arguments);
    return false;
}

bool dt_store_checksum(const int64_t *integers, size_t count, dt_bytes bytes, int64_t *checksum) {
    uint64_t head[8];
    size_t used = 0;
    for (; used < count && used < DT_COUNT(head); used++) {
        head[used] = htobe64((uint64_t)integers[used]);
    }
    uint64_t digest[DT_DIGEST_BYTES / sizeof(uint64_t)] = {0};
    dt_bytes parts[] = {{(const char *)head, used * sizeof *head}, bytes};
    bool ok = dt_digest(parts, DT_COUNT(parts), (unsigned char *)digest);
    *checksum = (int64_t)be64toh(digest[0]);
    return ok;
}

bool dt_store_collect_id(void *context, dt_bytes world_id) {
    dt_items_add(context, world_id);
    return true;
}

bool dt_is_path(const char *address) {
    const char *first_mark = strpbrk(address, ":/");
    bool has_login = first_mark && *first_mark == ':' && strchr(first_mark, '@');
    return address[0] && !strstr(address, "://") && !has_login && !dt_is_postgres_address(address);
}

// The address is not repeated in the message, since it may hold a password.
static bool is_path(const char *address, char message[DT_STORE_MESSAGE_BYTES]) {
    return dt_is_path(address) ||
           dt_store_explain(
               message, "the store must be \"memory\", the path of a file or a postgres:// URL");
}

dt_store *dt_store_open(const char *address, char message[DT_STORE_MESSAGE_BYTES]) {
    if (strcmp(address, "memory") == 0) {
        return dt_memory_store_open(message);
    }
    if (dt_is_postgres_address(address)) {
        return dt_postgres_store_open(address, message);
    }
    return is_path(address, message) ? dt_sqlite_store_open(address, message) : NULL;
}

bool dt_store_backup(const char *address, const char *path, char message[DT_STORE_MESSAGE_BYTES]) {
    if (strcmp(address, "memory") == 0) {
        return dt_store_explain(message, "the memory store has nothing to back up");
    }
    if (dt_is_postgres_address(address)) {
        return dt_store_explain(message, "back up a PostgreSQL store with pg_dump");
    }
    return is_path(address, message) && dt_sqlite_backup(address, path, message);
}
