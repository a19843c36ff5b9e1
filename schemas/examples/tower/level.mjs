// Builds the tower: a fuse under a sloped wall, a plate that opens the gate to a lift, and a bell
// upstairs. Distances are metres, and y is up. From this folder:
//
//   node level.mjs > /tmp/tower.glb
//   detent-import /tmp/tower.glb --base base.json > ../tower.json
import process from 'node:process';

import { glb } from './glb.mjs';

const UPSTAIRS = 4;
const RIDE_MS = 4000;
const QUARTER_TURN = [0, Math.SQRT1_2, 0, Math.SQRT1_2];

const cube = {
    vertices: [0, 1, 2, 3, 4, 5, 6, 7].flatMap((corner) =>
        [1, 2, 4].map((bit) => (corner & bit ? 0.5 : -0.5)),
    ),
    triangles: [
        [0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5],
    ].flatMap(([a, b, c, d]) => [a, b, c, a, c, d]),
};

// It leans from the floor to the ceiling, and stops short of the south wall to leave a way behind.
const slope = {
    vertices: [-2, 0, -4, -2, 0, 1, -5.8, 3.8, 1, -5.8, 3.8, -4],
    triangles: [0, 2, 1, 0, 3, 2],
};

/**
 * @param {string} name
 * @param {number[]} translation
 * @param {number[]} scale
 */
const box = (name, translation, scale) => ({ name, translation, scale, mesh: cube });

/**
 * @param {number} floor The button's value.
 * @param {number} height
 */
const sendLift = (floor, height) => ({
    on: 'changed', when: { equals: floor },
    do: 'move', target: 'lift', position: [4.5, height, 0], durationMs: RIDE_MS,
});

const walls = [
    box('ground-floor', [0, -0.2, 0], [12, 0.2, 8]),
    box('upper-floor', [-1.5, UPSTAIRS - 0.1, 0], [9, 0.2, 8]),
    box('north-wall', [0, 4, -4], [12, 8, 0.2]),
    box('south-wall', [0, 4, 4], [12, 8, 0.2]),
    { ...box('west-wall', [-6, 4, 0], [8, 8, 0.2]), rotation: QUARTER_TURN },
    { ...box('east-wall', [6, 4, 0], [8, 8, 0.2]), rotation: QUARTER_TURN },
    box('shaft-north', [3, 1.9, -2.65], [0.2, 3.8, 2.7]),
    box('shaft-south', [3, 1.9, 2.65], [0.2, 3.8, 2.7]),
    { name: 'sloped-wall', mesh: slope },
];

const lift = {
    name: 'lift',
    translation: [4.5, 0, 0],
    // Its button is at its back, whichever way it is turned.
    rotation: QUARTER_TURN,
    extras: { preset: 'instant', enabled: false },
    children: [
        box('lift-floor', [0, -0.05, 0], [2.6, 0.1, 2.6]),
        box('lift-back', [0, 1.25, 1.25], [2.6, 2.5, 0.1]),
        {
            name: 'lift-button',
            translation: [0, 1.2, 1.2],
            extras: {
                preset: 'toggle', prompt: 'Ride', travelMs: RIDE_MS,
                requires: { tag: 'fuse' }, deniedText: 'Needs a fuse',
                effects: [sendLift(0, 0), sendLift(1, UPSTAIRS)],
            },
        },
    ],
};

process.stdout.write(glb([
    { name: 'walls', children: walls },
    {
        name: 'notice',
        translation: [-3, 1, -1],
        extras: { preset: 'instant', prompt: 'Read', public: { text: 'The fuse is behind me.' } },
    },
    {
        name: 'fuse',
        translation: [-3.5, 0.3, -1],
        extras: { preset: 'keepsake', item: 'fuse', effects: [{ do: 'add_tag', tag: 'fuse' }] },
    },
    {
        ...box('plate', [0, 0, 2.5], [1.2, 0.1, 1.2]),
        extras: { preset: 'gate-plate', area: { size: [1.2, 0.4, 1.2] }, blocks: false },
    },
    { ...box('gate', [3, 1.9, 0], [0.1, 3.8, 2.6]), extras: { preset: 'gate' } },
    lift,
    {
        ...box('bell', [0, UPSTAIRS + 0.5, 0], [0.6, 0.6, 0.6]),
        extras: { preset: 'hold', prompt: 'Ring', holdMs: 1000 },
    },
]));
