// The schemas of the operations' answers. tests/contract holds the service to them.
import {
    anyJson,
    cost,
    entryMembers,
    id,
    items,
    position,
    runMembers,
    stateMembers,
    tagCounts,
} from './events.mjs';
import { membersOf, messageOperations } from './inputs.mjs';
import {
    boolean,
    integer,
    list,
    number,
    oneOf,
    optional,
    record,
    ref,
    string,
    words,
} from './schema.mjs';
import { fieldsOf, tables } from './tables.mjs';

const findings = list(ref('Finding'));
const events = list(ref('Event'));
const counts = (names) => Object.fromEntries(names.split(' ').map((name) => [name, integer()]));
const byReason = list(ref('ReasonCount'));

const refusal = {
    'reason?': ref('Reason'),
    'cause?': ref('Reason', 'What lies behind the reason.'),
    'text?': string('What the player reads.'),
    'retryAfterMs?': integer('How long until it may succeed, where that is known.'),
};

const written = {
    outcome: words(tables.outcomes, 'What this call did.'),
    ...position,
    'repeat?': boolean('The request id had been used: this is the first outcome.'),
};

const objectWritten = {
    ...written,
    'object?': ref('ObjectState'),
    'run?': ref('Run'),
    'item?': id('With committed: what to grant, once for the run id.'),
    'items?': items,
    'cost?': cost,
    'place?': integer('With queued: the place, from 1.'),
    ...refusal,
};

const revision = integer('From 1.');
const madeFrom = { 'level?': id('The level that it follows.'), 'revision?': revision };
const objectCount = integer('Objects in the world.');

// Each answer's description and members.
const ANSWERS = {
    Write: ['What a write did. A refusal is an answer, not an error.', objectWritten],
    Object: ['An object.', { object: ref('ObjectDetail'), ...position }],
    Spawn: [
        'The object as it now is.',
        {
            ...written,
            'object?': ref('ObjectDetail'),
            'findings?': findings,
            'cost?': cost,
            'paidAs?': ref('RunId', 'The run of the paid event: debit once for it.'),
            ...refusal,
        },
    ],
    Blocker: ['What putting a blocker did.', { ...written, 'findings?': findings }],
    List: [
        'A page of objects, in the order of their ids.',
        {
            objects: list(ref('Entry')),
            'next?': id('The after of the next page; absent on the last.'),
            ...position,
        },
    ],
    Actor: ['An actor, known or not.', { actor: ref('Actor'), ...position }],
    ActorWrite: ['What a write to an actor did.', { ...written, 'actor?': ref('Actor') }],
    Focus: [
        "An actor's focus and what its prompt shows.",
        {
            'focus?': id('The object in focus; absent for none.'),
            'point?': id('The point in focus.'),
            visible: list(id(), 'Worth a marker, and not necessarily usable.'),
            pending: boolean('Some lines of sight are still to be traced.'),
            'surface?': ref('Surface'),
            'explain?': ref('Explanation'),
            ...position,
        },
    ],
    Surface: ["An object's prompt for an actor.", { surface: ref('Surface'), ...position }],
    Run: ['A run.', { run: ref('Run'), ...position }],
    Ack: ['Where the consumer stands.', { ...written, consumer: ref('Consumer') }],
    Time: ["The world's time.", { now: position.now, 'cursor?': position.cursor }],
    Backlog: [
        'The grants and payments that the consumer has not acknowledged.',
        {
            events: list(oneOf(['CommittedEvent', 'PaidEvent'], 'A grant or a payment.')),
            ...position,
            cursor: ref('Cursor', 'What to acknowledge once these are handled.'),
            backlog: integer('How many are unacknowledged in all.'),
        },
    ],
    Deletion: ['It is gone.', { outcome: words(['changed']), ...optional(position) }],
    World: [
        'A world.',
        {
            id: id(),
            ...position,
            objectCount,
            closed: boolean('It takes no new press.'),
            ...madeFrom,
            settings: ref('Settings'),
            blockers: list(ref('Blocker')),
            'public?': anyJson('Any JSON, for everyone.'),
            'custom?': anyJson('Any JSON, for servers.'),
        },
    ],
    Apply: [
        'The world as it now is, and what the document changed.',
        {
            id: id(),
            ...position,
            objectCount,
            ...madeFrom,
            'dryRun?': boolean('Nothing was changed: changes says what would be.'),
            changes: ref('Changes'),
            findings,
        },
    ],
    PutLevel: ["The level's latest revision.", { id: id(), revision, findings }],
    Level: ['A revision of a level.', { id: id(), revision, document: ref('Document') }],
    Levels: [
        'A page of levels, in the order of their ids.',
        {
            levels: list(record('A level.', { id: id(), revision, bytes: integer('As stored.') })),
            'next?': id('The after of the next page; absent on the last.'),
        },
    ],
    Rollout: [
        'What became of the worlds that were behind.',
        {
            revision,
            'dryRun?': boolean('Nothing was changed: the rest says what would be.'),
            updated: integer('How many worlds now have the revision, and did not.'),
            failedCount: integer('How many could not be given it.'),
            failed: list(ref('FailedWorld'), 'The first 1,000 of those.'),
            worlds: list(
                record('A world.', { world: id(), changes: ref('Changes') }),
                'The first 100 that were updated.',
            ),
        },
    ],
    Batch: [
        'One result for each operation, in order.',
        {
            results: list(ref('Result')),
            'events?': { ...events, description: 'With after: the events since then.' },
            'reset?': boolean('after cannot be replayed whole: list the objects again.'),
            ...position,
        },
    ],
    Events: [
        'The events after the cursor.',
        {
            events,
            'reset?': boolean('after cannot be replayed whole: list the objects again.'),
            ...position,
        },
    ],
    Token: [
        'A token for this world.',
        {
            token: string('An HS256 JWT.'),
            role: words(tables.roles),
            'actor?': id(),
            expiresAt: integer('Milliseconds since 1970.'),
        },
    ],
    Stats: [
        'What the world holds, and counts since it was loaded.',
        {
            ...position,
            ...counts('objects destroyed actors runs timers consumers backlog subscribers'),
            ...counts('presses commits cancels refusals repeats'),
            refusalsByReason: byReason,
            pickups: record(
                'What became of pickups.',
                counts('taken alreadyTaken resolved respawned disabled destroyed healed'),
            ),
            effects: record(
                'Effects dropped past --max-effect-steps, and delayed ones past --max-timers.',
                counts('dropped droppedDelays droppedEntries'),
            ),
            focus: record('Focus calls.', counts('calls gathers changes')),
        },
    ],
    Worlds: [
        'A page of worlds, in the order of their ids.',
        {
            worlds: list(
                record('A world.', {
                    id: id(),
                    now: position.now,
                    objectCount,
                    subscriberCount: integer('Open streams, on the node that answers.'),
                    backlog: integer('The most that any consumer has not acknowledged.'),
                    backlogAgeMs: integer('The real time since the oldest of those; 0 with none.'),
                }),
            ),
            'next?': id('The after of the next page; absent on the last.'),
        },
    ],
    Closure: ['What closing or opening did.', { ...written, runs: integer('Those still under way.') }],
    Commits: [
        'A page of commits, newest first.',
        {
            commits: list(ref('Commit')),
            'next?': id('The after of the next page; absent on the last. A page before it may be short.'),
        },
    ],
    Check: ['Every finding, in the order of the text.', { findings }],
};

const ANSWER_OF = {
    press: 'Write',
    cancel: 'Write',
    commit: 'Write',
    arrive: 'Write',
    renew: 'Write',
    set: 'Write',
    fire: 'Write',
    move: 'Write',
    get: 'Object',
    list: 'List',
    spawn: 'Spawn',
    remove: 'Write',
    get_actor: 'Actor',
    actor: 'ActorWrite',
    leave: 'Write',
    disconnect: 'Write',
    focus: 'Focus',
    surface: 'Surface',
    get_run: 'Run',
    ack: 'Ack',
    advance: 'Write',
    time: 'Time',
    filter: 'Time',
    read_consumer: 'Backlog',
    delete_consumer: 'Deletion',
    get_world: 'World',
    apply: 'Apply',
    delete_world: 'Deletion',
    batch: 'Batch',
    events: 'Events',
    tokens: 'Token',
    stats: 'Stats',
    worlds: 'Worlds',
    check: 'Check',
    close: 'Closure',
    open: 'Closure',
    revoke: 'Write',
    commits: 'Commits',
    all_commits: 'Commits',
    put_level: 'PutLevel',
    get_level: 'Level',
    delete_level: 'Deletion',
    levels: 'Levels',
    rollout: 'Rollout',
    put_blocker: 'Blocker',
    remove_blocker: 'Write',
};

/** The name of the schema of an operation's answer. */
export function answerOf(name) {
    if (name === 'export') return 'Document';
    if (name === 'get_mesh') return 'Mesh';
    if (!ANSWERS[ANSWER_OF[name]]) {
        throw new Error(
            `The operation '${name}' has no schema for its answer. In schemas/generate/answers.mjs, ` +
                'describe the answer in ANSWERS and name it in ANSWER_OF.',
        );
    }
    return `${ANSWER_OF[name]}Answer`;
}

const commandFields = (names) =>
    membersOf(
        fieldsOf('command').filter((field) => names.includes(field.name)),
        { withDefault: false },
    );

const shownParams = ['prompt', 'icon', 'binding', 'priority', 'point', 'holdMs', 'taps', 'public'];

const parts = {
    ObjectState: record("An object's state.", { id: id(), ...stateMembers }),
    ObjectDetail: record('An entry with its commands. Conditions and effects are for servers.', {
        ...entryMembers,
        commands: list(ref('CommandDefinition'), 'By priority, with enabled as it is now.'),
        ...commandFields(['requires', 'effects']),
        'min?': integer("A counter's, where it is given."),
        'max?': integer("A counter's, where it is given."),
        'autoCloseWhen?': ref('Condition'),
        'area?': ref('Area'),
    }),
    Actor: record('An actor.', {
        id: id(),
        tags: list(id()),
        'counts?': tagCounts,
        'carried?': list(id(), 'The objects that it carries.'),
        'pose?': ref('Pose', "In the world's frame, even if it has a parent."),
        'run?': ref('Run'),
    }),
    Consumer: record('A durable reader of commits.', {
        name: id(),
        cursor: ref('Cursor', 'What it has acknowledged.'),
        backlog: integer('Commits that it has not.'),
    }),
    Surface: record('What a prompt draws.', {
        commands: list(ref('SurfaceCommand'), "This page's, best first."),
        page: integer('From 1.'),
        pages: integer(),
        more: boolean('There is a later page.'),
        back: boolean('There is an earlier page.'),
        layout: string("A hash of the object's commands, for a press to pass on."),
        'validMs?': integer("When to ask again, if more than the object's state and the actor's tags can change it."),
        'run?': record("The actor's run.", {
            ...runMembers,
            progress: number('From 0 to 1.'),
            cancellable: boolean('Whether this caller may cancel it now.'),
        }),
    }),
    SurfaceCommand: record('A command as it stands for this actor.', {
        id: id(),
        ...commandFields(shownParams),
        'cost?': list(ref('Price'), 'What it would take.'),
        'needsInput?': boolean('A press must bring a code. usable says nothing of that.'),
        pattern: words(['press', 'hold', 'taps']),
        usable: boolean('Whether a press would be admitted.'),
        ...refusal,
    }),
    Explanation: record('Why the focus is what it is.', {
        candidates: list(
            record('A point that was ranked.', {
                object: id(),
                'point?': id(),
                distance: number('From the eye.'),
                angle: number('Degrees off the direction of view.'),
                score: number(),
                usable: boolean(),
                'reason?': ref('Reason', 'Why it is not usable.'),
                verdict: words(tables.verdicts, 'Whether it won, or why it lost.'),
            }),
        ),
        ...counts('pool candidateCount traces microseconds calls gathers focusChanges'),
        rejections: list(
            record('Those left out for one reason.', {
                reason: words(tables.verdicts),
                count: integer(),
            }),
        ),
    }),
    ReasonCount: record('Refusals for one reason.', { reason: ref('Reason'), count: integer() }),
    ChangedObjects: record('Objects that a document changes in one way.', {
        count: integer(),
        ids: list(id(), 'The first 100.'),
    }),
    Changes: record('What a document changes in a world.', {
        added: ref('ChangedObjects'),
        redefined: ref('ChangedObjects'),
        removed: ref('ChangedObjects'),
        settings: boolean("The settings, or the world's custom or public."),
        presets: boolean(),
        blockers: boolean(),
        meshes: boolean(),
    }),
    FailedWorld: record('A world that a rollout could not update.', {
        world: id(),
        findings: list(
            record('A cause.', {
                code: string("A finding's code, or an error's."),
                severity: words(['error']),
                pointer: string("A JSON pointer into the level's document."),
                message: string('What is wrong and what to do.'),
            }),
            'The first 10.',
        ),
    }),
    Finding: record('Something wrong or doubtful in a document.', {
        code: words(tables.findings.map((finding) => finding.name)),
        severity: words([...new Set(tables.findings.map((finding) => finding.severity))]),
        pointer: string('A JSON pointer into the input.'),
        line: integer('From 1.'),
        column: integer('From 1, in characters.'),
        message: string('What is wrong and what to do.'),
    }),
    Problem: record('An error, as in RFC 9457.', {
        type: string('urn:detent:error: and the code.'),
        title: string('What the code means.'),
        status: { type: 'integer', description: 'The HTTP status.' },
        code: words(tables.errors.map((error) => error.name)),
        detail: string('The cause.'),
        'pointer?': string('A JSON pointer into the input.'),
        'retryAfterMs?': { type: 'integer', description: 'Only where waiting may help: how long.' },
        'findings?': findings,
    }),
    Health: record('The service is up.', { status: words(['ok', 'ready']) }),
};

// A batch's result and a socket's reply have the members of their operation's answer.
const inMessages = [
    ...new Set(messageOperations.map(({ name }) => answerOf(name).replace(/Answer$/, ''))),
];
const failure = ['The operation failed.', { error: ref('Problem') }];
const echo = { type: words(['reply']), 'requestId?': id('That of the operation.') };
const reply = ([description, members]) => record(description, { ...echo, ...members });

export const answerSchemas = {
    ...parts,
    ...Object.fromEntries(
        Object.entries(ANSWERS).map(([name, answer]) => [`${name}Answer`, record(...answer)]),
    ),
    ErrorAnswer: record(...failure),
    Result: {
        description: 'The answer that the operation has over REST, or its error.',
        anyOf: [...inMessages, 'Error'].map((name) => ref(`${name}Answer`)),
    },
    ...Object.fromEntries(inMessages.map((name) => [`${name}Reply`, reply(ANSWERS[name])])),
    ErrorReply: reply(failure),
    ReplyMessage: {
        description: "An operation's answer or error. Replies come in the order of the operations.",
        anyOf: [...inMessages, 'Error'].map((name) => ref(`${name}Reply`)),
    },
};
