// What an actor is looking at, what its prompt says, and why.
#ifndef DT_CORE_FOCUS_H
#define DT_CORE_FOCUS_H

#include "core/views.h"

enum { DT_LAYOUT_CHARS = 8 };

typedef struct dt_prompt {
    dt_bytes id;
    dt_bytes prompt;
    dt_bytes icon;
    dt_bytes binding;
    dt_bytes point;
    dt_bytes public_json;
    dt_bytes cost;
    bool needs_input;
    int64_t priority;
    uint32_t listed_at;
    int64_t hold_ms;
    int64_t taps;
    dt_reason reason; // What a press would be refused with.
    dt_reason cause;
    dt_bytes text;
    int64_t retry_after_ms;
} dt_prompt;

typedef struct dt_explanation {
    dt_bytes object;
    dt_bytes point;
    double distance;
    double angle_degrees;
    double score;
    bool ranked; // Then `reason` is that of its best command.
    dt_reason reason;
    dt_verdict verdict;
} dt_explanation;

typedef struct dt_focus {
    dt_bytes object; // None when nothing has the focus.
    dt_bytes point;
    dt_bytes visible; // A list of ids, nearest first.
    bool pending;

    const dt_prompt *prompts; // This page's.
    size_t prompt_count;
    int64_t page;
    int64_t pages;
    char layout[DT_LAYOUT_CHARS];
    int64_t valid_ms; // 0 if only the object's state or the actor's tags can change it.
    bool has_run;
    bool cancellable;
    double progress; // Through the run's stage, from 0 to 1.
    dt_run_view run;

    const dt_explanation *explanations;
    size_t explanation_count;
    int64_t pool;
    int64_t candidates;
    int64_t traces;
    int64_t rejections[DT_VERDICTS_COUNT];
} dt_focus;

#endif
