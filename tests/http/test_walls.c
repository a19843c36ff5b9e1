// Meshes, and blockers that change while a world runs.
#include "blackbox.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define AT(position) "'pose':{'position':[" position "]}"
#define MANUAL "'settings':{'clock':'manual'}"
#define BUTTON "'objects':[{'id':'o','preset':'instant','position':[0,0,0]}]"
// A square of 2 m across the x axis, cut along y = z.
#define SQUARE \
    "{'id':'square','vertices':[0,-100,-100,0,100,-100,0,100,100,0,-100,100],'triangles':[0,1,2," \
    "0,2,3]}"
#define SMALL_SQUARE "{'id':'square','vertices':[0,50,50,0,60,50,0,50,60],'triangles':[0,1,2]}"
#define WALL "{'id':'wall','mesh':'square','center':[100,0,0]}"
#define LEVEL "{" MANUAL "," BUTTON ",'meshes':[" SQUARE "],'blockers':[" WALL "]}"
#define BOX "{'center':[100,0,0],'size':[10,200,200]}"

static bool is_blocked(const client *world) {
    const answer *got = press(world, "o", "ada", AT("200,0,0"));
    return !matches(got, "{'outcome':'committed'}") && expect_refused(got, "no_line_of_sight");
}

TEST(a_mesh_blocks_from_both_sides_as_it_is_placed_and_not_near_the_ends) {
    static const struct {
        const char *settings, *fields, *eye;
        bool blocks;
    } rows[] = {
        {"", "'center':[100,0,0]", "200,0,0", true},
        {"", "'center':[-100,0,0]", "-200,0,0", true},
        {"", "'center':[100,0,0]", "200,202,0", false},
        {"", "'center':[100,0,0],'scale':[1,-2,1]", "200,202,0", true},
        {"", "'center':[100,0,0],'rotation':[0,0,1,1]", "200,20,0", false},
        {"", "'center':[0,100,0],'rotation':[0,0,1,1]", "0,200,0", true},
        {"", "'center':[0,0,0]", "200,0,0", false},
        {"", "'center':[0.9,0,0],'scale':[50,1,1]", "200,0,0", false},
        {"", "'center':[1.1,0,0],'scale':[50,1,1]", "200,0,0", true},
        {"", "'center':[199.1,0,0]", "200,0,0", false},
        {",'unitsPerMeter':1", "'center':[0.009,0,0]", "2,0,0", false},
        {",'unitsPerMeter':1", "'center':[0.011,0,0]", "2,0,0", true},
        {"", "'center':[100,0,0],'object':'o'", "200,0,0", false},
        {",'detection':{'channel':'a'}", "'center':[100,0,0],'channel':'b'", "200,0,0", false},
    };
    for (size_t row = 0; row < COUNT(rows); row++) {
        trying("%s from %s", rows[row].fields, rows[row].eye);
        client *world = world_from(shared_server_with_key(),
                                   "{'blockers':[{'id':'b','mesh':'square',%s}],'meshes':[" SQUARE
                                   "],'settings':{'clock':'manual'%s}," BUTTON "}",
                                   rows[row].fields, rows[row].settings);
        expect_outcome(press(world, "o", "ada", AT("%s"), rows[row].eye),
                       rows[row].blocks ? "refused" : "committed");
    }
}

// The wall ends at y = 100, and the server's pose is behind it.
TEST(a_player_may_lean_round_a_mesh_but_not_into_it_or_through_it) {
    client *world = world_from(shared_server_with_key(), LEVEL);
    client *ada = as_role(world, "player", "ada");
    set_actor(world, "ada", AT("140,90,0"));
    expect_refused(press(ada, "o", "ada", AT("100.5,10,0")), "no_line_of_sight");
    expect_refused(press(ada, "o", "ada", AT("50,90,0")), "no_line_of_sight");
    expect_refused(press(ada, "o", "ada", AT("100.5,101.5,0")), "no_line_of_sight");
    expect_committed(press(ada, "o", "ada", AT("100.5,102.5,0")));
}

TEST(meshes_merge_and_prune_by_id_and_blockers_follow) {
    client *world = world_from(shared_server_with_key(), LEVEL);
    expect(call(world, "PUT . {'blockers':[{'id':'far','mesh':'square','center':[900,0,0]}]}"),
           "{}");
    assert_true(is_blocked(world));
    expect(call(world, "PUT . {'meshes':[" SMALL_SQUARE "]}"), "{'findings':[]}");
    assert_false(is_blocked(world));
    expect_status(call(world, "PUT .?prune=true {'blockers':[" WALL "]}"), 422,
                  "{'findings':[{'code':'unknown_mesh','pointer':'/blockers/0/mesh'}]}");
    expect(call(world, "PUT .?prune=true {" BUTTON "}"), "{}");
    expect_problem(call(world, "GET meshes/square"), 404, "unknown_mesh");
    expect(call(world, "GET export"), "{'blockers':[],'meshes':null,'destroyedBlockers':null}");
}

TEST(every_role_gets_a_mesh_as_floats_with_a_tag_that_follows_its_content) {
    client *world =
        world_from(shared_server_with_key(),
                   "{'meshes':[{'Triangles':[0,'1',2.0,1,1,1,/* c */],'id':'a/b','vertices':"
                   "[0.1,-0.0,16777217,1e-30,'-2.5',1e9,0.33333333333,-0.004,100]}]}");
    const answer *got = call(as_role(world, "viewer", NULL), "GET meshes/a%%2Fb");
    assert_string_equal(got->body,
                        "{\"id\":\"a/b\",\"vertices\":[0.1,0,16777216,1e-30,-2.5,1000000000,"
                        "0.33333334,-0.004,100],\"triangles\":[0,1,2,1,1,1]}");
    const char *tag = header_of(got, "ETag");
    client *cache =
        with_headers(as_role(world, "player", "ada"), "If-None-Match: \"x\", W/%s", tag);
    const char *cursor = string_at(call(world, "GET ."), "cursor");
    expect(call(world, "PUT . {'meshes':[%s]}", got->body), "{'cursor':'%s'}", cursor);
    got = call(cache, "GET meshes/a%%2Fb");
    assert_true(got->status == 304 && got->size == 0);
    assert_string_equal(header_of(got, "ETag"), tag);
    expect(call(cache, "GET ."), "{'blockers':[]}");
    expect(call(world, "PUT . {'meshes':[{'id':'a/b','vertices':[],'triangles':{}}]}"), "{}");
    got = expect(call(cache, "GET meshes/a%%2Fb"), "{'vertices':[],'triangles':[]}");
    assert_string_not_equal(header_of(got, "ETag"), tag);
}

TEST(a_server_builds_and_breaks_a_wall_and_everyone_hears) {
    client *world =
        world_from(shared_server_with_key(), "{" MANUAL "," BUTTON ",'meshes':[" SQUARE "]}");
    client *viewer = as_role(world, "viewer", NULL);
    websocket *sockets[] = {ws_open(viewer, NULL, "stream?objects=none"),
                            ws_open(viewer, "detent.v1.bin", "stream")};
    expect_status(call(world, "PUT blockers/b " BOX), 201, "{'outcome':'changed'}");
    expect_status(call(world, "PUT blockers/b " BOX), 200, "{'outcome':'unchanged'}");
    assert_true(is_blocked(world));
    expect(
        call(
            world,
            "POST batch {'ops':[{'op':'put_blocker','blocker':'b','mesh':'square','object':'x'}]}"),
        "{'results':[{'outcome':'changed','findings':[{'code':'unknown_target'}]}]}");
    expect(call(viewer, "GET ."),
           "{'blockers':[{'id':'b','mesh':'square','size':null,'origin':null}]}");
    expect_outcome(call(world, "DELETE blockers/b?requestId=r"), "changed");
    expect(call(world, "DELETE blockers/b?requestId=r"), "{'outcome':'changed','repeat':true}");
    expect_problem(call(world, "DELETE blockers/b"), 404, "unknown_blocker");
    expect(
        call(viewer, "GET events?after=%s", world->cursor),
        "{'events':[{'type':'blocker','id':'b','blocker':{'id':'b','size':{'x':10},'origin':null},"
        "'removed':null},{'blocker':{'mesh':'square'}},{'id':'b','removed':true,'blocker':null}]}");
    for (size_t i = 0; i < COUNT(sockets); i++) {
        ws_await(sockets[i], "{'events':[{'type':'blocker','removed':true}]}");
    }
    assert_false(is_blocked(world));
    client *ada = as_role(world, "player", "ada");
    expect_problem(call(ada, "PUT blockers/b " BOX), 403, "forbidden");
    expect_problem(call(ada, "DELETE blockers/b"), 403, "forbidden");
}

TEST(the_event_world_follows_each_apply_that_changes_what_it_is_about) {
    static const char *const rows[][2] = {
        {LEVEL, "[]"},
        {"{'custom':1,'presets':[{'id':'p','extends':'door'}]}", "[]"},
        {"{'public':1}", "[{'type':'world'}]"},
        {"{'settings':{'guests':true}}", "[{'type':'world'}]"},
        {"{'meshes':[" SMALL_SQUARE "]}", "[{'type':'world'}]"},
        {"{'blockers':[{'id':'a','mesh':'square'},{'id':'b','mesh':'square'}]}",
         "[{'type':'world'}]"},
    };
    client *world = world_from(shared_server_with_key(), LEVEL);
    client *ada = as_role(world, "player", "ada");
    for (size_t row = 0; row < COUNT(rows); row++) {
        trying("%s", rows[row][0]);
        expect(call(world, "PUT . %s", rows[row][0]), "{}");
        expect_events(ada, "%s", rows[row][1]);
    }
}

static void expect_calls_to_stand(const client *world) {
    expect(call(world, "PUT .?prune=true " LEVEL), "{}");
    expect(call(world, "GET ."), "{'blockers':[{'id':'moved','center':{'x':700}},{'id':'built'}]}");
    assert_false(is_blocked(world));
}

TEST(documents_leave_alone_what_calls_did_across_a_crash_and_a_restore) {
    server *own = server_start();
    client *world = world_from(own, LEVEL);
    const char *listing = "{'blockers':[{'id':'moved','center':[100,0,0],'size':[9,9,9]}]}";
    expect(call(world, "PUT . %s", listing), "{}");
    expect(call(world, "PUT blockers/moved {'center':[700,0,0],'size':[9,9,9]}"), "{}");
    expect(call(world, "PUT blockers/built {'mesh':'square','center':[800,0,0]}"), "{}");
    expect(call(world, "DELETE blockers/wall"), "{}");
    expect_calls_to_stand(world);
    server_restart(own);
    expect_calls_to_stand(world);
    const answer *exported = expect(call(world, "GET export"), "{'destroyedBlockers':['wall']}");
    client *copy = world_from(own, "%s", exported->body);
    assert_string_equal(call(copy, "GET export")->body, exported->body);
    expect_calls_to_stand(copy);

    expect(call(copy, "DELETE blockers/moved"), "{}");
    expect(call(copy, "PUT .?prune=true %s", listing), "{}");
    expect(call(copy, "GET export"), "{'blockers':[{'id':'built'}],'meshes':[{'id':'square'}]}");
    expect(call(copy, "DELETE blockers/built"), "{}");
    expect(call(copy, "PUT . %s", exported->body), "{}");
    expect(call(copy, "GET ."), "{'blockers':[]}");
    expect_status(call(copy, "PUT blockers/wall " WALL), 201, "{}");
    assert_true(is_blocked(copy));
}

#define MESH(vertices, triangles) \
    "'meshes':[{'id':'m','vertices':" vertices ",'triangles':" triangles "}]"
#define BLOCKER(fields) "'blockers':[{'id':'b'," fields "}]"

TEST(bad_input_is_named_and_changes_nothing) {
    static const char *const rows[][4] = {
        {MESH("[0,0,0]", "[0,0,1,7,7,7]"), "out_of_bounds", "/meshes/0/triangles/2", "is 1"},
        {MESH("[0,0,0]", "[0,-1,0]"), "out_of_bounds", "/meshes/0/triangles/1", "is -1"},
        {MESH("[0,0,0,1,1,1]", "[0.5,0,0]"), "out_of_bounds", "/meshes/0/triangles/0", "is 0.5"},
        {MESH("[0,0,0]", "[0,0]"), "wrong_type", "/meshes/0/triangles", "three for each"},
        {MESH("[0,0,0,0]", "[]"), "wrong_type", "/meshes/0/vertices", "three for each"},
        {MESH("[0,1e999,0]", "[]"), "out_of_bounds", "/meshes/0/vertices/1", "must be from"},
        {MESH("[0,null,0]", "[]"), "wrong_type", "/meshes/0/vertices/1", "a number"},
        {MESH("[[0,0,0]]", "[]"), "wrong_type", "/meshes/0/vertices", "flat"},
        {MESH("{'x':0,'y':0,'z':0}", "[]"), "wrong_type", "/meshes/0/vertices", "flat"},
        {MESH("7", "[]"), "wrong_type", "/meshes/0/vertices", "a list"},
        {MESH("[]", "null"), "missing_field", "/meshes/0", "triangles"},
        {MESH("[]", "[],'normals':[1]"), "unknown_field", "/meshes/0/normals", "normals"},
        {"'meshes':[" SQUARE "," SQUARE "]", "duplicate_id", "/meshes/1/id", "square"},
        {"'meshes':[[1,2]]", "wrong_type", "/meshes/0", "an object"},
        {BLOCKER("'mesh':'none'"), "unknown_mesh", "/blockers/0/mesh", "none"},
        {BLOCKER("'mesh':'square','scale':[1,0,1]"), "out_of_bounds", "/blockers/0/scale", "zero"},
        {BLOCKER("'mesh':'square','scale':[0,0,0]"), "out_of_bounds", "/blockers/0/scale", "zero"},
        {BLOCKER("'mesh':'square','rotation':[0,0,0,0]"), "out_of_bounds", "/blockers/0/rotation",
         "zero"},
        {BLOCKER("'mesh':'square','size':[1,1,1]"), "duplicate_field", "/blockers/0/size", "both"},
        {BLOCKER("'center':[1,1,1]"), "missing_field", "/blockers/0", "size"},
        {BLOCKER("'center':[1,1,1],'size':[1,1,1],'scale':[2,2,2]"), "unknown_field",
         "/blockers/0/scale", "mesh"},
    };
    client *world = world_from(shared_server_with_key(), LEVEL);
    const char *before = call(world, "GET export")->body;
    for (size_t row = 0; row < COUNT(rows); row++) {
        trying("%s", rows[row][0]);
        expect_status(call(world, "PUT . {'public':1,%s}", rows[row][0]), 422,
                      "{'findings':[{'code':'%s','pointer':'%s','message':'~%s'}]}", rows[row][1],
                      rows[row][2], rows[row][3]);
    }
    expect_problem(call(world, "PUT blockers/wall"), 400, "missing_field");
    expect_problem(call(world, "PUT blockers/other " WALL), 400, "duplicate_field");
    expect_problem(call(world, "PUT blockers/wall {'mesh':'none'}"), 422, "invalid_document");
    expect_status(call(world, "PUT blockers/wall {'mesh':'square','scale':[0,1,1]}"), 400,
                  "{'code':'out_of_bounds','pointer':'/scale'}");
    assert_string_equal(call(world, "GET export")->body, before);
}

TEST(a_worlds_meshes_count_once_each_and_must_fit_an_export) {
    client *world =
        world_from(server_start(.flags = "--max-triangles 3 --max-document-bytes 400"), LEVEL);
    const char *two = "{" MESH("[0,0,0]", "[0,0,0,0,0,0]") "}";
    expect(call(world, "PUT . " LEVEL), "{}");
    expect(call(world, "PUT blockers/again {'mesh':'square'}"), "{}");
    expect_status(call(world, "PUT . %s", two), 413, "{'detail':'~--max-triangles'}");
    expect_status(call(world, "PUT .?prune=true %s", two), 413, "{'detail':'~--max-triangles'}");
    expect(call(world, "DELETE blockers/again"), "{}");
    expect(call(world, "PUT .?prune=true %s", two), "{}");
#define NINE "1e9,1e9,1e9,1e9,1e9,1e9,1e9,1e9,1e9"
#define WIDE "PUT . {'meshes':[{'id':'%s','vertices':[" NINE "," NINE "],'triangles':[]}]}"
    expect(call(world, WIDE, "a"), "{}");
    expect_status(call(world, WIDE, "b"), 413, "{'detail':'~--max-document-bytes'}");
}

// A wavy sheet across the x axis, with 2 × side² triangles.
static char *sheet(int side, size_t *size) {
    char *document;
    FILE *out = open_memstream(&document, size);
    fputs("{\"meshes\":[{\"id\":\"square\",\"vertices\":[", out);
    for (int i = 0; i < (side + 1) * (side + 1); i++) {
        fprintf(out, "%s%d.25,%d,%d", i ? "," : "", i % 7, i % (side + 1) - side / 2,
                i / (side + 1) - side / 2);
    }
    fputs("],\"triangles\":[", out);
    for (int i = 0; i < side * side; i++) {
        int at = i + i / side;
        fprintf(out, "%s%d,%d,%d,%d,%d,%d", i ? "," : "", at, at + 1, at + side + 1, at + 1,
                at + side + 1, at + side + 2);
    }
    fputs("]}]}", out);
    fclose(out);
    return document;
}

TEST(a_mesh_of_megabytes_comes_back_whole_after_a_crash_and_costs_a_player_its_size) {
    server *own = server_start(.key = shared_server_with_key()->options.key,
                               .flags = "--player-rate 1 --player-burst 2");
    client *world = world_from(own, LEVEL);
    size_t size;
    char *document = sheet(220, &size);
    assert_true(size > 2 << 20);
    expect(call_with_bytes(world, "PUT", ".", document, size), "{'findings':[]}");
    server_restart(own);
    assert_true(is_blocked(world));
    client *ada = as_role(world, "player", "ada");
    const answer *got = call(ada, "GET meshes/square");
    assert_int_equal(got->size, size - strlen("{'meshes':[]}"));
    assert_memory_equal(got->body, document + strlen("{'meshes':["), got->size);
    expect_problem(call(ada, "GET meshes/square"), 429, "rate_limited");
    assert_non_null(strstr(call(world, "GET export")->body, got->body));
    free(document);
}
