// libwebsockets on our loop with no listener, fed with connections that HTTP has already read.
#ifndef DT_API_HANDOVER_H
#define DT_API_HANDOVER_H

#include "core/bytes.h"

#include <libwebsockets.h>
#include <uv.h>

// `read_bytes` is how much is read at once, or 0 for the default. NULL, with the cause logged, if
// it could not start; the caller destroys `*context` even then.
struct lws_vhost *dt_handover_start(uv_loop_t *loop, const struct lws_protocols *protocols,
                                    unsigned read_bytes, void *user, struct lws_context **context);

// Takes the descriptor and answers the handshake; `protocol` may be NULL. The protocol's callback
// is to set `*established` meanwhile, or the connection is closed.
void dt_handover_adopt(struct lws_vhost *vhost, int fd, dt_bytes key, const char *protocol,
                       struct lws *const *established);

#endif
