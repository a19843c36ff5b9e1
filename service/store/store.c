#include "store/backends.h"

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

// A URL is not repeated in the message, since it may hold a password.
static bool is_path(const char *address, char message[DT_STORE_MESSAGE_BYTES]) {
    return (address[0] && !strstr(address, "://")) ||
           dt_store_explain(message, "the store must be \"memory\" or the path of a file");
}

dt_store *dt_store_open(const char *address, char message[DT_STORE_MESSAGE_BYTES]) {
    if (strcmp(address, "memory") == 0) {
        return dt_memory_store_open(message);
    }
    return is_path(address, message) ? dt_sqlite_store_open(address, message) : NULL;
}

bool dt_store_backup(const char *address, const char *path, char message[DT_STORE_MESSAGE_BYTES]) {
    if (strcmp(address, "memory") == 0) {
        return dt_store_explain(message, "the memory store has nothing to back up");
    }
    return is_path(address, message) && dt_sqlite_backup(address, path, message);
}
