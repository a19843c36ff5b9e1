// The prompt for the focus. Whether a command is usable is the press's own judgement.
#include "query/focus.h"

// A command with no point of its own ranks at the object, but is on every point's prompt.
bool dt_offer_at(const dt_focus_call *call, const dt_contender *at, const dt_command *command,
                 bool for_ranking, dt_offer *offer) {
    const dt_object *object = at->object;
    const dt_design *design = dt_design_of(object);
    dt_bytes point = dt_point_of(at);
    dt_attempt attempt = call->attempt;
    attempt.reacher.skips_sight = for_ranking;
    dt_resolve_params(call->world, at->object, command, &attempt, offer);
    const dt_definition *params = offer->params;
    bool is_placed = dt_design_point(design, params->point) != NULL;
    // Only the `surface` call can ask of an object that is nowhere. It gets every command.
    if (!point.size && !object->spec->has_position) {
        attempt.point = point;
    } else if (dt_params_roam(design, params) || (!is_placed && !object->spec->has_position)) {
        attempt.point = dt_params_suit_point(params, point) ? point : (dt_bytes){0};
        if (!point.size) {
            return false;
        }
    } else if (is_placed ? !dt_bytes_equal(params->point, point) : for_ranking && point.size) {
        return false;
    }
    dt_judge(call->world, at->object, &attempt, offer);
    return !offer->hidden;
}

static bool is_better(const dt_prompt *a, const dt_prompt *b) {
    if (!a->reason != !b->reason) {
        return !a->reason;
    }
    return a->priority != b->priority ? a->priority > b->priority : a->listed_at < b->listed_at;
}

static void add_prompt(dt_focus_call *call, const dt_object *object, const dt_offer *offer) {
    const dt_definition *params = offer->params;
    bool has_point = dt_design_point(dt_design_of(object), offer->point) != NULL;
    dt_prompt prompt = {
        .id = params->id,
        .prompt = params->prompt,
        .icon = params->icon,
        .binding = params->binding,
        .point = has_point ? offer->point : (dt_bytes){0},
        .public_json = params->public_json,
        .cost = params->cost,
        .needs_input = dt_needs_input(dt_design_of(object), params),
        .priority = params->priority,
        .listed_at = offer->command->listed_at,
        .hold_ms = params->hold_ms,
        .taps = params->taps,
        .reason = offer->reason,
        .cause = offer->cause,
        .text = dt_refusal_text(offer->reason, params),
        .retry_after_ms = offer->retry_after_ms,
    };
    if (!dt_buffer_reserve(&call->space->prompts, sizeof prompt)) {
        return;
    }
    dt_prompt *prompts = DT_ARRAY(call->space->prompts, dt_prompt);
    size_t place = DT_LENGTH(call->space->prompts, dt_prompt);
    for (; place && is_better(&prompt, &prompts[place - 1]); place--) {
        prompts[place] = prompts[place - 1];
    }
    prompts[place] = prompt;
    call->space->prompts.size += sizeof prompt;
}

static double progress_of(const dt_run_view *run, int64_t now) {
    double done = (double)(now - run->stage_start);
    double whole = (double)(run->stage_end - run->stage_start);
    if (run->stage == DT_STAGE_INPUT && run->taps < run->taps_needed) {
        done = (double)run->taps;
        whole = (double)run->taps_needed;
    } else if (run->stage == DT_STAGE_INPUT && run->is_coop) {
        done = (double)run->progress_ms + (double)run->rate * (double)(now - run->progress_at);
        whole = (double)run->hold_ms;
    }
    if (whole <= 0 || done <= 0) {
        return 0;
    }
    return done < whole ? done / whole : 1;
}

void dt_draw_surface(dt_focus_call *call, const dt_contender *at) {
    dt_focus *focus = &call->space->focus;
    const dt_run *run = call->attempt.run;
    if ((focus->has_run = run != NULL)) {
        dt_run_show(run, &focus->run);
        focus->progress = progress_of(&focus->run, dt_now(call->world));
        focus->cancellable =
            dt_is_uncommitted(run) && dt_may_cancel(run, call->request->trusted, DT_REASON_NONE);
    }
    focus->page = focus->pages = 1;
    if (!at) {
        return;
    }
    const dt_design *design = dt_design_of(at->object);
    dt_layout_text(design, focus->layout);
    for (size_t i = 0; i < design->command_count; i++) {
        dt_offer offer;
        if (dt_offer_at(call, at, &design->commands[i], false, &offer)) {
            add_prompt(call, at->object, &offer);
        }
    }
    int64_t count = (int64_t)DT_LENGTH(call->space->prompts, dt_prompt);
    int64_t size = call->ranker.profile.page_size;
    if (count) {
        focus->pages = (count + size - 1) / size;
        dt_raise(&focus->page, call->request->fields.page);
        focus->page = focus->page < focus->pages ? focus->page : focus->pages;
        int64_t first = (focus->page - 1) * size;
        focus->prompts = DT_ARRAY(call->space->prompts, dt_prompt) + first;
        focus->prompt_count = (size_t)(count - first < size ? count - first : size);
    }
}
