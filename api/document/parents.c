// Checks chains of parents, and what effects move, as they would be once the document or the spawn
// had been applied.
#include "document/checker.h"

#include "core/walls.h"

enum { WORK_PER_LINK = 600 };

// What would become of the object with some id.
typedef struct outlook {
    enum { UNKNOWN, DESTROYED, UNPLACED, PLACED } fate;
    dt_bytes parent;
    bool is_left_alone; // Its parent is the one that it has now, and not the document's doing.
} outlook;

static outlook outlook_of(bool has_position, dt_bytes parent, bool is_left_alone) {
    return (outlook){has_position ? PLACED : UNPLACED, parent, is_left_alone};
}

static outlook as_it_is(const dt_object *object) {
    dt_entry entry;
    dt_object_entry(object, &entry);
    return outlook_of(entry.has_position, dt_object_parent(object), true);
}

static outlook as_listed(const dt_checker *checker, dt_bytes bag, const dt_object *object) {
    dt_bytes position = dt_inherited(checker->presets, bag, DT_FIELD_POSITION);
    if (!object) {
        return outlook_of(position.size, dt_first_parent(bag), false);
    }
    dt_bytes parent = dt_bag_bytes(bag, DT_FIELD_PARENT);
    bool has_left =
        !dt_bytes_equal(parent, dt_object_parent(object)) &&
        dt_object_is_authored_at(object, position,
                                 dt_inherited(checker->presets, bag, DT_FIELD_ROTATION), parent);
    return has_left ? as_it_is(object) : outlook_of(position.size, parent, false);
}

// These follow the applier: see put_object in core/rules/applier.c.
static outlook look_up(dt_checker *checker, dt_bytes id) {
    checker->work += WORK_PER_LINK;
    const dt_world *world = checker->world;
    const dt_symbol *symbol = dt_symbols_find(&checker->symbols, DT_NAMESPACE_OBJECT, id);
    const dt_object *object =
        symbol && world ? dt_world_object(world, id) : dt_surviving_object(checker, id);
    bool is_spawn = symbol && !symbol->part.list;
    if (object && (!symbol || (!is_spawn && dt_object_origin(object) == DT_ORIGIN_SINGLE))) {
        return as_it_is(object);
    }
    if (!object && !is_spawn &&
        (dt_symbols_find(&checker->symbols, DT_NAMESPACE_DESTROYED, id) ||
         (world && dt_world_is_destroyed(world, id)) ||
         (world && symbol && dt_bag_integer(dt_checker_bag(checker, symbol), DT_FIELD_ORIGIN)))) {
        return (outlook){DESTROYED};
    }
    return symbol ? as_listed(checker, dt_checker_bag(checker, symbol), object)
                  : (outlook){UNKNOWN};
}

// A document passes over what hangs on a destroyed parent. A call has nothing else to do.
static void check_parent(dt_checker *checker, dt_bytes id, const dt_path *path) {
    outlook parent = look_up(checker, id);
    if (parent.fate == UNPLACED) {
        dt_checker_report(checker, path, DT_FINDING_UNKNOWN_PARENT,
                          "parent names \"%.*s\", which has no position. Give it one.",
                          DT_QUOTE(id));
    } else if (parent.fate == UNKNOWN || (parent.fate == DESTROYED && !checker->part.list)) {
        dt_checker_report(checker, path, DT_FINDING_UNKNOWN_PARENT,
                          "parent names \"%.*s\", but there is no such object. Correct the id, or "
                          "add the object.",
                          DT_QUOTE(id));
    }
}

void dt_check_blocker_parent(dt_checker *checker, dt_bytes bag) {
    dt_bytes parent = dt_bag_bytes(bag, DT_BLOCKER_PARENT);
    dt_bytes id = dt_bag_bytes(bag, DT_BLOCKER_ID);
    bool is_passed_over = checker->part.list && checker->world &&
                          (dt_world_blocker_is_destroyed(checker->world, id) ||
                           dt_bag_integer(bag, DT_BLOCKER_ORIGIN));
    if (parent.size && !is_passed_over) {
        check_parent(checker, parent, DT_MEMBER_OF(NULL, "parent"));
    }
}

static bool moves(const dt_effect *effect) {
    return effect->action == DT_DO_MOVE || effect->action == DT_DO_CARRY;
}

void dt_check_moved_target(dt_checker *checker, const dt_effect *effect, const dt_path *path) {
    if (moves(effect) && effect->target.size && look_up(checker, effect->target).fate == UNPLACED) {
        dt_checker_report(
            checker, path, DT_FINDING_NO_EFFECT,
            "the target \"%.*s\" has no position, so %s does nothing to it. Give it one.",
            DT_QUOTE(effect->target), dt_name(&dt_action_names, effect->action));
    }
}

static bool moves_its_source(dt_bytes effects) {
    DT_EACH_ITEM (bag, effects) {
        dt_effect effect = {0};
        dt_unpack_over(&dt_effect_shape, bag, &effect);
        if (moves(&effect) && !effect.target.size && !effect.target_tag.size) {
            return true;
        }
    }
    return false;
}

void dt_check_own_moves(dt_checker *checker, const dt_design *design) {
    if (DT_GIVEN(&design->fields, DT_FIELD_POSITION)) {
        return;
    }
    bool is_moved = moves_its_source(design->fields.effects);
    for (size_t i = 0; !is_moved && i < design->command_count; i++) {
        is_moved = moves_its_source(design->commands[i].params.effects);
    }
    if (is_moved) {
        dt_checker_report(checker, NULL, DT_FINDING_NO_EFFECT,
                          "an effect moves or carries it, but it has no position. Give it one, or "
                          "give the effect a target.");
    }
}

// Of the descendants that are left alone. Each of the others has a check of its own.
static int height_of(dt_checker *checker, dt_bytes id, int depth) {
    const dt_world *world = depth < DT_ANCESTORS_MAX ? checker->world : NULL;
    int height = 0;
    for (const dt_object *child = NULL; world && (child = dt_world_next_child(world, id, child));) {
        if (look_up(checker, dt_object_id(child)).is_left_alone) {
            int below = 1 + height_of(checker, dt_object_id(child), depth + 1);
            height = below > height ? below : height;
        }
    }
    return height;
}

bool dt_is_in_chain(const dt_checker *checker, dt_bytes bag) {
    const dt_world *world = checker->world;
    return dt_bag_bytes(bag, DT_FIELD_PARENT).size || dt_first_parent(bag).size ||
           (world && (dt_world_next_child(world, checker->id, NULL) ||
                      dt_world_has_blocker_on(world, checker->id)));
}

void dt_check_chain(dt_checker *checker, const dt_symbol *symbol) {
    dt_bytes bag = dt_checker_bag(checker, symbol);
    outlook own = dt_is_in_chain(checker, bag) ? look_up(checker, symbol->id) : (outlook){UNKNOWN};
    if (own.fate < UNPLACED || own.is_left_alone) {
        return;
    }
    bool is_saved = !dt_bytes_equal(own.parent, dt_bag_bytes(bag, DT_FIELD_PARENT));
    const dt_path *path = DT_MEMBER_OF(is_saved ? DT_MEMBER_OF(NULL, "state") : NULL, "parent");
    int height = height_of(checker, symbol->id, 0);
    if (own.fate == UNPLACED && (height || (checker->world && !checker->prune &&
                                            dt_world_has_blocker_on(checker->world, symbol->id)))) {
        dt_checker_report(checker, NULL, DT_FINDING_UNKNOWN_PARENT,
                          "it is a parent, so it needs a position. Give it one, or first take off "
                          "what hangs on it.");
    }
    if (!own.parent.size) {
        return;
    }
    check_parent(checker, own.parent, path);
    if (own.fate == UNPLACED && !dt_inherited(checker->presets, bag, DT_FIELD_POINTS).size) {
        dt_checker_report(checker, path, DT_FINDING_NO_EFFECT,
                          "it has a parent but no position, so it can be used from anywhere. Give "
                          "it one; [0, 0, 0] is where the parent is.");
    }
    int depth = 0;
    dt_bytes id = own.parent;
    for (; id.size && depth <= DT_ANCESTORS_MAX && !dt_bytes_equal(id, symbol->id); depth++) {
        id = look_up(checker, id).parent;
    }
    if (dt_bytes_equal(id, symbol->id)) {
        dt_checker_report(
            checker, path, DT_FINDING_PARENT_CYCLE,
            "the chain of parents through \"%.*s\" leads back to this object. Make it "
            "end at one that has no parent.",
            DT_QUOTE(own.parent));
    } else if (depth + height > DT_ANCESTORS_MAX) {
        dt_checker_report(checker, path, DT_FINDING_PARENT_CYCLE,
                          "the chain of parents through \"%.*s\" is more than %d long. Hang the "
                          "object higher up.",
                          DT_QUOTE(own.parent), DT_ANCESTORS_MAX);
    }
}
