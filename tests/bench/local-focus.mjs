// Prints what a frame of local focus costs in one client, in a world of so many objects at one density.
// JavaScript's bytes are the growth of the heap, so run it with a young generation that needs no collection.
import process from 'node:process';
import { drivers } from '../clients/drivers.mjs';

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

const [language, count] = process.argv.slice(2);
const [, us, bytes] = drivers[language](stepsFor(Number(count))).at(-1)[0].split(' ').map(Number);
console.log(JSON.stringify({ us, bytes }));
