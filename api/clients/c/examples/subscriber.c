// Follows a world over the binary stream and prints each change, resuming after a disconnect,
// until the world is deleted. Given an object, it also presses that once, as "ada".
// libwebsockets stands in for an engine's socket. DETENT_TOKEN holds the key or a token, if any.
//
//     detent_subscriber 127.0.0.1 7770 demo door
#include <detent/mirror.h>

#include <cJSON.h>
#include <inttypes.h>
#include <libwebsockets.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PROTOCOL "detent.v1.bin"

enum { MESSAGE_BYTES_MAX = 16 * 1024, ESCAPED_BYTES = 2048, TIME_SYNC_SECONDS = 10 };
enum { RETRY_FOR_MS = 30000 };
enum { CLOSE_TOKEN_EXPIRED = 4001, CLOSE_WORLD_DELETED = 4004 };

typedef struct subscriber {
    lws_sorted_usec_list_t retry;
    struct lws_context *context;
    const char *host;
    const char *world;
    int port;
    uint16_t failures;
    dt_mirror *mirror;
    char press[ESCAPED_BYTES]; // Empty once it has its reply.
    double pressed_ms;
    bool owes_press; // This socket has not carried it yet.
    size_t size;
    char message[MESSAGE_BYTES_MAX];
} subscriber;

static const uint32_t retry_waits_ms[] = {100, 200, 400, 800, 1600, 3200};
static const lws_retry_bo_t retry_policy = {
    .retry_ms_table = retry_waits_ms,
    .retry_ms_table_count = LWS_ARRAY_SIZE(retry_waits_ms),
    .conceal_count = LWS_RETRY_CONCEAL_ALWAYS,
    .secs_since_valid_ping = 30,
    .secs_since_valid_hangup = 60,
    .jitter_percent = 50,
};

static volatile sig_atomic_t is_stopping;

static double local_ms(void) {
    return (double)lws_now_usecs() / 1000;
}

static void print_value(void *context, dt_mirror_object *object, int32_t previous, bool first) {
    (void)context;
    int32_t value = object->state.value;
    if (first) {
        printf("%s is %" PRId32, object->id, value);
    } else {
        printf("%s goes from %" PRId32 " to %" PRId32, object->id, previous, value);
    }
    if (object->kind == DT_MIRROR_DOOR) {
        printf(" (%s)", dt_mirror_door_is_open(value) ? "open" : "closed");
    } else if (object->kind == DT_MIRROR_PICKUP) {
        printf(" (takes: %" PRId32 ")", dt_mirror_pickup_count(value));
    }
    printf("\n");
}

static void print_phase(void *context, dt_mirror_object *object, dt_mirror_phase previous,
                        bool first) {
    const subscriber *self = context;
    if (!first || previous != DT_MIRROR_IDLE) {
        printf("%s is %s, %.0f ms left\n", object->id, dt_mirror_phase_name(object->state.phase),
               dt_mirror_countdown(self->mirror, &object->state, local_ms()));
    }
}

static void print_removed(void *context, dt_mirror_object *object) {
    (void)context;
    printf("%s is gone\n", object->id);
}

static void print_snapshot(void *context) {
    const subscriber *self = context;
    printf("snapshot of %zu objects\n", dt_mirror_count(self->mirror));
}

static void print_reply(void *context, const char *request_id, const char *json) {
    subscriber *self = context;
    printf("reply to %s: %s\n", request_id ? request_id : "nothing", json);
    self->press[0] = '\0';
}

// Its request id makes it happen once, however many sockets carry it.
static bool prepare_press(subscriber *self, const char *object) {
    uint64_t number = 0;
    char request_id[32];
    bool is_random = lws_get_random(self->context, &number, sizeof number) == sizeof number;
    snprintf(request_id, sizeof request_id, "%" PRIx64, number);
    cJSON *press = cJSON_Parse("{\"op\":\"press\",\"actor\":\"ada\"}");
    bool is_whole = is_random && cJSON_AddStringToObject(press, "object", object) &&
                    cJSON_AddStringToObject(press, "requestId", request_id) &&
                    cJSON_PrintPreallocated(press, self->press, sizeof self->press, false);
    cJSON_Delete(press);
    self->pressed_ms = local_ms();
    return is_whole;
}

static void connect_now(lws_sorted_usec_list_t *retry);

static void connect_later(subscriber *self) {
    if (!is_stopping) {
        lws_retry_sul_schedule(self->context, 0, &self->retry, &retry_policy, connect_now,
                               &self->failures);
    }
}

// Percent-encodes every byte, which is always right and needs no table.
static const char *escaped(char out[ESCAPED_BYTES], const char *text) {
    out[0] = '\0';
    for (size_t i = 0; text && text[i] && 3 * i + 3 < ESCAPED_BYTES; i++) {
        snprintf(out + 3 * i, 4, "%%%02X", (unsigned char)text[i]);
    }
    return out;
}

static void connect_now(lws_sorted_usec_list_t *retry) {
    subscriber *self = lws_container_of(retry, subscriber, retry);
    const char *cursor = dt_mirror_cursor(self->mirror);
    char world[ESCAPED_BYTES], after[ESCAPED_BYTES], path[3 * ESCAPED_BYTES];
    snprintf(path, sizeof path, "/v1/worlds/%s/stream?types=state%s%s", escaped(world, self->world),
             cursor ? "&after=" : "", escaped(after, cursor));
    struct lws_client_connect_info info = {
        .context = self->context,
        .address = self->host,
        .host = self->host,
        .port = self->port,
        .path = path,
        .protocol = PROTOCOL,
        .retry_and_idle_policy = &retry_policy,
    };
    self->size = 0;
    if (!lws_client_connect_via_info(&info)) {
        connect_later(self);
    }
}

static int add_token(struct lws *socket, unsigned char **head, size_t room) {
    const char *token = getenv("DETENT_TOKEN");
    char header[ESCAPED_BYTES];
    if (!token) {
        return 0;
    }
    int size = snprintf(header, sizeof header, "Bearer %s", token);
    return size >= (int)sizeof header ||
           lws_add_http_header_by_token(socket, WSI_TOKEN_HTTP_AUTHORIZATION,
                                        (unsigned char *)header, size, head, *head + room);
}

// The mirror takes whole messages, and a socket may hand over parts.
static int receive(subscriber *self, struct lws *socket, const void *part, size_t size) {
    if (size > sizeof self->message - self->size) {
        return -1;
    }
    memcpy(self->message + self->size, part, size);
    self->size += size;
    if (!lws_is_final_fragment(socket)) {
        return 0;
    }
    dt_mirror_result result =
        lws_frame_is_binary(socket)
            ? dt_mirror_feed_binary(self->mirror, self->message, self->size, local_ms())
            : dt_mirror_feed_text(self->mirror, self->message, self->size, local_ms());
    self->size = 0;
    if (result != DT_MIRROR_OK) {
        fprintf(stderr, "%s\n", dt_mirror_result_text(result));
        return -1;
    }
    self->failures = 0;
    return 0;
}

// The press if it is due, and otherwise a request for the time.
static int speak(subscriber *self, struct lws *socket) {
    char frame[LWS_PRE + ESCAPED_BYTES];
    bool is_press =
        self->owes_press && self->press[0] && local_ms() - self->pressed_ms < RETRY_FOR_MS;
    const char *request = is_press ? self->press : dt_mirror_time_request(self->mirror, local_ms());
    self->owes_press = false;
    int size = snprintf(frame + LWS_PRE, sizeof frame - LWS_PRE, "%s", request);
    lws_set_timer_usecs(socket, is_press ? 1 : TIME_SYNC_SECONDS * LWS_US_PER_SEC);
    return lws_write(socket, (unsigned char *)frame + LWS_PRE, (size_t)size, LWS_WRITE_TEXT) < size;
}

static void heed_close(const unsigned char *close_frame, size_t size) {
    int code = size >= 2 ? close_frame[0] << 8 | close_frame[1] : 0;
    if (code == CLOSE_TOKEN_EXPIRED) {
        printf("reconnecting token_expired: The token expired, or its key was removed.\n");
    } else if (code == CLOSE_WORLD_DELETED) {
        // A later world with this id is another match.
        printf("closed world_deleted: The world was deleted.\n");
        is_stopping = true;
    }
}

static int on_socket(struct lws *socket, enum lws_callback_reasons reason, void *user, void *in,
                     size_t size) {
    (void)user;
    subscriber *self = lws_context_user(lws_get_context(socket));
    switch (reason) {
    case LWS_CALLBACK_CLIENT_APPEND_HANDSHAKE_HEADER:
        return add_token(socket, in, size);
    case LWS_CALLBACK_CLIENT_ESTABLISHED:
        printf("live\n");
        self->owes_press = true;
        return lws_callback_on_writable(socket) < 0;
    case LWS_CALLBACK_TIMER:
        return lws_callback_on_writable(socket) < 0;
    case LWS_CALLBACK_CLIENT_WRITEABLE:
        return speak(self, socket);
    case LWS_CALLBACK_CLIENT_RECEIVE:
        return receive(self, socket, in, size);
    case LWS_CALLBACK_CLIENT_CONNECTION_ERROR:
        printf("reconnecting %s: %s\n",
               lws_http_client_http_response(socket) == HTTP_STATUS_UNAUTHORIZED ? "unauthorized"
                                                                                 : "no_connection",
               in ? (const char *)in : "no reason given");
        connect_later(self);
        return 0;
    case LWS_CALLBACK_WS_PEER_INITIATED_CLOSE:
        heed_close(in, size);
        return 0;
    case LWS_CALLBACK_CLIENT_CLOSED:
        printf("reconnecting disconnected: The connection was lost.\n");
        connect_later(self);
        return 0;
    default:
        return 0;
    }
}

static void stop(int signal_number) {
    (void)signal_number;
    is_stopping = true;
}

static int run(subscriber *self, const char *object) {
    static const struct lws_protocols protocols[] = {{.name = PROTOCOL, .callback = on_socket},
                                                     {0}};
    struct lws_context_creation_info info = {
        .port = CONTEXT_PORT_NO_LISTEN, .protocols = protocols, .user = self};
    lws_set_log_level(0, NULL);
    self->context = lws_create_context(&info);
    if (!self->context) {
        fprintf(stderr, "libwebsockets did not start\n");
        return 1;
    }
    if (object && !prepare_press(self, object)) {
        fprintf(stderr, "cannot write a press of that object\n");
        lws_context_destroy(self->context);
        return 1;
    }
    connect_now(&self->retry);
    while (!is_stopping && lws_service(self->context, 0) >= 0) {
    }
    lws_context_destroy(self->context);
    return 0;
}

int main(int argc, char **argv) {
    long port = argc == 4 || argc == 5 ? strtol(argv[2], NULL, 10) : 0;
    if (port < 1 || port > UINT16_MAX) {
        fprintf(stderr, "usage: detent_subscriber HOST PORT WORLD [OBJECT]\n");
        return 2;
    }
    subscriber self = {.host = argv[1], .port = (int)port, .world = argv[3]};
    dt_mirror_callbacks callbacks = {
        .context = &self,
        .value = print_value,
        .phase = print_phase,
        .removed = print_removed,
        .snapshot = print_snapshot,
        .reply = print_reply,
    };
    self.mirror = dt_mirror_create(&callbacks);
    if (!self.mirror) {
        fprintf(stderr, "%s\n", dt_mirror_result_text(DT_MIRROR_NO_MEMORY));
        return 1;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    signal(SIGINT, stop);
    signal(SIGTERM, stop);
    int status = run(&self, argv[4]);
    dt_mirror_destroy(self.mirror);
    return status;
}
