// The one way in: JSON from REST, a batch, a socket or a file becomes a checked bag.
#ifndef DT_API_DECODE_H
#define DT_API_DECODE_H

#include "api/findings.h"
#include "core/world.h"

// A request field from a path, a query or a header, already percent-decoded. Its value is read by
// the field's type; a list is comma-separated, and is split before its items are decoded.
typedef struct dt_parameter {
    dt_bytes name;
    dt_bytes value;
    dt_bytes raw_value; // From a query: the value before percent-decoding. Otherwise none.
} dt_parameter;

// Reused from call to call, so that decoding a plain request allocates nothing of its own.
typedef struct dt_decoder dt_decoder;

dt_decoder *dt_decoder_create(const dt_limits *limits);
void dt_decoder_destroy(dt_decoder *decoder);

// Each of these fills in `request->op`, `bag` and `fields`, which are good until the decoder's
// next call, or fails with `problem`. `world` gives the scale, and the presets for a spawn; it is
// NULL only for an operation that has no world. A field that is both a parameter and in the body
// must agree. A number outside its bounds is an error, except in a spawn's definition, which is
// checked and clamped as in a document and goes in the `definition` field, with its `id`.
bool dt_decode_request(dt_decoder *decoder, const dt_world *world, dt_op op, dt_bytes body,
                       const dt_parameter *parameters, size_t parameter_count, dt_request *request,
                       dt_problem *problem);
// An operation from a batch or a socket, named by its `op` member. Even when it fails,
// `request->fields.request_id` is set if the message has one that can be read, and `request->op`
// is DT_OPS_COUNT if no operation could be.
bool dt_decode_message(dt_decoder *decoder, const dt_world *world, dt_bytes message,
                       dt_request *request, dt_problem *problem);
// A batch's own fields. The text of each of its `ops` is added to the list `messages`.
bool dt_decode_batch(dt_decoder *decoder, dt_bytes body, const dt_parameter *parameters,
                     size_t parameter_count, dt_request *request, dt_buffer *messages,
                     dt_problem *problem);

// The findings of the last call if it decoded a spawn and had any, or else NULL.
const dt_findings *dt_decoder_findings(const dt_decoder *decoder);

// The name of a field or value in the last call that the last release lacks, or NULL.
const char *dt_decoder_new_feature(const dt_decoder *decoder);

// Whether the text is an id: 1 to 128 bytes of UTF-8 with no control characters.
bool dt_is_id(dt_bytes text);
// Appends the percent-decoded text. False at a malformed escape.
bool dt_percent_decode(dt_buffer *out, dt_bytes text, bool plus_is_space);

#endif
