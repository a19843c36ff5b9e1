// Random worlds that use every feature. Tags are z (zones), g (groups that effects act on) and
// t (actors' tags). The presets p0, p1 and p2 are always a door, a lever and a pickup.
#include "api/json.h"
#include "places.h"

enum { COLUMNS = 6, SPACING = 150 };

static void write_id(dt_buffer *out, int object) {
    DT_JSON_RAW(out, "\"o");
    dt_json_integer(out, object);
    DT_JSON_RAW(out, "\"");
}

static void write_self(dt_buffer *out) {
    write_id(out, subject);
}

static void write_any(dt_buffer *out) {
    write_id(out, below(sim.object_count));
}

// Sometimes one that no document has.
static void write_target(dt_buffer *out) {
    write_id(out, LOOT_COUNT + below(sim.object_count + 1 - LOOT_COUNT));
}

static void write_place(dt_buffer *out, int spread) {
    DT_JSON_RAW(out, "[");
    dt_json_integer(out, subject % COLUMNS * SPACING + below(2 * spread + 1) - spread);
    DT_JSON_RAW(out, ",");
    dt_json_integer(out, subject / COLUMNS * SPACING + below(2 * spread + 1) - spread);
    DT_JSON_RAW(out, ",0]");
}

static void write_here(dt_buffer *out) {
    write_place(out, 0);
}

static void write_near(dt_buffer *out) {
    write_place(out, (int)PICK(0, 3, 80, 80, 400));
}

static void write_definition(dt_buffer *out) {
    say(out, subject < LOOT_COUNT ? "<loot>" : one_in(4) ? "(<zone>|<trigger>)" : "<thing>");
    say(out, "<ownParent>");
}

// An object's definition follows from a seed of its own, so that most are the same in the next
// document, as they would be after an edit.
static void write_objects(dt_buffer *out) {
    for (subject = 0; subject < sim.object_count; subject++) {
        if (subject && !is_a_parent(subject) && one_in(12)) {
            continue;
        }
        uint64_t own = sim.edition + (uint64_t)subject * 7 + (uint64_t)PICK(0, 0, 0, 0, 0, 1, 2);
        uint64_t next = draw();
        seed_chance(own);
        say(out, ",{'id':<self>,<definition>}");
        seed_chance(next);
    }
    subject = 0;
}

static void write_expiry(dt_buffer *out) {
    say(out, sim.worlds_expire ? "?50(,'expireAfterMs':(300|2000|20000))" : "");
}

const phrase grammar[] = {
    {"pose", "{'position':<near>?70(,'facing':[(1|-1|0),(1|-1),0])?10(,'eye':<near>)"
             "?20(,'speed':(0|5|500))<anyParent>}"},
    {"ownParent", .write = write_own_parent},
    {"anyParent", .write = write_any_parent},
    {"position", .write = write_position},
    {"placed", ",'position':<here>?40(,'facing':[0,1,0])?10(,'rotation':<turn>)"},
    {"turn", "([0,0,0,1]|[0,0,1,0]|[0,0,0.6,0.8]|[1,2,3,-4])"},
    {"destination",
     "(,'position':<near>?30(,'rotation':<turn>)|,'rotation':<turn>|,'position':<here>)"
     "?60(,'durationMs':<ms>)"},
    {"near", .write = write_near},
    {"self", .write = write_self},
    {"any", .write = write_any},
    {"here", .write = write_here},
    {"target", .write = write_target},
    {"definition", .write = write_definition},
    {"objects", .write = write_objects},
    {"expiry", .write = write_expiry},
    {"ms", "(1|40|100|100|250|400|1000|2000)"},
    {"value", "(0|0|1|1|2|3|~20|-1|2147483647|2147483646)"},
    {"document", "{'settings':{?30(,'clock':'manual')<settings>}<contents>}"},
    {"revision", "{'settings':{<settings>}<contents>}"},
    {"settings", "<expiry>?30(,'publicRuns':true)?70(,'trustPlayerPose':true)?20(,'guests':true)"
                 "?40(,'auditMs':60000)"
                 "?5(,'requirePose':true)?30(,'poseTtlMs':<ms>)?10(,'reachTolerance':0)"
                 "?30(,'seed':~99)?5(,'unitsPerMeter':(50|200))?20(,'detection':<profile>)"},
    {"profile", "{?50(,'ranking':'weighted')?50(,'coneDegrees':360)?30(,'pageSize':1)"
                "?30(,'gatherMs':0)?20(,'channel':'walls')?20(,'maxCandidates':2)}"},
    {"contents",
     "?30(,'custom':{'n':~9})?30(,'public':[~9]),'presets':[{'id':'p0','extends':'door'?20(<door>)}"
     ",{'id':'p1','extends':'lever'?20(<terms>)},{'id':'p2','extends':'pickup'?20(<pickup>)}"
     "?30(,{'id':'p3','extends':'p0'<terms>})],'blockers':[?30(,{'id':'b0'<blocker>})"
     "?30(,{'id':'b1'<blocker>})],'objects':[<objects>]?20(,'actors':[{'id':'a0','tags':['t0']}])"
     "?10(,'destroyed':[<target>]),'meshes':[{'id':'m0'<mesh>}?40(,{'id':'m1'<mesh>})]"},
    {"mesh", ",'vertices':[0,-99,-50,0,~200,-50,~9.5,0,250,30,~200,250],'triangles':[0,1,2"
             "?70(,1,2,3)?20(,~3,~3,~3,0,1,3,0,2,3,1,1,1)]"},
    {"blocker",
     ",'center':[~600,~300,0](,'size':[20,~200,200]|,'mesh':'m0'?40(,'scale':[1,-2,0.5]))"
     "?30(,'rotation':[0,0,0.6,0.8])"
     "?30(,'channel':'walls')?50(,'object':<any>)<anyParent>"},
    {"loot",
     "'preset':('pickup'|'p2'),'item':'gold','respawnMs':<ms>?50(,'graceMs':(0|40|400))"
     "?10(,'mode':('disable'|'destroy'))?60(,'claim':'shared'|,'claim':'shared'|<claim>)"
     "?70(,'tags':['z~3'])<looks>?70(<terms>)?20(,'effects':[{<effect>,'target':<target>}])"},
    {"lid", "{'on':'changed','when':{'mask':1},'do':('enable'|'enable'|'restock'),'target':'o~3'},"
            "{'on':'changed','when':{'mask':1,'equals':0},'do':'disable','target':'o~3'}"},
    {"thing", "(<kind>)?50(<claim>)?70(,'tags':[?70(,'z~3')?40(,'g~2')])<looks>?30(,'item':'gem')"
              "?3(,'enabled':false)?5(,'state':{'value':<value>?50(,'serial':1~9)})"
              "(<terms>|<terms>|<terms><commands>|<commands>|)"
              "?50(,'effects':[(<lid>|<ownEffect>|<ownEffect>|<ownEffect>|<link>,<link>|<payday>)"
              "?40(,<ownEffect>)])"},
    {"zone", "'preset':'zone'<area>?30(,'name':'Picky','requires':<test>)"},
    {"trigger",
     "(<kind>)?50(<claim>)<area>?80(,'commands':[{'id':'step','touch':true?60(<command>)},"
     "{'id':'use'<command>}])"},
    {"area", ",'position':<here>,'area':({'radius':(40|200|900)}|{'size':[(0|4|300),600,200]})"
             "?70(,'tags':[?70(,'z~3')?40(,'g~2')])?60(,'effects':[?70(,<passage>)?50(,<passage>)"
             "?30(,<ownEffect>)])"},
    {"passage", "{'on':('entered'|'left'),<effect><aim>}"},
    {"kind", "('preset':('instant'|'hold')|'preset':'toggle'?30(,'initial':1)?30(,'travelMs':<ms>)"
             "|'preset':('door'|'p0')<door>|'preset':('door'|'p0')<door>"
             "|'preset':('lever'|'p1'),'positions':(2|3|16)?20(,'wrap':false)?30(,'travelMs':<ms>)"
             "|'preset':'counter','max':~3?30(,'step':-1)?50(,'restoreMs':<ms>,'restoreTo':0)"
             "|'preset':('pickup'|'p2')<pickup>)"},
    {"door", "?20(,'open':true)?20(,'locked':true)?30(,'autoCloseMs':<ms>)?10(,'autoLockMs':<ms>)"
             "?30(,'travelMs':<ms>)?10(,'autoCloseWhen':{'object':<any>,'equals':0})"},
    {"pickup", ",'respawnMs':(0|<ms>)?50(,'graceMs':(0|<ms>))?20(,'mode':('disable'|'destroy'))"},
    {"claim",
     ",'claim':('queue'|'queue'|'shared'|'exclusive')?40(,'claimScope':('point'|'command'))"
     "?30(,'queueSize':~3),'turnMs':<ms>"},
    {"looks", "<position>?20(,'name':'Name ~9')"
              "?40(,'points':[{'id':'left','position':<near>},{'id':'right','position':<here>}])"
              "?10(,'range':(60|900))?10(,'lineOfSight':false)?10(,'custom':~9)?10(,'public':~9)"},
    {"commands", ",'commands':[{'id':'use'<command>},{'id':'alt','binding':'b'<command>}"
                 "?30(,{'id':'knock','operates':false<command>})]"},
    {"command", "?70(<terms>)?30(,'priority':~3)?15(,'point':('left'|'right'))?5(,'enabled':false)"
                "?30(,'effects':[{?30(,'on':('started'|'cancelled')),<effect><aim>}])"},
    {"terms",
     ",'timeoutMs':(400|1000|3000)(<input>|<input>|)?40(,'payload':<payload>)"
     "?12(,'approach':{'spot':<here>?50(,'facing':[1,1,0])?50(,'stallMs':<ms>)"
     "?30(,'mode':('face_only'|'move_only'))})?30(<cooldown>)?10(,'cancelByAbility':false)"
     "?10(,'cost':<cost>)?10(,'loot':<drops>)"
     "?10(,'restrictions':{'lockCamera':true})?15(,'requires':(<condition>|<condition>|<code>)"
     "?30(,'hidden':true|,'deniedText':'No'))?10(,'variants':[{'when':<condition><other>}])"},
    {"input", "(,'holdMs':<ms>?30(,'cancelOnMove':true)|,'holdMs':<ms>?20(,'taps':2)"
              "|,'taps':(2|3),'tapWindowMs':<ms>|,'holdMs':<ms>,'coop':{'min':(1|2|2|3)"
              "?50(,'max':4)?60(,'onRelease':('keep'|'decay'))?30(,'points':true)})"},
    {"other",
     "(,'holdMs':(0|<ms>)|,'payload':<payload>|,'taps':2|<cooldown>|,'priority':5|,'cost':<cost>)"},
    {"cooldown", ",'cooldownMs':<ms>?30(,'cooldownOnCancel':true)?30(,'cooldownPerActor':true)"
                 "?40(,'cooldownScope':('point'|'command'))"},
    {"payload", "({'kind':'delay'?70(,'durationMs':<ms>)}|{'kind':'manual'?50(,'minMs':<ms>)}"
                "|{'kind':'manual'}|{'kind':'event'?80(,'name':'ring','data':[~9])}"
                "|{'kind':'montage','durationMs':<ms>?40(,'commitAtMs':<ms>)?30(,'minMs':40)"
                "?20(,'playRate':2)}|{'kind':'montage','durationMs':1000,'commitAtMs':100}"
                "|{'kind':'ability','name':'dash'})"},
    {"condition", "(<test>|<test>|{'not':<test>}|{'all':[<test>,<test>]}|{'any':[<test>,<test>]})"},
    {"test", "({'tag':'t~3'}|{'side':('front'|'back')}|{'mask':(1|2)?50(,'equals':0)}"
             "|{'count':{'tag':'t~3','atLeast':2}}|{('atLeast'|'atMost'):1}|{'not':{'actor':'a0'}}"
             "|{'object':<any>,('phase':('idle'|'busy')|'equals':~2)})"},
    {"ownEffect", "{?60(,'on':('changed'|'changed'|'started'|'cancelled')),<effect><aim>}"},
    {"aim", "?70(,'target':<target>|,'target':<target>|,'targetTag':'g~2')"},
    {"effect", "('do':'set','value':<value>|'do':('open'|'close'|'lock'|'unlock'|'restock')"
               "|'do':('enable'|'enable'|'disable')?40(,'command':('use'|'alt'))"
               "|('do':'move'<destination>|'do':('carry'|'carry'|'drop'))"
               "|'do':'cooldown','ms':(0|<ms>)|'do':('add_tag'|'remove_tag'),'tag':'t~3')"
               "?30(,'afterMs':(100|250|1000|2000))?20(,'when':<test>)"},
    {"cost", "[{'tag':'t~3'?30(,'count':~4)}?20(,{'tag':'t~3'})]"},
    {"drops", "[{'oneOf':[{'item':'gem','upTo':3},{'weight':(1|9)}]}?50(,{'item':'gold'})]"},
    {"code", "({'input':~2}|{'any':[{'input':~2},<test>]})"},
    {"count", "('do':'add','amount':(1|-1)|'do':('toggle'|'fire'|'fire')"
              "|'do':('add_tag'|'add_tag'|'remove_tag'),'tag':'t~3','amount':(1|3|70))"},
    {"link", "{'on':('committed'|'fired'|'fired'|'changed'|'spawned'),"
             "(<count>|<count>|<count>|<count>|<count>|<count>|<count>|'do':'remove')"
             "(,'target':<target>|,'targetTag':'g~2'?40(,'where':<test>)?40(,'pick':1))}"},
    // Only a commit starts a delay that adds up, since one that a change started could multiply.
    {"payday", "{<count><aim>,'afterMs':<ms>}"},
    {0},
};
