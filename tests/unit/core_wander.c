#include "core_wander.h"

#include <stdio.h>

static const char *const objects[] = {"door",  "door",  "lever", "key",  "coin", "chest", "chest",
                                      "vault", "vault", "bench", "lamp", "lamp", "extra"};

static const char *workshop(void) {
    static char text[8192];
    if (!text[0]) {
        FILE *file = fopen("tests/fixtures/workshop.json", "r");
        MUST(file && fread(text, 1, sizeof text - 1, file) && feof(file));
        fclose(file);
    }
    return text;
}

sandbox *wander_start(void) {
    sandbox *box = sandbox_create();
    box->limits.retry_window_ms = 3000;
    box->limits.backlog = 3;
    EXPECT(play_apply(box, false, "%s", workshop()), "%s", "");
    return box;
}

const char *wander_actor(void) {
    static const char *const actors[] = {"ada", "bob", "cy", "di", "eve"};
    return PLAY_PICK(actors);
}

const char *wander_pose(void) {
    static char pose[128];
    int spread = play_roll(4) ? 100 : 320;
    int numbers[4];
    for (size_t i = 0; i < DT_COUNT(numbers); i++) {
        numbers[i] = play_roll(2 * spread + 1) - spread;
    }
    snprintf(pose, sizeof pose, "'pose':{'position':[%d,%d,0],'facing':[%d,%d,0],'speed':%d}",
             numbers[0], numbers[1], numbers[2], numbers[3], numbers[0] % 5 ? 0 : 200);
    return pose;
}

static void press(sandbox *box, const char *object, const char *actor) {
    static const char *const extras[] = {"", "", "", "'tags':['key'],", "'override':{'taps':2},"};
    const dt_object *found = dt_world_object(box->world, dt_string(object));
    dt_bytes command = {0};
    if (found && play_roll(2)) {
        const dt_design *design = dt_object_design(found);
        command = design->commands[play_roll((int)design->command_count)].params.id;
    }
    const char *extra = PLAY_PICK(extras);
    int id = play_roll(40);
    play(box, "press", "'object':'%s','actor':'%s','command':'%.*s','requestId':'%d',%s%s", object,
         actor, DT_PRINT(command), id, extra, id % 3 ? "" : wander_pose());
}

static void call_run(sandbox *box, const char *object, const char *actor) {
    static const char *const ops[] = {"cancel", "commit", "commit", "arrive", "renew"};
    play(box, "get_actor", "'actor':'%s'", actor);
    dt_bytes own = box->result.has_run ? box->result.run.object : dt_string(object);
    const char *op = PLAY_PICK(ops);
    if (op[1] == 'a' && play_roll(3) == 0) {
        play(box, op, "'object':'%.*s','actor':'%s','press':'%d'", DT_PRINT(own), actor,
             play_roll(40));
    } else {
        play(box, op, "'object':'%.*s','actor':'%s'", DT_PRINT(own), actor);
    }
}

static void redefine(sandbox *box, const char *object) {
    static const char *const definitions[] = {
        "'preset':'heavy','position':[20,20,0],'autoCloseMs':100,'name':'Hatch'",
        "'preset':'pickup','item':'ore','mode':'destroy','state':{'value':1},'position':[0,9,0]",
        "'preset':'lever','claim':'queue','travelMs':300,'commands':[{'enabled':false},{'id':'b'}]",
    };
    switch (play_roll(6)) {
    case 0:
        play(box, "remove", "'object':'%s'", play_roll(4) ? "extra" : object);
        break;
    case 1:
        play_apply(box, false,
                   "{'presets':[{'id':'heavy','extends':'door','holdMs':%d},"
                   "{'id':'spare','extends':'hold'}],'objects':[{'id':'extra','preset':'spare'}],"
                   "'blockers':[{'id':'post','center':[40,0,0],'size':[5,5,5]}],'public':1}",
                   play_roll(3) * 200);
        break;
    case 2:
        play_apply(box, play_roll(2), "%s", workshop());
        break;
    default:
        object = play_roll(4) ? "extra" : object;
        play(box, "spawn", "'object':'%s',%s", object, PLAY_PICK(definitions));
    }
}

static void consume(sandbox *box) {
    char cursor[DT_STAMP_BYTES_MAX];
    dt_stamp at = dt_world_cursor(box->world);
    at.number -= play_roll((int)at.number / 4 + 1);
    int consumer = play_roll(2);
    play(box, "ack", "'consumer':'%d'", consumer);
    play(box, "ack", "'consumer':'%d','cursor':'%.*s'", consumer,
         (int)dt_stamp_write(cursor, at, DT_CURSOR_MARK), cursor);
}

// Each statement rolls at most once, since the order of a call's arguments is the compiler's.
void wander_step(sandbox *box) {
    const char *object = PLAY_PICK(objects);
    const char *actor = wander_actor();
    int roll = play_roll(100);
    if (roll < 45) {
        press(box, object, actor);
    } else if (roll < 60) {
        call_run(box, object, actor);
    } else if (roll < 78) {
        play_wait(box, play_roll(8) * 50LL);
    } else if (roll < 86) {
        play(box, "actor", "'actor':'%s','%s':['key'],%s", actor,
             roll % 2 ? "addTags" : "removeTags", wander_pose());
    } else if (roll < 92) {
        play(box, "set", "'object':'%s','value':%d,'enabled':%s", object, play_roll(4),
             roll > 86 ? "true" : "false");
    } else if (roll < 94) {
        play(box, roll % 2 ? "leave" : "disconnect", "'actor':'%s'", actor);
    } else if (roll < 97) {
        consume(box);
    } else {
        redefine(box, object);
    }
}
