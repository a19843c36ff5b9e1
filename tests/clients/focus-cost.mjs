// What a frame of local focus costs in each client, in a small and a large world of one density.
// It is a benchmark, so no test runs it:
//
//     DETENT_BUILD_DIR=build-release node --min-semi-space-size=256 tests/clients/focus-cost.mjs
//
// JavaScript's bytes are the growth of the heap, so that flag keeps a collection from hiding any.
import { drivers } from './drivers.mjs';

const FRAMES = 30_000;
const SPACING = 150;

function stepsFor(count, hasMovers) {
    const side = Math.ceil(Math.sqrt(count));
    const along = (place) => (place - Math.floor(side / 2)) * SPACING;
    const objects = Array.from({ length: count }, (_, i) => ({
        id: `o${i}`,
        kind: 'door',
        ...{ value: 0, phase: 'idle', phaseStart: 0, phaseEnd: 0, serial: 1, range: 250 },
        position: { x: along(i % side), y: along(Math.floor(i / side)), z: 0 },
        ...(i === 0 && { markerRange: 100_000 }),
    }));
    // One in ten rises and turns for the whole walk, with the next one on it.
    for (let i = 1; hasMovers && i + 1 < count; i += 10) {
        const [lift, rider] = [objects[i], objects[i + 1]];
        const from = { position: { ...lift.position, z: -300 }, rotation: { x: 0, y: 0, z: 1, w: 0 } };
        const rotation = { x: 0, y: 0, z: 0, w: 1 };
        Object.assign(lift, { rotation, from, moveStart: 0, moveEnd: 100 * FRAMES });
        const local = { position: { x: SPACING, y: 0, z: 0 }, rotation };
        Object.assign(rider, { rotation, parent: lift.id, local });
    }
    return [
        { do: 'begin' },
        { do: 'feed', at: 0, message: { type: 'hello', resumed: false, now: 0 } },
        { do: 'feed', at: 0, message: { type: 'snapshot', objects, last: true, cursor: 't.1' } },
        { do: 'question', at: 0 },
        { do: 'tell', at: 0, message: { settings: {} } },
        { do: 'walk', frames: FRAMES },
    ];
}

const rows = Object.entries(drivers).flatMap((driver) => [driver, [...driver, true]]);
for (const [language, run, hasMovers] of rows) {
    const [[small], [large, bytes]] = [1000, 100_000].map((count) =>
        run(stepsFor(count, hasMovers)).at(-1)[0].split(' ').slice(1).map(Number),
    );
    console.log(
        `${language}${hasMovers ? ', a fifth moving' : ''}: ` +
            `${small.toFixed(1)} µs among 1,000, ${large.toFixed(1)} µs among 100,000 ` +
            `(${(large / small).toFixed(2)} times), ${bytes.toFixed(1)} bytes allocated a frame`,
    );
}
