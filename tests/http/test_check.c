// Findings, from `detent check`, POST /v1/check and applying; and world files as people save them.
#include "blackbox.h"

static const char faulty[] = "{\n"
                             "  \"objects\": [\n"
                             "    {\"id\": \"a\", \"preset\": \"door\", \"holdMss\": 5},\n"
                             "    {\"id\": \"b\", \"preset\": \"pickup\"}\n"
                             "  ]\n"
                             "}\n";

#define FAULTY_FINDINGS \
    "[{'code':'unknown_field','severity':'error','pointer':'/objects/0/holdMss','line':3," \
    "'column':35,'message':'~holdMs'},{'code':'pickup_without_item','severity':'warning'," \
    "'pointer':'/objects/1','line':4,'column':5}]"

static const char *saved(const char *content) {
    const char *path = text("%s/level.json", temporary_directory());
    write_file(path, content, strlen(content));
    return path;
}

static const answer *send_text(const client *world, const char *path, const char *body) {
    return call_with_bytes(world, "POST", path, body, strlen(body));
}

TEST(the_command_prints_like_a_compiler) {
    const char *path = saved(faulty);
    command_result got = run_detent(NULL, "check %s", path);
    assert_int_equal(got.status, 1);
    assert_string_equal(
        got.out, text("%s:3:35: error: \"holdMss\" is no field of the object. Did you mean "
                      "\"holdMs\"? [unknown_field]\n"
                      "%s:4:5: warning: In object \"b\", there is no item, so taking the pickup "
                      "grants nothing. Add one. [pickup_without_item]\n"
                      "1 error and 1 warning in 1 file\n",
                      path, path));
}

TEST(the_command_and_both_routes_find_the_same) {
    const char *path = saved(faulty);
    command_result got = run_detent(NULL, "check --json %s %s", saved("{}"), path);
    assert_int_equal(got.status, 1);
    const answer *printed = answer_of("check", got.out, strlen(got.out));
    expect(printed, "{'findings':" FAULTY_FINDINGS "}");
    assert_string_equal(string_at(printed, "findings.0.file"), path);
    client *world = client_of(shared_server(), "faulty");
    expect_status(send_text(world, "/v1/check", faulty), 200, "{'findings':" FAULTY_FINDINGS "}");
    expect_status(send_text(world, ".", faulty), 422,
                  "{'code':'invalid_document','findings':" FAULTY_FINDINGS "}");
    expect_problem(call(world, "GET ."), 404, "unknown_world");
}

TEST(the_exit_status_tells_warnings_errors_and_wrong_calls_apart) {
    const char *warned = saved("{\"objects\":[{\"id\":\"a\",\"preset\":\"pickup\"}]}");
    assert_int_equal(run_detent(NULL, "check %s", warned).status, 0);
    assert_int_equal(run_detent(NULL, "check %s %s", saved("{"), warned).status, 1);
    assert_int_equal(run_detent(NULL, "check %s", saved("")).status, 1);
    assert_int_equal(run_detent(NULL, "check").status, 2);
    assert_int_equal(run_detent(NULL, "check --jsno %s", warned).status, 2);
    assert_int_equal(run_detent(NULL, "check %s", temporary_directory()).status, 2);
    command_result missing = run_detent(NULL, "check %s.none %s", warned, warned);
    assert_int_equal(missing.status, 2);
    expect_contains(missing.err, "level.json.none");
    expect_contains(missing.out, "pickup_without_item");
}

TEST(a_file_cannot_drive_the_terminal) {
    command_result got = run_detent(NULL, "check %s", saved("{\"\\u001b[2J\\n\":1}"));
    expect_contains(got.out, "\"?[2J?\"");
}

TEST(the_examples_are_clean) {
    static const char *const names[] = {"demo", "heist", "market", "roleplay", "tower"};
    for (size_t i = 0; i < COUNT(names); i++) {
        const char *path = source_path(text("schemas/examples/%s.json", names[i]));
        assert_string_equal(run_detent(NULL, "check %s", path).out,
                            "0 errors and 0 warnings in 1 file\n");
    }
}

static const char *export_of(const char *name, const void *document, size_t size) {
    client *world = client_of(shared_server(), name);
    expect_status(call_with_bytes(world, "PUT", ".", document, size), 201, "{'findings':[]}");
    return call(world, "GET export")->body;
}

TEST(a_file_reads_the_same_however_it_was_saved) {
    const char *clean = json_text("{'objects':[{'id':'7','preset':'door','locked':true,'holdMs':"
                                  "1500,'position':[1,2.5,3]}]}");
    const char *expected = export_of("clean", clean, strlen(clean));
    const char *const forms[] = {
        text("\xef\xbb\xbf%s", clean),
        json_text(
            "{\r\n\t'objects': [ // the vault\r\n\t\t{'id':'7','preset':'door', /* for now */\r\n"
            "\t\t'locked':true,'holdMs':1500,'position':[1,2.5,3,],},\r\n\t],\r\n}\r\n"),
        json_text(
            "{'$schema':'world.schema.json','Objects':[{'ID':7,'Preset':'door','Locked':'TRUE',"
            "'hold_ms':'1500','name':'','position':{'X':'1','Y':'2.5','Z':'3'}}]}"),
    };
    for (size_t i = 0; i < COUNT(forms); i++) {
        trying("%s", forms[i]);
        assert_string_equal(export_of(text("form%zu", i), forms[i], strlen(forms[i])), expected);
    }
    char *wide = kept_bytes(2 * strlen(clean) + 2);
    wide[0] = '\xff';
    wide[1] = '\xfe';
    for (size_t i = 0; clean[i]; i++) {
        wide[2 + 2 * i] = clean[i];
    }
    assert_string_equal(export_of("wide", wide, 2 * strlen(clean) + 2), expected);
}

TEST(a_legacy_code_page_gets_its_place_and_cause) {
    expect(send_text(client_of(shared_server(), NULL), "/v1/check", "{\n \"public\": \"T\xfcr\"}"),
           "{'findings':[{'code':'syntax','line':2,'column':14,'message':'~code page'}]}");
}

TEST(an_empty_body_never_prunes_a_world) {
    client *world = world_from(shared_server(), "{'objects':[{'id':'a','preset':'door'}]}");
    expect_problem(send_text(world, ".?prune=true", " "), 422, "invalid_document");
    expect(call(world, "GET ."), "{'objectCount':1}");
}

TEST(a_query_field_with_no_value_is_refused_and_not_taken_for_false) {
    client *world = world_from(shared_server(), "{'objects':[{'id':'a','preset':'door'}]}");
    expect_problem(call(world, "PUT .?prune {'objects':[{'id':'b','preset':'door'}]}"), 400,
                   "bad_request");
    expect_problem(call(world, "DELETE .?force"), 400, "bad_request");
    expect(call(world, "GET ."), "{'objectCount':1}");
}

TEST(a_document_is_checked_against_the_world_that_it_is_applied_to) {
    client *world = world_from(
        shared_server(),
        "{'presets':[{'id':'p','extends':'door'}],'objects':[{'id':'a','preset':'p',"
        "'tags':['t'],'autoCloseMs':5,'effects':[{'on':'changed','do':'open','target':'b'}]}]}");
    const char *naming = "{'objects':[{'id':'c','preset':'p','effects':[{'do':'open','target':'a'},"
                         "{'do':'open','targetTag':'t'}]}]}";
    expect(call(world, "PUT . %s", naming), "{'findings':[]}");
    expect_status(call(world, "PUT .?prune=true %s", naming), 422,
                  "{'findings':[{'code':'unknown_preset'},{'code':'unknown_target'},{'code':'"
                  "unknown_target'}]}");
    expect_status(call(world, "PUT . {'presets':[{'id':'p','extends':'lever'}]}"), 422,
                  "{'findings':[{'code':'unknown_field','pointer':'/presets','message':'~unlisted "
                  "object'}]}");
    expect_problem(call(world, "PUT . {'presets':[{'id':'p','extends':'door','custom':'%s'}]}",
                        repeated(8192, "x", "")),
                   413, "too_large");
    expect(
        call(world,
             "PUT objects/b {'preset':'p','effects':[{'on':'changed','do':'open','target':'a'}]}"),
        "{'findings':[{'code':'effect_cycle','pointer':'/effects/0'}]}");
}

TEST(the_object_limit_counts_what_the_world_keeps) {
    server *small = server_start(.flags = "--max-objects 3");
    client *world =
        world_from(small, "{'objects':[{'id':'a','preset':'door'},{'id':'b','preset':'door'}]}");
    expect(call(world, "PUT objects/single {'preset':'door'}"), "{}");
    const char *two = "{'id':'b','preset':'door'},{'id':'c','preset':'door'}";
    expect_status(call(world, "PUT . {'objects':[%s]}", two), 413, "{'detail':'~--max-objects'}");
    expect_problem(call(world, "PUT .?prune=true {'objects':[%s,{'id':'d','preset':'door'}]}", two),
                   413, "too_large");
    expect(call(world, "PUT .?prune=true {'objects':[%s]}", two), "{'objectCount':3}");
}
