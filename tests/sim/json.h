// Reading what the service sends, in place. A value is a span, and NULL is one that is absent.
#ifndef SIM_JSON_H
#define SIM_JSON_H

#include "basics.h"
#include "codec/scan.h"
#include "core/views.h"

typedef const dt_span *json;

// The text must be well formed. Its values are good until the next is read.
json read_json(dt_bytes text);
void free_json(void);

json find_member(json object, dt_bytes key);
#define MEMBER(object, key) find_member(object, DT_LITERAL(key))

#define EACH_ELEMENT(item, array) \
    for (json item = (array) ? (array) + 1 : NULL; (item) && (item) < (array) + (array)->count; \
         (item) += (item)->count)

// Without its quotes, and with any escapes left in. None if it is absent.
dt_bytes text_of(json value);
bool is_true(json value);
// 0 if it is absent.
int word_of(json value, const dt_names *names);
// These must be there.
int64_t integer_of(json value);
double real_of(json value);
dt_stamp stamp_of(json value, char mark);
dt_state state_of(json object);

#endif
