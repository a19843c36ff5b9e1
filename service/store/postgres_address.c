// Knowing libpq's connection strings when they are given, and finding fault without quoting them.
#include "store/postgres.h"

#include <ctype.h>
#include <strings.h>

static const char separators[] = " \t\r\n;'\"";

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static bool is_url(const char *address) {
    return starts_with(address, "postgres://") || starts_with(address, "postgresql://");
}

static bool sets_keyword(const char *text, const PQconninfoOption *options) {
    for (; options->keyword; options++) {
        size_t size = strlen(options->keyword);
        if (strncasecmp(text, options->keyword, size) == 0 &&
            text[size + strspn(text + size, " \t")] == '=') {
            return true;
        }
    }
    return false;
}

// One known keyword is enough, so that a string with a mistake in it never becomes a file's name.
bool dt_is_postgres_address(const char *address) {
    if (is_url(address) || address[0] == '/' || address[0] == '.' || !strchr(address, '=')) {
        return is_url(address);
    }
    PQconninfoOption *options = PQconninfoParse("", NULL);
    bool is_found = !options;
    for (const char *at = address; *at && !is_found; at += strcspn(at, separators)) {
        at += strspn(at, separators);
        is_found = sets_keyword(at, options);
    }
    PQconninfoFree(options);
    return is_found;
}

// After a bare @ or / in a password, libpq takes part of it for one of these.
static bool is_misread(const PQconninfoOption *option) {
    const char *name = option->keyword;
    return option->val && strchr(option->val, '@') &&
           (strcmp(name, "host") == 0 || strcmp(name, "port") == 0 || strcmp(name, "dbname") == 0);
}

// Of libpq's complaints only these two are passed on, since the others may quote the password. So
// may these, if what they name is not a plain word, or comes before the @ that ends a password.
static dt_bytes find_unknown_name(const char *address, const char *complaint) {
    if (!complaint || !(starts_with(complaint, "invalid URI query parameter: \"") ||
                        starts_with(complaint, "invalid connection option \""))) {
        return (dt_bytes){0};
    }
    dt_bytes name = {strchr(complaint, '"') + 1};
    while (isalnum((unsigned char)name.data[name.size]) || name.data[name.size] == '_' ||
           name.data[name.size] == '-') {
        name.size++;
    }
    const char *query = is_url(address) ? strchr(address, '?') : NULL;
    bool is_in_login =
        query && strchr(query, '@') && !memchr(address, '@', (size_t)(query - address));
    return name.data[name.size] == '"' && !is_in_login ? name : (dt_bytes){0};
}

bool dt_postgres_check_address(const char *address, char message[DT_STORE_MESSAGE_BYTES]) {
    char *complaint = NULL;
    PQconninfoOption *options = PQconninfoParse(address, &complaint);
    bool ok = options != NULL;
    for (const PQconninfoOption *option = options; ok && option->keyword; option++) {
        ok = !(is_url(address) && is_misread(option));
    }
    dt_bytes unknown = find_unknown_name(address, complaint);
    if (unknown.size) {
        dt_store_explain(message,
                         "PostgreSQL has no connection parameter '%.*s'; mend or remove it",
                         DT_PRINT(unknown));
    } else if (!ok) {
        dt_store_explain(message, "%s",
                         is_url(address)
                             ? "the PostgreSQL URL is malformed; percent-encode special characters "
                               "in its password"
                             : "the PostgreSQL connection string is malformed; write keyword=value "
                               "with spaces between, and quote a value that has a space");
    }
    PQconninfoFree(options);
    PQfreemem(complaint);
    return ok;
}
