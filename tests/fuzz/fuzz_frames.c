// What the C client is fed, after a hello and a snapshot. A blank line ends a message. One that
// starts with { is text, one that starts with = is an HTTP answer, and any other is binary.
#include "fuzz.h"

#include "api/text.h"

#include <detent/mirror.h>

#define STATE "\"phase\":\"idle\",\"phaseStart\":0,\"phaseEnd\":0,\"serial\":1}"

static const char *const opening[] = {
    "{\"type\":\"hello\",\"resumed\":false,\"now\":0,\"cursorPrefix\":\"t.\",\"seq\":9,\"at\":0}",
    "{\"type\":\"snapshot\",\"last\":true,\"cursor\":\"t.9\",\"now\":0,\"objects\":["
    "{\"id\":\"door\",\"handle\":5,\"kind\":\"door\",\"value\":0," STATE ","
    "{\"id\":\"key\",\"handle\":9,\"kind\":\"pickup\",\"value\":2147483646," STATE "]}",
};

typedef struct watcher {
    dt_mirror *mirror;
    size_t calls;
} watcher;

static void on_value(void *context, dt_mirror_object *object, int32_t previous, bool first) {
    watcher *w = context;
    w->calls++;
    MUST(dt_mirror_find(w->mirror, object->id) == object);
    MUST(first || previous != object->state.value);
}

static void on_phase(void *context, dt_mirror_object *object, dt_mirror_phase previous,
                     bool first) {
    watcher *w = context;
    w->calls++;
    MUST(!first || previous == object->state.phase);
    MUST(dt_mirror_countdown(w->mirror, &object->state, 1) >= 0);
}

static void on_event(void *context, const dt_mirror_event *event) {
    ((watcher *)context)->calls++;
    MUST(event->type && (event->json || event->object));
}

static dt_mirror_result feed(dt_mirror *mirror, dt_bytes message) {
    if (dt_text_skip(&message, DT_LITERAL("="))) {
        return dt_mirror_apply_answer(mirror, message.data, message.size, dt_mirror_mark(mirror));
    }
    return message.size && message.data[0] == '{'
               ? dt_mirror_feed_text(mirror, message.data, message.size, 1)
               : dt_mirror_feed_binary(mirror, message.data, message.size, 1);
}

static dt_bytes take_message(dt_bytes *input) {
    const char *end = memmem(input->data, input->size, "\n\n", 2);
    dt_bytes message = {input->data, end ? (size_t)(end - input->data) : input->size};
    *input = end ? (dt_bytes){end + 2, input->size - message.size - 2} : (dt_bytes){0};
    return message;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    watcher w = {0};
    w.mirror = dt_mirror_create(&(dt_mirror_callbacks){
        .context = &w, .value = on_value, .phase = on_phase, .event = on_event});
    MUST(w.mirror);
    for (size_t i = 0; i < DT_COUNT(opening); i++) {
        MUST(feed(w.mirror, dt_string(opening[i])) == DT_MIRROR_OK);
    }
    dt_mirror_time_request(w.mirror, 0);
    for (dt_bytes input = {(const char *)data, size}; input.size;) {
        dt_buffer message = fuzz_copy(take_message(&input));
        size_t calls = w.calls;
        MUST(feed(w.mirror, dt_buffer_bytes(&message)) == DT_MIRROR_OK || w.calls == calls);
        dt_buffer_free(&message);
    }
    for (size_t i = 0; i < dt_mirror_count(w.mirror); i++) {
        dt_mirror_object *object = dt_mirror_at(w.mirror, i);
        MUST(dt_mirror_find(w.mirror, object->id) == object);
    }
    dt_mirror_destroy(w.mirror);
    return 0;
}
