// What `check` says of numbers, loot and triggers.
#include "blackbox.h"

#define O "{'id':'o','preset':"
#define GROUP(preset, effect) \
    "{'id':'o#','preset':'" preset "','tags':['g'],'effects':[" effect "]}"

static const answer *findings_of(const char *objects) {
    return part_at(
        call(client_of(shared_server(), NULL), "POST /v1/check {'objects':[%s]}", objects),
        "findings");
}

static bool has_finding(const char *objects, const char *code) {
    return strstr(findings_of(objects)->body, text("\"%s\"", code)) != NULL;
}

static const char *nested(size_t depth) {
    return text(O "'instant','loot':[%s{'item':'a'}%s]}", repeated(depth, "{'oneOf':[", ""),
                repeated(depth, "]}", ""));
}

TEST(each_mistake_has_one_finding_at_its_place) {
    const char *const rows[][3] = {
        {O "'instant','loot':[{'item':'a','count':-1}]}", "out_of_bounds", "loot/0/count"},
        {O "'instant','loot':[{'item':'a','count':5,'upTo':4}]}", "out_of_bounds", "loot/0/upTo"},
        {O "'instant','loot':[{'oneOf':[{'weight':-1},{}]}]}", "out_of_bounds",
         "loot/0/oneOf/0/weight"},
        {nested(9), "out_of_bounds", "loot"},
        {O "'instant','loot':[{'item':'a','count':2147483647},{'oneOf':[{'item':'a'}]}]}",
         "out_of_bounds", "loot"},
        {text(O "'instant','loot':[%s]}",
              repeated(40, text("{'item':'#%s'}", repeated(100, "x", "")), ",")),
         "out_of_bounds", "loot"},
        {text(O "'instant','loot':[%s]}",
              repeated(2, text("{'oneOf':[%s]}", repeated(512, "{}", ",")), ",")),
         "out_of_bounds", "loot"},
        {O "'instant','loot':[{'item':'a','oneOf':[{}]}]}", "wrong_type", "loot/0/oneOf"},
        {O "'instant','loot':[{'oneOf':[{'item':'a','weight':0}]}]}", "zero_weights",
         "loot/0/oneOf"},
        {O "'pickup','item':'a','loot':[{'item':'b'}]}", "item_and_loot", "loot"},
        {O
         "'instant','cost':[{'tag':'c','count':2147483647},{'tag':'c'}],'effects':[{'do':'add_tag',"
         "'tag':'c','amount':1}]}",
         "out_of_bounds", "cost"},
        {O "'instant','cost':[{'tag':'c'}]}", "outside_currency", "cost"},
        {O "'instant','cost':[{'tag':'coins'}],'effects':[{'do':'add_tag','tag':'coin'}]}",
         "unpayable_cost", "cost"},
        {O "'instant','cost':[{'tag':'c','count':2}],'effects':[{'do':'add_tag','tag':'c'}]}",
         "unpayable_cost", "cost"},
        {O
         "'instant','cost':[{'tag':'c'}],'requires':{'not':{'tag':'c'}},'effects':[{'do':'add_tag',"
         "'tag':'c'}]}",
         "unpayable_cost", "cost"},
        {O "'counter','min':3,'max':2}", "out_of_bounds", "max"},
        {O "'counter','max':2,'initial':3}", "clamped", "initial"},
        {O "'counter','max':2,'restoreTo':3}", "clamped", "restoreTo"},
        {O "'door','commands':[{'step':2}]}", "unknown_field", "commands/0/step"},
        {O "'door','requires':{'input':'a'}}", "unguarded_code", "requires"},
        {O "'door','variants':[{'when':{'not':{'input':'a'}}}]}", "unknown_field",
         "variants/0/when/not/input"},
        {O "'door','requires':{'count':{'tag':'a'}}}", "missing_field", "requires/count"},
        {O "'door','requires':{'atLeast':2,'atMost':1}}", "no_effect", "requires/atMost"},
        {O "'door','autoCloseWhen':{'equals':1}}", "no_effect", "autoCloseWhen"},
        {O "'door','autoCloseMs':1,'autoCloseWhen':{'object':'x'}}", "unknown_target",
         "autoCloseWhen/object"},
        {O "'door','effects':[{'do':'open','where':{'object':'x'}}]}", "unknown_target",
         "effects/0/where/object"},
        {O "'door','effects':[{'do':'add'}]}", "missing_field", "effects/0"},
        {O "'door','effects':[{'do':'add_tag','tag':'a','amount':-1}]}", "out_of_bounds",
         "effects/0/amount"},
        {O "'door','commands':[{'effects':[{'on':'fired','do':'open'}]}]}", "wrong_type",
         "commands/0/effects/0/on"},
        {O "'door','effects':[{'on':'fired','do':'fire'}]}", "effect_cycle", "effects/0"},
        {O "'door','effects':[{'on':'fired','do':'toggle'},{'on':'changed','do':'fire'}]}",
         "effect_cycle", "effects/0"},
        {O "'door','effects':[{'on':'fired','do':'fire','afterMs':1},{'on':'fired','do':'fire',"
           "'afterMs':2}]}",
         "effect_cycle", "effects/1"},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        trying("%.200s", rows[i][0]);
        expect(findings_of(rows[i][0]), "[{'code':'%s','pointer':'/objects/0/%s','line':1}]",
               rows[i][1], rows[i][2]);
    }
}

TEST(what_is_sound_has_none) {
    const char *const rows[] = {
        nested(8),
        O "'pickup','loot':[{'item':'a','count':2147483647},{'item':'b','count':2147483647}]}",
        O "'door','cooldownMs':1,'requires':{'input':1234}}",
        O "'door','effects':[{'on':'fired','do':'toggle'},{'on':'fired','do':'fire','afterMs':9}]}",
        O "'counter','cost':[{'tag':'c','count':9}],'effects':[{'do':'add_tag','tag':'c','amount':"
          "1}]}",
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        trying("%s", rows[i]);
        expect(findings_of(rows[i]), "[]");
    }
}

TEST(a_seed_is_for_a_manual_clock) {
    client *nowhere = client_of(shared_server(), NULL);
    expect(call(nowhere, "POST /v1/check {'settings':{'seed':0}}"),
           "{'findings':[{'code':'foreseeable_rolls','pointer':'/settings/seed'}]}");
    expect(call(nowhere, "POST /v1/check {'settings':{'seed':0,'clock':'manual'}}"),
           "{'findings':[]}");
}

TEST(fanout_is_reported_only_where_the_limit_is_in_reach) {
    static const struct {
        const char *member;
        size_t count;
        bool is_too_far;
    } rows[] = {
        {GROUP("door", "{'on':'changed','do':'open','targetTag':'g'}"), 1100, false},
        {GROUP("door", "{'on':'changed','do':'toggle','targetTag':'g'}"), 1100, true},
        {GROUP("door", "{'on':'changed','do':'toggle','targetTag':'g'}"), 100, false},
        {GROUP("door", "{'do':'toggle','targetTag':'g'}"), 1100, false},
        {GROUP("door", "{'on':'fired','do':'fire','targetTag':'g'}"), 12, true},
        {GROUP("door", "{'on':'fired','do':'fire','targetTag':'g'}"), 5, false},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        trying("%zu of %s", rows[i].count, rows[i].member);
        assert_int_equal(has_finding(repeated(rows[i].count, rows[i].member, ","), "effect_fanout"),
                         rows[i].is_too_far);
    }
    const char *relays =
        repeated(1100, GROUP("door", "{'on':'fired','do':'toggle','targetTag':'g'}"), ",");
    expect(findings_of(text(
               "%s," O "'door','commands':[{'effects':[{'do':'fire','targetTag':'g'}]}]}", relays)),
           "[{'code':'effect_fanout','pointer':'/objects/1100/commands'}]");
}

TEST(a_bad_table_in_a_request_is_a_400_and_changes_nothing) {
    client *world = world_with(O "'toggle'}");
    expect_status(press(world, "o", "ada", "'override':{'loot':[{'item':'a','upTo':0}]}"), 400,
                  "{'pointer':'/override/loot/0/upTo'}");
    expect_status(call(world, "PUT objects/p {'preset':'door','cost':[{'tag':'a','count':-1}]}"),
                  400, "{'pointer':'/cost/0/count'}");
    expect_events(world, "[]");
}
