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
