// A bad request gets a problem document that names the cause, and changes nothing.
#include "blackbox.h"

#define PRESS "POST objects/o/press "
#define WRITE "POST objects/o/state "

typedef struct mistake {
    const char *request;
    int status;
    const char *code;
    const char *named; // Words that the detail contains.
    const char *pointer;
} mistake;

static void expect_each(const mistake *rows, size_t count) {
    client *world = world_with("{'id':'o','preset':'door'},{'id':'lever','preset':'lever'}");
    for (size_t row = 0; row < count; row++) {
        const answer *got = call(world, "%s", rows[row].request);
        expect_problem(got, rows[row].status, rows[row].code);
        expect(part_at(got, ""), "{'type':'*','title':'*','detail':'~%s'}", rows[row].named);
        if (rows[row].pointer) {
            expect(part_at(got, ""), "{'pointer':'%s'}", rows[row].pointer);
        }
    }
    expect_story(world, "");
    expect(call(world, "GET stats"), "{'now':0,'objects':2,'actors':0}");
}

TEST(malformed_json) {
    static const mistake rows[] = {
        {PRESS "{'actor':'ada'", 400, "syntax", ""},
        {PRESS "{'actor':'ada'} x", 400, "syntax", ""},
        {PRESS "{'actor':'ada'}{}", 400, "syntax", ""},
        {PRESS "{'actor' 'ada'}", 400, "syntax", ""},
        {PRESS "{'actor':'a\xff'}", 400, "syntax", "UTF-8"},
        {PRESS "{'actor':'a\\u12'}", 400, "syntax", ""},
        {PRESS "actor=ada", 400, "syntax", ""},
        {PRESS "{'actor':'ada','actor':'bob'}", 400, "duplicate_field", "actor"},
    };
    expect_each(rows, COUNT(rows));
}

TEST(wrong_types_and_fields) {
    static const mistake rows[] = {
        {PRESS "['ada']", 400, "wrong_type", "object"},
        {PRESS "{'actor':true}", 400, "wrong_type", "actor", "/actor"},
        {PRESS "{'actor':'ada','tags':[{'a':1}]}", 400, "wrong_type", "", "/tags/0"},
        {PRESS "{'actor':'ada','pose':{'position':'here'}}", 400, "wrong_type", "position",
         "/pose/position"},
        {PRESS "{}", 400, "missing_field", "actor"},
        {PRESS "{'actor':'ada','comand':'use'}", 400, "unknown_field", "command", "/comand"},
        {PRESS "{'actor':'ada','value':1}", 400, "unknown_field", "value"},
        {PRESS "{'actor':'a\\nb'}", 400, "bad_id", "", "/actor"},
        {"POST objects/o/cancel {}", 400, "missing_field", "actor"},
        {"POST objects/o/cancel {'actor':'a','reason':'locked'}", 400, "wrong_type", "released",
         "/reason"},
        {WRITE "{'open':true,'value':0.5}", 400, "wrong_type", "value", "/value"},
        {WRITE "{'open':true,'value':2147483648}", 400, "out_of_bounds", "value", "/value"},
        {WRITE "{'open':[1]}", 400, "wrong_type", "open", "/open"},
        {"POST objects/lever/state {'locked':true}", 400, "unknown_field", "lever", "/locked"},
        {"POST clock {'advanceMs':-1}", 400, "out_of_bounds", "advanceMs", "/advanceMs"},
        {"POST clock {}", 400, "missing_field", "advanceMs"},
        {"GET objects?limit=many", 400, "wrong_type", "limit"},
        {"GET objects?limt=1", 400, "unknown_field", "limit"},
        {"GET objects/a%00b", 400, "bad_id", ""},
    };
    expect_each(rows, COUNT(rows));
}

TEST(unknown_routes_and_ids) {
    static const mistake rows[] = {
        {"GET /v2/worlds", 404, "unknown_route", "/v2/worlds"},
        {"POST objects/o/pres {'actor':'ada'}", 404, "unknown_route", "pres"},
        {"POST objects/o/press/more {'actor':'ada'}", 404, "unknown_route", "more"},
        {"GET objects/o/press", 405, "method_not_allowed", "POST"},
        {"GET /v1/worlds/atlantis/objects", 404, "unknown_world", "atlantis"},
        {"DELETE /v1/worlds/atlantis", 404, "unknown_world", "atlantis"},
        {"GET objects/O", 404, "unknown_object", "O"},
        {"GET objects/a%22b%5C", 404, "unknown_object", "b\\\\"},
        {"POST objects/gate/press {'actor':'ada'}", 404, "unknown_object", "gate"},
        {"POST objects/gate/cancel {'actor':'ada'}", 404, "unknown_object", "gate"},
        {"POST objects/gate/state {'value':1}", 404, "unknown_object", "gate"},
        {"DELETE objects/gate", 404, "unknown_object", "gate"},
        {PRESS "{'actor':'ada','command':'kick'}", 404, "unknown_command", "kick"},
        {"GET runs/nothing", 404, "unknown_run", "nothing"},
    };
    expect_each(rows, COUNT(rows));
}

TEST(an_id_may_have_128_bytes_and_no_more) {
    client *world = world_with("{'id':'o','preset':'door'}");
    expect_committed(press(world, "o", repeated(64, "\xc3\xa9", "")));
    expect_problem(press(world, "o", repeated(129, "x", "")), 400, "bad_id");
}

TEST(a_body_may_have_64_kib_and_no_more) {
    enum { BODY_BYTES_MAX = 65536 };
    client *world = world_with("{'id':'o','preset':'door'}");
    const char *body = "{'actor':'ada'}";
    expect_committed(call(world, PRESS "%-*s", BODY_BYTES_MAX, body));
    const answer *got = call(world, PRESS "%-*s", BODY_BYTES_MAX + 1, body);
    expect_contains(string_at(expect_problem(got, 413, "too_large"), "detail"), "max-body-bytes");
    expect_word(world, "o", 1);
}

TEST(deep_nesting_is_refused) {
    client *world = world_with("{'id':'o','preset':'door'}");
    const answer *got = call(world, PRESS "{'actor':'ada','tags':%s%s}", repeated(20000, "[", ""),
                             repeated(20000, "]", ""));
    expect_status(got, 400, "{'detail':'~nest'}");
    expect_story(world, "");
}
