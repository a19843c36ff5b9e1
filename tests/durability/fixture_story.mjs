// What a saved release is told, so that it stores every kind of record and every tag, and what it
// is then asked. No question has an answer that a later rule was meant to change.
import { readFileSync } from 'node:fs';
import { sourcePath } from '../support/server.mjs';

const everyField = JSON.parse(readFileSync(sourcePath('tests/fixtures/documents/version-1.json')));

const pickup = (id, mode, more) => ({ id, preset: 'pickup', item: id, mode, respawnMs: 6000, ...more });
const instant = (id, more) => ({ id, preset: 'instant', ...more });
const montage = { kind: 'montage', name: 'Heave', durationMs: 4000, commitAtMs: 100 };
const slowly = { payload: { kind: 'delay', durationMs: 3000 } };
const beside = { position: [20, 0, 0] };

const atPoint = { points: [{ id: 'left', ...beside }], point: 'left' };

const pickups = [
    pickup('respawning', 'respawn'),
    pickup('emptied', 'disable'),
    pickup('off-untaken', 'disable', { enabled: false }),
    pickup('off-after-respawn', 'respawn', { respawnMs: 100 }),
    pickup('off-destroy', 'destroy', { enabled: false }),
    pickup('off-in-past-grace', 'destroy'),
    pickup('in-grace', 'respawn'),
    pickup('in-grace-destroy', 'destroy'),
    // Its grace outlasts the questions.
    pickup('off-in-grace', 'destroy', { graceMs: 60000 }),
    pickup('crown', 'destroy'),
    pickup('phoenix', 'destroy'),
].map((object) => ({ ...object, tags: ['loot'] }));

const objects = [
    ...pickups,
    instant('switch-on', { effects: [{ do: 'enable', targetTag: 'loot' }] }),
    { id: 'gate', preset: 'heavy', name: 'Tür', holdMs: 0, tags: ['zone-a'] },
    { id: 'hatch', preset: 'heavy', locked: true },
    { id: 'opening', preset: 'door', ...slowly },
    { id: 'shutting', preset: 'door', open: true, ...slowly },
    {
        id: 'lever',
        preset: 'lever',
        positions: 3,
        commands: [{ id: 'pull' }, { id: 'oil', operates: false }],
        effects: [
            { do: 'lock', target: 'gate', afterMs: 7000 },
            { do: 'disable', command: 'oil' },
            { do: 'add_tag', tag: 'puller' },
            { do: 'add_tag', tag: 'rested', afterMs: 2000 },
            { on: 'started', do: 'open', target: 'lamp' },
            { on: 'changed', do: 'close', target: 'lamp', afterMs: 1500 },
        ],
    },
    { id: 'lamp', preset: 'toggle' },
    { id: 'arch', preset: 'jammed' },
    { id: 'torch', preset: 'lit' },
    instant('bell', { cooldownMs: 8000, cooldownPerActor: true }),
    instant('gong', { cooldownMs: 8000 }),
    instant('horn', { cooldownMs: 8000, cooldownScope: 'command' }),
    instant('tap', { ...atPoint, cooldownMs: 8000, cooldownScope: 'point' }),
    instant('till', { item: 'cash', claim: 'queue', tags: ['shop'], payload: { kind: 'manual' } }),
    instant('booth', { claim: 'queue', claimScope: 'command', payload: { kind: 'delay' } }),
    instant('safe', { item: 'bond', requires: { tag: 'clerk' }, payload: { kind: 'manual' } }),
    instant('trap', { requires: { object: 'lever', equals: 0 }, payload: { kind: 'manual' } }),
    instant('wand', { payload: { kind: 'ability', name: 'spark' } }),
    instant('flag', { payload: { kind: 'event', name: 'wave' } }),
    instant('statue', { payload: montage }),
    instant('ladder', { ...atPoint, approach: { spot: [21, 0, 0] }, restrictions: { lockCamera: true }, ...slowly }),
    instant('seat', { ...atPoint, approach: { spot: [21, 0, 0] }, restrictions: { lockFacing: false } }),
    instant('drum', { taps: 3, tapWindowMs: 20000 }),
    { id: 'valve', preset: 'hold', holdMs: 60000 },
    { id: 'winch', preset: 'hold', holdMs: 4000, coop: { min: 2, onRelease: 'keep' } },
    { id: 'pump', preset: 'hold', holdMs: 4000, coop: { min: 2, onRelease: 'decay' } },
    { id: 'mill', preset: 'hold', holdMs: 9000, coop: { min: 2 } },
    { id: 'log', preset: 'hold', item: 'wood', holdMs: 500, coop: { min: 2 }, payload: montage },
    { id: 'rock', preset: 'hold', item: 'ore', holdMs: 500, coop: { min: 2 } },
];

// An object's first state becomes its state, so only a preset stores these fields.
const presets = [
    { id: 'jammed', extends: 'door', open: true, locked: true, enabled: false },
    { id: 'lit', extends: 'toggle', initial: 1, payload: { kind: 'none' } },
];

const document = {
    ...everyField,
    presets: [...everyField.presets, ...presets],
    objects: [...everyField.objects, ...objects],
};

// Applied first, so that the real one has something to prune.
const draft = {
    ...document,
    presets: [...document.presets, { id: 'spare', extends: 'toggle' }],
    blockers: [...document.blockers, { id: 'scaffold', center: [9, 9, 9], size: [1, 1, 1] }],
};

const act = (verb) => (object, actor, more) => [`POST objects/${object}/${verb}`, { actor, ...more }];
export const press = act('press');
const [cancel, commit, arrive, renew] = ['cancel', 'commit', 'arrive', 'renew'].map(act);
const set = (object, state) => [`POST objects/${object}/state`, state];
export const advance = (advanceMs) => ['POST clock', { advanceMs }];

// A receipt holds a hash of its request, so each of these is sent again among the questions.
const withReceipts = [];
function kept([line, body]) {
    withReceipts.push([line, { ...body, requestId: `r${withReceipts.length}` }]);
    return withReceipts.at(-1);
}

const crate = { preset: 'lever', name: 'Crate', position: [5, 5, 0], facing: [1, 0, 0], item: 'plank' };

export const opening = [['PUT ', draft], ['PUT ?prune=true', document]];

export const story = [
    ['PUT consumers/bank', {}],
    ['PUT consumers/brief', {}],
    'DELETE consumers/brief',
    kept(['PUT actors/ada', { tags: ['key.red', 'thief'] }]),
    kept(['PUT actors/zed', { addTags: ['guest'], removeTags: ['staff'] }]),
    kept(['DELETE actors/zed', {}]),
    ['PUT objects/spark', { preset: 'instant' }],
    kept(['DELETE objects/spark', {}]),
    kept(advance(100)),
    kept(['PUT objects/crate', { ...crate, tags: ['old'], custom: { worth: 5 }, public: 'red' }]),
    press('crate', 'ada', { pose: { position: [5, 4, 0] } }),
    set('crate', { enabled: false }),
    ['PUT objects/dropped', { preset: 'pickup', item: 'boot', mode: 'destroy' }],
    kept(press('crown', 'ada', { command: 'use', ifSerial: 1 })),
    ...['phoenix', 'dropped', 'respawning', 'emptied', 'off-after-respawn'].map((id) => press(id, 'bob')),
    press('off-in-past-grace', 'bob'),
    set('off-in-past-grace', { enabled: false }),
    press('wand', 'ada'),
    press('flag', 'ada'),
    ...['winch', 'pump', 'log', 'rock'].flatMap((id) => [press(id, `${id}-1`), press(id, `${id}-2`)]),
    press('booth', 'kim'),
    press('booth', 'lou'),
    press('trap', 'max'),
    press('statue', 'ned'),
    advance(1000),
    ...['winch', 'pump'].flatMap((id) => [cancel(id, `${id}-1`), cancel(id, `${id}-2`)]),
    kept(set('off-after-respawn', { enabled: false })),
    ['PUT objects/phoenix', { preset: 'toggle', initial: 1 }],
    kept(['PUT consumers/late', {}]),
    'DELETE objects/statue',
    press('gate', 'ada'),
    kept(set('hatch', { locked: false, open: false })),
    kept(set('dial', { value: 2 })),
    ['PUT objects/crate', { ...crate, tags: ['new'], cooldownMs: 900, custom: [5], public: 'blue' }],
    set('crate', { enabled: true }),
    press('crate', 'ada', { pose: { position: [5, 4, 0] } }),
    ['PUT objects/crate', { ...crate, tags: ['newer'], cooldownMs: 900, custom: [5], public: 'blue' }],
    press('lever', 'bob'),
    kept(commit('trap', 'max')),
    ...['bell', 'gong', 'horn'].map((id) => press(id, 'ada')),
    press('tap', 'ada', { pose: beside }),
    press('opening', 'opal'),
    press('shutting', 'otto'),
    kept(press('till', 'cy')),
    kept(renew('till', 'cy')),
    kept(press('till', 'dee')),
    kept(press('safe', 'eli', { tags: ['clerk'], override: { cooldownMs: 700 } })),
    press('ladder', 'fay', { pose: beside }),
    kept(arrive('ladder', 'fay')),
    press('seat', 'gus', { pose: beside }),
    cancel('seat', 'gus'),
    press('seat', 'gus', { pose: beside }),
    press('drum', 'hal'),
    kept(press('drum', 'hal')),
    press('valve', 'ivy'),
    kept(cancel('valve', 'ivy', { reason: 'interrupted' })),
    press('valve', 'ivy'),
    press('mill', 'mill-1'),
    press('mill', 'mill-2'),
    press('log', 'log-3'),
    cancel('lamp', 'eve', { press: 'late' }),
    advance(50),
    press('mill', 'mill-3'),
    cancel('mill', 'mill-2'),
    press('mill', 'mill-2'),
    kept(cancel('log', 'log-1', { reason: 'interrupted' })),
    ...['in-grace', 'in-grace-destroy', 'off-in-grace'].map((id) => press(id, 'bob')),
    set('off-in-grace', { enabled: false }),
];

export const padding = Array(400).fill(press('flag', 'ada'));

/** These need only what an export holds. */
export const questionsOfState = [
    'GET ',
    'GET export',
    'GET objects',
    'GET objects/vault',
    'GET objects/lever',
    'GET actors/ada',
    ...['crown', 'in-grace', 'respawning', 'emptied', 'bell', 'gong', 'horn'].map((id) => press(id, 'ada')),
    press('bell', 'bob'),
    press('tap', 'bob', { pose: beside }),
];

export const questionsOfTime = [advance(10000), 'GET objects', 'GET actors/bob', press('in-grace-destroy', 'ada')];

export const questionsOfHistory = [
    ...withReceipts,
    ...['bank', 'brief', 'late'].map((name) => `GET consumers/${name}`),
    ...['dee', 'lou', 'fay', 'ned', 'log-2'].map((id) => `GET actors/${id}`),
    press('lamp', 'eve', { requestId: 'late' }),
    press('dropped', 'ada'),
    cancel('rock', 'rock-2'),
    ...['winch', 'pump'].flatMap((id) => [press(id, `${id}-1`), press(id, `${id}-2`)]),
    press('booth', 'lou'),
    commit('till', 'cy'),
    commit('safe', 'eli'),
];
