// Request fields from a path, a query or a header.
#ifndef DT_CODEC_PARAMETERS_H
#define DT_CODEC_PARAMETERS_H

#include "api/decode.h"
#include "codec/read.h"

// The operation's list of ids that has this name, or NULL.
const dt_field *dt_list_named(dt_op op, dt_bytes name);

// Lays the parameters over `bag`, which holds the body's fields. Where a field is given twice, the
// two must agree. The caller checks `bag->failed`.
void dt_add_parameters(dt_reading *reading, const dt_shape *shape, const dt_parameter *parameters,
                       size_t count, dt_buffer *bag, dt_buffer scratch[2]);

#endif
