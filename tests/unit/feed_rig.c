#include "feed_rig.h"

#include "api/document.h"

#include <stdio.h>

enum { STEPS_MAX = 1000000 };

static int64_t world_now(void *rig) {
    return dt_world_now(((feed_rig *)rig)->world);
}

static void requote(char *text, size_t size) {
    for (size_t i = 0; i < size; i++) {
        text[i] = (char)(text[i] == '\'' ? '"' : text[i]);
    }
}

static void write_document(dt_buffer *out, int door_count) {
    dt_buffer_add_bytes(
        out, DT_LITERAL("{'settings':{'clock':'manual'},'objects':[{'id':'alarm','preset':'toggle',"
                        "'effects':[{'when':{'equals':1},'do':'lock','targetTag':'all'},"
                        "{'when':{'equals':0},'do':'unlock','targetTag':'all'}]},"
                        "{'id':'crate','preset':'hold','claim':'shared'}"));
    for (int i = 0; i < door_count; i++) {
        char door[96];
        (void)snprintf(door, sizeof door, ",{'id':'d%d','preset':'door','tags':['all','t%d']}", i,
                       i / 10);
        dt_buffer_add_bytes(out, dt_string(door));
    }
    dt_buffer_add_bytes(out, DT_LITERAL("]}"));
    assert_false(out->failed);
    requote(out->data, out->size);
}

static void apply_document(feed_rig *rig, int door_count) {
    dt_buffer text = {0};
    write_document(&text, door_count);
    dt_reader *reader = dt_reader_create(dt_buffer_bytes(&text), NULL, false, &rig->limits);
    assert_non_null(reader);
    while (dt_reader_step(reader) == DT_MORE) {
    }
    dt_bytes document;
    dt_problem problem;
    assert_true(dt_reader_result(reader, &document, &problem));
    dt_applier *applier = dt_applier_create(rig->world, document, DT_APPLY_MERGE);
    assert_non_null(applier);
    while (dt_applier_step(applier, &problem) == DT_MORE) {
    }
    assert_int_equal(problem.error, DT_OK);
    dt_applier_destroy(applier);
    dt_reader_destroy(reader);
    dt_buffer_free(&text);
}

static void open_world(feed_rig *rig, int door_count) {
    rig->commons.limits = &rig->limits;
    rig->decoder = dt_decoder_create(&rig->limits);
    rig->world = dt_world_create(&rig->commons);
    rig->feed = dt_feed_create(rig->fanout, world_now, rig);
    assert_true(rig->decoder && rig->world && rig->feed);
    dt_world_begin_term(rig->world, 77, 0, (dt_handover){0});
    apply_document(rig, door_count);
    feed_rig_flush(rig);
    dt_feed_open(rig->feed, dt_world_cursor(rig->world));
}

void feed_rig_open(feed_rig *rig, dt_limits limits, int door_count) {
    *rig = (feed_rig){.limits = limits};
    rig->fanout = dt_fanout_create(&rig->limits);
    assert_non_null(rig->fanout);
    open_world(rig, door_count);
}

void feed_rig_open_beside(feed_rig *rig, feed_rig *parent, int door_count) {
    *rig = (feed_rig){.limits = parent->limits, .fanout = parent->fanout, .parent = parent};
    open_world(rig, door_count);
}

void feed_rig_close(feed_rig *rig) {
    dt_feed_destroy(rig->feed, DT_CLOSE_RESTART);
    dt_world_destroy(rig->world);
    dt_decoder_destroy(rig->decoder);
    if (!rig->parent) {
        assert_int_equal(dt_fanout_describe(rig->fanout).subscribers, 0);
        dt_fanout_destroy(rig->fanout);
    }
}

void feed_rig_do(feed_rig *rig, const char *format, ...) {
    char message[256];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    requote(message, strlen(message));
    dt_request request = {0};
    dt_problem problem;
    dt_result result;
    bool is_done =
        dt_decode_message(rig->decoder, rig->world, dt_string(message), &request, &problem);
    request.trusted = true;
    if (!is_done || !dt_world_decide(rig->world, &request, &result, &problem)) {
        fail_msg("%s: %s", message, problem.detail);
        return;
    }
    assert_int_not_equal(result.outcome, DT_OUTCOME_REFUSED);
}

void feed_rig_flush(feed_rig *rig) {
    dt_buffer *log = dt_world_log(rig->world);
    assert_true(dt_feed_append(rig->feed, dt_buffer_bytes(log)));
    dt_buffer_clear(log);
}

void feed_rig_press(feed_rig *rig, int count) {
    for (int i = 0; i < count; i++) {
        feed_rig_do(rig, "{'op':'press','object':'d0','actor':'ada'}");
    }
    feed_rig_flush(rig);
}

void feed_rig_settle(feed_rig *rig) {
    for (int steps = 0; dt_fanout_step(rig->fanout, rig->steady_ms, 0) == DT_MORE; steps++) {
        assert_true(steps < STEPS_MAX);
    }
}

int64_t feed_rig_head(const feed_rig *rig) {
    return dt_feed_cursor(rig->feed).number;
}

int64_t feed_rig_take_looks(feed_rig *rig) {
    int64_t before = rig->taken_looks;
    rig->taken_looks = dt_fanout_describe(rig->fanout).looks;
    return rig->taken_looks - before;
}

uint32_t feed_rig_random(uint64_t *seed, uint32_t bound) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*seed >> 33) % bound;
}

uint64_t feed_digest(uint64_t digest, const cJSON *event) {
    for (const cJSON *part = event->child; part; part = part->next) {
        digest = dt_hash(dt_string(cJSON_IsString(part) ? part->valuestring : part->string),
                         digest + (uint64_t)part->valueint);
    }
    return digest;
}

static const cJSON *member(const cJSON *json, const char *name) {
    return cJSON_GetObjectItemCaseSensitive(json, name);
}

static int64_t cursor_seq(const cJSON *json) {
    dt_stamp cursor = {0};
    assert_true(dt_stamp_read(dt_string(cJSON_GetStringValue(member(json, "cursor"))),
                              DT_CURSOR_MARK, &cursor));
    return cursor.number;
}

static void take_events(feed_reader *reader, const cJSON *json) {
    const cJSON *event;
    cJSON_ArrayForEach(event, member(json, "events")) {
        reader->event_count++;
        reader->digest = feed_digest(reader->digest, event);
        if (member(event, "seq")) {
            int64_t seq = (int64_t)cJSON_GetNumberValue(member(event, "seq"));
            assert_true(seq > reader->cursor_seq);
            assert_true(reader->expects_every_seq ? seq == reader->last_seq + 1
                                                  : seq > reader->last_seq);
            reader->last_seq = seq;
        }
    }
    reader->cursor_seq = cursor_seq(json);
    assert_true(reader->cursor_seq >= reader->last_seq);
    reader->awaits_more = cJSON_IsTrue(member(json, "more"));
    reader->message_count++;
    reader->split_count += reader->awaits_more;
}

static void take_text(feed_reader *reader, dt_bytes payload) {
    cJSON *json = cJSON_ParseWithLength(payload.data, payload.size);
    assert_non_null(json);
    dt_bytes type = dt_string(cJSON_GetStringValue(member(json, "type")));
    if (dt_bytes_equal(type, DT_LITERAL("hello"))) {
        reader->resumed = cJSON_IsTrue(member(json, "resumed"));
    } else if (dt_bytes_equal(type, DT_LITERAL("snapshot"))) {
        reader->page_count++;
        reader->object_count += (size_t)cJSON_GetArraySize(member(json, "objects"));
        reader->run_count += (size_t)cJSON_GetArraySize(member(json, "runs"));
        if (cJSON_IsTrue(member(json, "last"))) {
            reader->snapshot_seq = reader->last_seq = reader->cursor_seq = cursor_seq(json);
        }
    } else {
        take_events(reader, json);
    }
    cJSON_Delete(json);
}

static bool take_frames(dt_sink *sink, dt_bytes frames) {
    feed_reader *reader = DT_CONTAINER(sink, feed_reader, sink);
    reader->write_count++;
    reader->last_write = frames.data;
    reader->largest_write =
        frames.size > reader->largest_write ? frames.size : reader->largest_write;
    while (frames.size) {
        const unsigned char *header = (const unsigned char *)frames.data;
        assert_true((header[0] == 0x81 || header[0] == 0x82) && header[1] <= 126);
        bool is_long = header[1] == 126;
        size_t header_size = is_long ? 4 : 2;
        dt_bytes payload = {frames.data + header_size,
                            is_long ? (size_t)header[2] << 8 | header[3] : header[1]};
        assert_in_range(payload.size, is_long ? 126 : 1, DT_MESSAGE_BYTES_MAX);
        assert_true(header_size + payload.size <= frames.size);
        if (header[0] == 0x81) {
            take_text(reader, payload);
        } else {
            dt_buffer_add_bytes(&reader->binary, payload);
        }
        frames = (dt_bytes){payload.data + payload.size, frames.size - header_size - payload.size};
    }
    return !reader->is_choked;
}

static void take_close(dt_sink *sink, int close_code) {
    feed_reader *reader = DT_CONTAINER(sink, feed_reader, sink);
    reader->subscriber = NULL;
    reader->close_code = close_code;
}

void feed_reader_join(feed_reader *reader, feed_rig *rig, feed_join join) {
    *reader = (feed_reader){.sink = {take_frames, take_close},
                            .expects_every_seq = !join.types && !join.object && !join.tag &&
                                                 !join.actor && !join.binary,
                            .snapshot_seq = -1};
    dt_buffer objects = {0};
    if (join.object) {
        dt_items_add(&objects, dt_string(join.object));
    }
    dt_buffer tags = {0};
    if (join.tag) {
        dt_items_add(&tags, dt_string(join.tag));
    }
    dt_bytes actor = dt_string(join.actor ? join.actor : "");
    dt_filter filter = {.audience = {!join.actor, actor},
                        .types = join.types,
                        .objects = dt_buffer_bytes(&objects),
                        .tags = dt_buffer_bytes(&tags),
                        .payer = actor};
    dt_stamp after = {dt_feed_cursor(rig->feed).term, join.after ? *join.after : 0};
    reader->last_seq = reader->cursor_seq = after.number;
    reader->subscriber = dt_subscriber_create(rig->feed, rig->world, &filter, join.binary,
                                              join.after ? &after : NULL);
    dt_buffer_free(&objects);
    dt_buffer_free(&tags);
    assert_non_null(reader->subscriber);
    if (!join.is_held) {
        dt_subscriber_start(reader->subscriber, &reader->sink);
    }
}

void feed_reader_leave(feed_reader *reader) {
    dt_subscriber_destroy(reader->subscriber);
    reader->subscriber = NULL;
    dt_buffer_free(&reader->binary);
}
