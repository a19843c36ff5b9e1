// The schemas of entries, runs, events and the stream's messages. answers.test.mjs holds the
// service to them.
import { boolean, integer, list, number, oneOf, record, ref, string, words } from './schema.mjs';
import { pascal, tables } from './tables.mjs';

export const id = (description) => ref('Id', description);
export const anyJson = (description) => ({ description });
export const word = (description) => ({ type: 'integer', format: 'int32', description });

export const position = {
    cursor: ref('Cursor'),
    now: integer("The world's time, in milliseconds."),
};

export const stateMembers = {
    value: word('The state word.'),
    phase: ref('Phase'),
    phaseStart: integer('When the phase, or its end, last changed.'),
    phaseEnd: integer('When the phase ends; 0 if it has no deadline.'),
    serial: integer('Grows by 1 with each change of state.'),
};

const frame = { position: ref('Vector'), rotation: ref('Quaternion') };

const placeMembers = {
    'facing?': ref('Vector'),
    'parent?': id('The object that it hangs on.'),
    'local?': record("With a parent: its place in the parent's frame.", {
        ...frame,
        'facing?': ref('Vector'),
        'from?': ref('Frame'),
    }),
    'from?': ref('Frame', 'Where its last move began, if that had a duration.'),
    'moveStart?': integer('When that move began.'),
    'moveEnd?': integer('When it ends, or ended.'),
    'carrier?': id('The actor who carries it. Its position is where it was picked up.'),
};

export const entryMembers = {
    id: id(),
    handle: integer('A small number for the object in the binary stream.'),
    kind: ref('Kind'),
    ...stateMembers,
    previous: word('Equal to value: draw it without animating.'),
    'name?': string('The name that players see.'),
    'prompt?': string("The first command's prompt."),
    'position?': ref('Vector', "In the world, once its own move and its ancestors' have ended."),
    'rotation?': ref('Quaternion'),
    ...placeMembers,
    'tags?': list(id()),
    range: number("Reach, from the actor's eye to the point."),
    'lineOfSight?': boolean('Present if it is false: blockers do not hide the object.'),
    'markerRange?': number("How far away it is visible, in place of the profile's radius."),
    'focusBias?': number('Is added to its weighted score.'),
    'priority?': word('That of its best command that cannot be hidden. Without points, absent is 0.'),
    'touch?': boolean('Only a touch presses it, so it is never a focus.'),
    'origin?': ref('Vector', 'With a rotation but no position: where its frame is.'),
    'points?': list(
        record('A further place at which it can be used.', {
            id: id(),
            position: ref('Vector'),
            'priority?': word('That of the best command here that cannot be hidden, if there is one.'),
        }),
    ),
    'detail?': boolean('Its points did not fit: get has them.'),
    'positions?': integer("A lever's number of positions."),
    'public?': anyJson('Any JSON, for everyone.'),
    'item?': id('For servers: what a commit grants.'),
    'custom?': anyJson('Any JSON, for servers.'),
};

export const cost = list(ref('Price'), 'What was paid.');
export const items = list(ref('GrantedItem'), 'All that is granted, with a plain item among it.');
export const tagCounts = list(ref('Tally'), 'The tags that are held more than once.');
const custom = anyJson("For consumers alone: the object's custom.");

const parties = { actor: id(), object: id(), command: id(), 'point?': id() };

const stage = {
    stage: ref('Stage'),
    stageStart: integer('When the stage began.'),
    stageEnd: integer('When the stage ends; 0 if only timeoutMs bounds it.'),
};

const result = words(['committed', 'cancelled', 'handed_off'], 'How the run turned out.');

const runDetails = {
    'reason?': ref('Reason', 'Why it was cancelled.'),
    'cause?': ref('Reason', 'With the reason lost: the check that failed.'),
    'place?': integer('Its place in the queue, from 1.'),
    'holdMs?': integer('How long the input must be held.'),
    'taps?': integer('Taps so far.'),
    'tapsNeeded?': integer('Taps in all.'),
    'progressMs?': integer("A co-op hold's progress at progressAt."),
    'progressAt?': integer('When progressMs was taken.'),
    'rate?': integer('How progress moves each millisecond: -1, 0 or 1.'),
    'holders?': integer('How many actors hold.'),
    'committedAs?': ref('RunId', "A fellow holder's run, under which it committed: grant for that id."),
    'approach?': ref('Approach'),
    'payload?': ref('Payload'),
    'restrictions?': ref('Restrictions'),
};

export const runMembers = {
    id: ref('RunId'),
    ...parties,
    ...stage,
    'result?': result,
    ...runDetails,
};

const ofRun = (members) => ({ run: ref('RunId'), ...parties, ...runDetails, ...members });

const byView = {
    'cause?': words(['view'], "It only came into the reader's view, or left it. Then there is no seq."),
};

const EVENTS = {
    state: [
        "An object's state changed.",
        { object: id(), ...stateMembers, previous: word('The value before.') },
    ],
    spawned: ['An object was added or redefined.', { object: id(), entry: ref('Entry'), ...byView }],
    removed: ['An object is gone.', { object: id(), ...byView }],
    queued: ['A run took a place in a queue, or moved up.', ofRun(stage)],
    turn: ['A queued actor may press now.', ofRun(stage)],
    started: ['A run began that does not commit inside its press.', ofRun(stage)],
    stage: ['A run reached a stage, or its taps or co-op holders changed.', ofRun(stage)],
    committed: [
        'A run committed. Grant once for each run id.',
        ofRun({
            value: word("The object's value after the commit."),
            'item?': id('For servers and for those who took part.'),
            'items?': items,
            'cost?': cost,
            'custom?': custom,
            'participants?': list(id(), 'The holders of a co-op run.'),
        }),
    ],
    cancelled: ['A run was cancelled before its commit.', ofRun({})],
    ended: ['A run is over.', ofRun({ result })],
    handed_off: ["A press was checked and handed to the game's ability.", ofRun({})],
    tags: ["An actor's tags changed.", { actor: id(), tags: list(id()), 'counts?': tagCounts }],
    paid: [
        'A cost was taken outside a commit. Debit once for each run id.',
        { run: ref('RunId'), actor: id(), object: id(), 'command?': id(), cost, 'custom?': custom },
    ],
    entered: ["An actor entered an object's area.", { object: id(), actor: id() }],
    left: ["An actor left an object's area, or is no longer known to be in it.", { object: id(), actor: id() }],
    blocker: [
        'A blocker was put or removed singly.',
        { id: id(), 'blocker?': ref('Blocker'), 'removed?': boolean('It is gone.') },
    ],
    world: ['It was closed or opened, or a document changed settings, public, blockers or meshes: get the world again.', {}],
    moved: [
        'An object was moved, hung on another, picked up or put down. Its children get no event.',
        { object: id(), ...frame, ...placeMembers },
    ],
    refused: [
        'A press was refused. Only on the stream, to servers that name it in types.',
        {
            'actor?': id(),
            'object?': id(),
            reason: ref('Reason'),
            'cause?': ref('Reason'),
            text: string('What the player reads.'),
        },
    ],
};

function eventSchema(type, more = {}) {
    const [description, members] = EVENTS[type];
    const name = members['cause?'] === byView['cause?'] ? 'seq?' : 'seq';
    const seq = type === 'refused' ? {} : { [name]: integer('Consecutive in a world, from 1.') };
    const at = integer('World time; it never decreases.');
    return record(description, { ...seq, at, type: words([type]), ...members, ...more });
}

const eventName = (type) => `${pascal(type)}Event`;

export const eventSchemas = {
    Cursor: string("A position in one world's history. Opaque."),
    RunId: string('Never used twice, in any world.'),
    Kind: words(tables.kinds),
    Phase: words(tables.phases),
    Stage: words(tables.stages),
    Reason: words(tables.reasons.map((reason) => reason.name)),
    GrantedItem: record('An item, and how many of it.', { item: id(), count: integer() }),
    Frame: record('A position and a rotation.', frame),
    Entry: record('An object and its state.', entryMembers),
    Run: record("One actor's use of one command.", runMembers),
    ...Object.fromEntries(tables.eventTypes.map((type) => [eventName(type), eventSchema(type)])),
    Commit: {
        ...eventSchema('committed', {
            world: id(),
            'unixMs?': integer('When it committed, in milliseconds since 1970. The first release kept no such time.'),
        }),
        description: 'A committed event, as a search finds it.',
    },
    Event: oneOf(tables.eventTypes.map(eventName), 'Pass over a type that you do not know.'),
    HelloMessage: record('The first message.', {
        type: words(['hello']),
        resumed: boolean('Whether after could be replayed whole, so that no snapshot follows.'),
        now: position.now,
        clock: words(tables.clocks, 'Whether time moves between messages.'),
        'cursorPrefix?': string('Binary subprotocol: a cursor is this, then a seq.'),
        'seq?': integer("Binary subprotocol: the base of the first change's seq."),
        'at?': integer("Binary subprotocol: the base of the first change's time."),
    }),
    SnapshotMessage: record('One page of the objects and runs as of the cursor.', {
        type: words(['snapshot']),
        objects: list(ref('Entry')),
        runs: list(ref('Run')),
        last: boolean("Only the last page's cursor may be resumed from."),
        ...position,
    }),
    EventsMessage: record('Events, in order. With none, it only moves the cursor.', {
        type: words(['events']),
        events: list(ref('Event')),
        'more?': boolean('The transaction goes on in the next message.'),
        ...position,
    }),
};
