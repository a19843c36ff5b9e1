// Lists of names with counts: a cost, an actor's counts, the items of a roll. Each item is a bag.
#ifndef DT_CORE_AMOUNTS_H
#define DT_CORE_AMOUNTS_H

#include "core/bag.h"

typedef struct dt_amount {
    dt_bytes name;
    int64_t count;
} dt_amount;

// Takes one off the front of `rest`. A count that is left out is 1.
bool dt_amounts_next(dt_bytes *rest, dt_amount *amount);

// 0 if the list does not have the name.
int64_t dt_amount_of(dt_bytes list, dt_bytes name);
// Takes that many off the name's count, where it stands. Changes nothing, and returns false, if
// that would leave fewer than `least`, which is above 0, or would change the size of the list.
bool dt_amounts_lower(char *list, size_t size, dt_amount by, int64_t least);
void dt_amounts_add(dt_buffer *list, dt_amount amount);
// Changes the name's count where it stands, or appends it. A count of 0 takes it out. Returns
// whether the list had the name.
bool dt_amounts_set(dt_buffer *list, dt_amount amount);

#endif
