// Levels: putting, reading, listing and deleting them.
#include "api/crypto.h"
#include "api/document.h"
#include "codec/mesh_json.h"
#include "ops/level_call.h"

enum { DIGEST_BYTES_PER_STEP = 256 * 1024 };

static void open_answer(dt_call *call, dt_bytes id, int64_t revision) {
    DT_JSON_RAW(&call->answer, "{");
    dt_json_text_if_any(&call->answer, "id", id);
    dt_json_integer(DT_KEY(&call->answer, "revision"), revision);
    call->etag = (uint64_t)revision;
}

// Putting

typedef struct putting {
    dt_level_call base;
    dt_reader *reader;
    dt_level_writer writer;
    dt_buffer text;
    char length[DT_VARINT_BYTES_MAX];
    dt_bytes undigested;
    unsigned char digest[DT_DIGEST_BYTES];
} putting;

static void destroy_putting(dt_call *call) {
    putting *work = (putting *)call->state;
    dt_reader_destroy(work->reader);
    dt_buffer_free(&work->text);
    dt_level_call_destroy(call);
}

static void answer_put(dt_level_call *own) {
    dt_call *call = own->base.call;
    call->status = own->request.latest ? 200 : 201;
    open_answer(call, own->request.id, own->request.revision);
    dt_present_findings(DT_KEY(&call->answer, "findings"),
                        dt_reader_findings(((putting *)own)->reader));
    DT_JSON_RAW(&call->answer, "}");
    dt_call_finish(call);
}

// Of the bag, so that spelling and spacing make no new revision.
static void digest_some(dt_level_call *own) {
    putting *work = (putting *)own;
    dt_bytes *rest = &work->undigested;
    dt_bytes some = {rest->data,
                     rest->size < DIGEST_BYTES_PER_STEP ? rest->size : DIGEST_BYTES_PER_STEP};
    *rest = (dt_bytes){rest->data + some.size, rest->size - some.size};
    const dt_bytes parts[] = {{(const char *)work->digest, sizeof work->digest}, some};
    if (work->text.failed || !dt_digest(parts, DT_COUNT(parts), work->digest)) {
        dt_call_fail_for_memory(own->base.call);
        dt_call_finish(own->base.call);
    } else if (rest->size) {
        dt_level_call_defer(own, digest_some);
    } else {
        memcpy(own->request.digest, work->digest, sizeof own->request.digest);
        dt_level_call_ask(own, DT_LEVEL_PUT, answer_put);
    }
}

static void write_some_text(dt_level_call *own) {
    putting *work = (putting *)own;
    if (dt_level_writer_step(&work->writer, &work->text) == DT_MORE) {
        dt_level_call_defer(own, write_some_text);
        return;
    }
    char *end = dt_varint_write(work->length, work->text.size);
    own->request.content[0] = (dt_bytes){work->length, (size_t)(end - work->length)};
    own->request.content[1] = dt_buffer_bytes(&work->text);
    dt_level_call_defer(own, digest_some);
}

static void read_some(dt_level_call *own) {
    putting *work = (putting *)own;
    dt_bytes document;
    dt_problem problem;
    if (dt_reader_step(work->reader) == DT_MORE) {
        dt_level_call_defer(own, read_some);
    } else if (dt_reader_result(work->reader, &document, &problem)) {
        own->request.content[2] = work->undigested = work->writer.document = document;
        dt_level_call_defer(own, write_some_text);
    } else {
        dt_call_fail(own->base.call, &problem, dt_reader_findings(work->reader));
        dt_call_finish(own->base.call);
    }
}

dt_progress dt_run_put_level(dt_call *call, dt_turn *turn) {
    (void)turn;
    dt_bytes text = call->body;
    call->body = (dt_bytes){0};
    putting *work = (putting *)dt_level_call_begin(call, sizeof *work, destroy_putting);
    call->body = text;
    if (!work) {
        return DT_DONE;
    }
    if (!(work->reader = dt_reader_create(text, NULL, true, call->api->limits))) {
        return dt_call_fail_for_memory(call);
    }
    read_some(&work->base);
    return DT_MORE;
}

// Reading

typedef struct getting {
    dt_level_call base;
    const void *mesh_place;
    dt_mesh_writer mesh;
} getting;

static void destroy_getting(dt_call *call) {
    dt_mesh_writer_end(&((getting *)call->state)->mesh);
    dt_level_call_destroy(call);
}

static void write_some_meshes(dt_level_call *own) {
    getting *work = (getting *)own;
    dt_buffer *out = &own->base.call->answer;
    dt_mesh_view next;
    if (!work->mesh.mesh && dt_level_next_mesh(own->request.level, &work->mesh_place, &next)) {
        dt_json_next(out);
        dt_mesh_writer_start(&work->mesh, out, &next);
    }
    if (work->mesh.mesh) {
        dt_mesh_writer_step(&work->mesh, out);
        dt_level_call_defer(own, write_some_meshes);
    } else {
        DT_JSON_RAW(out, "]}}");
        dt_call_finish(own->base.call);
    }
}

static void answer_get(dt_level_call *own) {
    dt_call *call = own->base.call;
    dt_level_view level = dt_level_describe(own->request.level);
    const void *place = NULL;
    call->coming_bytes = level.text.size;
    for (dt_mesh_view mesh; dt_level_next_mesh(own->request.level, &place, &mesh);) {
        call->coming_bytes += (size_t)mesh.json_bytes;
    }
    dt_problem problem;
    if (!dt_hold_answer(call, &problem)) {
        dt_call_fail(call, &problem, NULL);
        dt_call_finish(call);
        return;
    }
    open_answer(call, level.id, level.revision);
    dt_write_settings_document(DT_KEY(&call->answer, "document"),
                               dt_bag_bytes(level.document, DT_DOCUMENT_SETTINGS), level.text);
    dt_bag_field meshes;
    if (dt_bag_find(level.document, DT_DOCUMENT_MESHES, &meshes)) {
        DT_JSON_RAW(DT_KEY(&call->answer, "meshes"), "[");
        write_some_meshes(own);
    } else {
        DT_JSON_RAW(&call->answer, "}}");
        dt_call_finish(call);
    }
}

dt_progress dt_run_get_level(dt_call *call, dt_turn *turn) {
    (void)turn;
    dt_level_call *own = dt_level_call_begin(call, sizeof(getting), destroy_getting);
    if (own) {
        dt_level_call_ask(own, DT_LEVEL_FIND, answer_get);
    }
    return own ? DT_MORE : DT_DONE;
}

static void answer_list(dt_level_call *own) {
    dt_buffer *out = &own->base.call->answer;
    dt_bytes rest = dt_buffer_bytes(&own->request.items);
    dt_bytes bag = {0};
    DT_JSON_RAW(out, "{\"levels\":[");
    for (size_t i = 1; i < own->request.limit && dt_items_next(&rest, &bag); i++) {
        dt_json_open(out);
        dt_json_text_if_any(out, "id", dt_bag_bytes(bag, DT_LISTED_ID));
        dt_json_integer(DT_KEY(out, "revision"), dt_bag_integer(bag, DT_LISTED_REVISION));
        dt_json_integer(DT_KEY(out, "bytes"), dt_bag_integer(bag, DT_LISTED_BYTES));
        DT_JSON_RAW(out, "}");
    }
    DT_JSON_RAW(out, "]");
    dt_json_text_if_any(out, "next", rest.size ? dt_bag_bytes(bag, DT_LISTED_ID) : rest);
    DT_JSON_RAW(out, "}");
    dt_call_finish(own->base.call);
}

// One more than the page is asked for, to learn whether there is a next.
dt_progress dt_run_levels(dt_call *call, dt_turn *turn) {
    (void)turn;
    dt_level_call *own = dt_level_call_begin(call, sizeof *own, dt_level_call_destroy);
    if (own) {
        own->request.id = own->fields.after;
        own->request.limit = (own->fields.limit ? (size_t)own->fields.limit : DT_USUAL_PAGE) + 1;
        dt_level_call_ask(own, DT_LEVEL_LIST, answer_list);
    }
    return own ? DT_MORE : DT_DONE;
}

static void answer_delete(dt_level_call *own) {
    DT_JSON_RAW(&own->base.call->answer, "{\"outcome\":\"changed\"}");
    dt_call_finish(own->base.call);
}

dt_progress dt_run_delete_level(dt_call *call, dt_turn *turn) {
    (void)turn;
    dt_level_call *own = dt_level_call_begin(call, sizeof *own, dt_level_call_destroy);
    if (own) {
        dt_level_call_ask(own, DT_LEVEL_DELETE, answer_delete);
    }
    return own ? DT_MORE : DT_DONE;
}
