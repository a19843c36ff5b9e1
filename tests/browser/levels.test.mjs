// Floors, walls, and the avatar's body among them.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { eventually } from '../clients/worlds.mjs';
import { at, box, settings, setUp } from './fixture.mjs';

const { openLive, worldWith, example } = await setUp();

const ROOM = [
    box('west', [-220, -200, 0], [-200, 200, 300]),
    box('east', [200, -200, 0], [220, 200, 300]),
    box('south', [-200, -220, 0], [200, -200, 300]),
    box('north', [-200, 200, 0], [200, 220, 300]),
];

async function clickOn(window, colorName) {
    const { x, y } = await window.draws(colorName);
    await window.page.click('#map', { position: { x, y } });
}

for (const hasSlabs of [true, false]) {
    test(`of three stacked lamps, the chosen floor's is drawn, selected and pressed (slabs: ${hasSlabs})`, async (t) => {
        const lamps = [0, 1, 2].map((n) => ({
            id: `lamp-${n}`,
            preset: 'toggle',
            range: 500,
            ...at(0, 0, 300 * n + 130),
        }));
        const slabs = [0, 1, 2].map((n) =>
            box(`slab-${n}`, [-500, -500, 300 * n - 20], [500, 500, 300 * n]),
        );
        const screen = box('screen', [420, 300, 300], [480, 480, 580]);
        const world = await worldWith(lamps, { blockers: hasSlabs ? [...slabs, screen] : [] });
        const window = await openLive(t, world);
        const dark = (await window.draws('toggle')).count;
        await window.draws('wall', false);
        await window.visit('lamp-1');
        await window.draws('wall', hasSlabs);
        await window.press('e', /^press lamp-1 committed/);
        await eventually(async () => assert.ok((await window.pixels('toggle')).count > 3 * dark));

        await window.page.click('#floors button:first-child');
        await window.draws('wall', false);
        await eventually(async () => assert.ok((await window.pixels('toggle')).count <= dark));
        await clickOn(window, 'toggle');
        await window.shows('#inspector .heading', 'lamp-2 off');
        const values = await Promise.all(lamps.map(async ({ id }) => (await world.get(id)).value));
        assert.deepEqual(values, [0, 1, 0]);
    });
}

test('walls stop one whom a door has shut on, and one under a high object', async (t) => {
    const world = await worldWith([{ id: 'door', preset: 'door', open: true, ...at(0) }], {
        blockers: [
            ...ROOM,
            box('leaf', [-200, -30, 0], [200, 30, 300], { object: 'door' }),
            box('kerb', [60, 40, 0], [80, 200, 30]),
        ],
    });
    const window = await openLive(t, world);
    await window.select('door');
    await window.click('Go to');
    const { x, y } = await window.draws('raised');
    await window.page.dblclick('#map', { position: { x, y } });
    await world.call('PUT', '/objects/sign', {
        preset: 'instant',
        range: 900,
        ...at(150, 100, 450),
    });
    await world.call('POST', '/objects/door/state', { open: false });
    await window.shows('#object-list', 'closed');
    assert.ok(Math.abs((await window.place()).y) < 50, 'it stands in the door');
    assert.equal((await window.walkIntoWall('a')).x, -180);
    assert.equal((await window.walkIntoWall('w')).y, 180);
    assert.deepEqual(await window.walkIntoWall('d'), { x: 180, y: 180, z: 0 });
    assert.equal((await window.walkIntoWall('s')).y, 50, 'once it is out, the door stops it too');
});

test('a body climbs a ramp of triangles to the next floor, and not a steep one', async (t) => {
    const ramp = {
        id: 'ramp',
        vertices: [0, -100, 0, 0, 100, 0, 400, 100, 300, 400, -100, 300],
        triangles: [0, 1, 2, 0, 2, 3],
    };
    const world = await worldWith(
        [
            { id: 'foot', preset: 'instant', facing: [1, 0, 0], ...at(-160) },
            { id: 'top', preset: 'instant', ...at(590, 0, 400) },
        ],
        {
            meshes: [ramp],
            blockers: [
                { id: 'up', mesh: 'ramp' },
                { id: 'cliff', mesh: 'ramp', center: [-100, 0, 0], scale: [-0.5, 1, 1] },
                box('ground', [-400, -300, -20], [620, 300, 0]),
                box('landing', [400, -300, 280], [620, 300, 300]),
                box('end', [600, -300, 300], [620, 300, 600]),
            ],
        },
    );
    const window = await openLive(t, world);
    await window.select('foot');
    await window.click('Go to');
    const stopped = await window.walkIntoWall('a');
    assert.ok(stopped.x >= -110 && stopped.z < 5, JSON.stringify(stopped));
    assert.deepEqual(await window.walkIntoWall('d'), { x: 580, y: 0, z: 300 });
    await window.shows('#floors [aria-pressed=true]', '1 3 m');
});

test('no walk, at any frame rate, leaves a room of slanted triangles', async (t) => {
    const SIDES = 7;
    const ring = (radius, z) =>
        Array.from({ length: SIDES }, (_, i) => {
            const [angle, spike] = [(2 * Math.PI * i) / SIDES, i % 2 ? 1 : 0.45];
            return [radius * spike * Math.cos(angle), radius * spike * Math.sin(angle), z];
        }).flat();
    const next = (i) => (i + 1) % SIDES;
    const triangles = Array.from({ length: SIDES }, (_, i) => [
        i,
        next(i),
        SIDES + i,
        next(i),
        SIDES + next(i),
        SIDES + i,
    ]).flat();
    const world = await worldWith([], {
        meshes: [{ id: 'room', vertices: [...ring(500, 0), ...ring(420, 300)], triangles }],
        blockers: [{ id: 'room', mesh: 'room' }, box('step', [-150, 40, 0], [150, 400, 30])],
    });
    const { page } = await openLive(t, world);
    const { farthest, walked } = await page.evaluate(async (id) => {
        const [{ Service }, { Session }, { Scene }, { Body }] = await Promise.all(
            ['detent', 'session', 'level/scene', 'play/body'].map((name) => import(`/${name}.js`)),
        );
        const scene = new Scene(new Session(new Service(location.origin), id));
        await new Promise((resolve) => scene.on('layout', resolve));
        const body = new Body(scene);
        let [seed, farthest, walked] = [1, 0, 0];
        const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
        for (let leg = 0; leg < 300; leg++) {
            const heading = 7 * random();
            for (let frame = 0; frame < 8; frame++) {
                const seconds = random() / 4;
                body.walk(heading, seconds);
                walked += body.speed * seconds;
                farthest = Math.max(farthest, Math.hypot(body.x, body.y));
            }
        }
        return { farthest, walked };
    }, world.id);
    assert.ok(farthest > 3 && farthest < 5 && walked > 300, `${farthest} m out, after ${walked} m`);
});

test('switching or mirroring the axes leaves the avatar where it is', async (t) => {
    const window = await openLive(t, await example('heist'));
    await window.visit('terminal', 'Hack');
    const before = await window.place();
    for (const name of ['z up', 'y up', 'Mirror the map']) {
        await window.click(name);
        await window.draws('actor-0');
        assert.deepEqual(await window.place(), before);
    }
    await window.shows('#prompt', 'Hack');
    assert.equal((await window.walkIntoWall('w')).y, -470, 'north is now the other way');
});

test('a y-up world lies on its floor', async (t) => {
    const objects = [
        { id: 'far', preset: 'lever', position: [0, 1, 8] },
        { id: 'near', preset: 'pickup', position: [0, 1.2, 0] },
    ];
    const window = await openLive(
        t,
        await worldWith(objects, { settings: { ...settings, unitsPerMeter: 1 } }),
    );
    await window.shows('#map-plane', 'y up');
    assert.ok((await window.draws('lever')).y < (await window.draws('pickup')).y - 200);
    await window.visit('far');
    await window.press('e');
    await window.shows('#inspector .heading', 'position 1');
});

test('the map follows what moves, is carried and is built', async (t) => {
    const flag = { id: 'flag', preset: 'lever', effects: [{ do: 'carry' }], ...at(0) };
    const cart = { id: 'cart', preset: 'toggle', ...at(-300, 200) };
    const trap = { id: 'trap', preset: 'zone', area: { radius: 80 }, ...at(300, 200, 0) };
    const world = await worldWith([flag, cart, trap]);
    const window = await openLive(t, world);
    await window.draws('zone');
    const start = await window.draws('toggle');
    const moved = (color, from, test) =>
        eventually(async () => assert.ok(test((await window.draws(color)).x - from.x)));
    await world.call('POST', '/objects/cart/move', { position: [100, 200, 100], durationMs: 2000 });
    await window.advance('+1 s');
    await window.select('cart');
    await window.shows('#inspector', 'Position -100, 200, 100 · moving');
    await moved('toggle', start, (px) => px > 100);

    await world.call('PUT', '/blockers/fence', box(undefined, [150, -400, 0], [170, 100, 200]));
    await window.draws('wall');
    await window.visit('flag');
    const home = await window.draws('lever');
    await window.press('e');
    await window.shows('#actor-load', 'Carrying flag');
    assert.equal((await window.walkIntoWall('d')).x, 130);
    await moved('lever', home, (px) => px > 60);
    await window.click('Drop flag');
    await window.shows('#event-log', 'moved flag to 130, -130, 0');
});

test('a world of 10,000 objects keeps the page small, and any one can be found', async (t) => {
    const objects = Array.from({ length: 10_000 }, (_, i) => ({
        id: `door-${i}`,
        preset: 'door',
        ...at((i % 100) * 400, Math.floor(i / 100) * 400),
    }));
    const window = await openLive(t, await worldWith(objects));
    await window.shows('#object-count', '10,000');
    await eventually(async () => assert.ok((await window.pixels('door')).count >= 10_000));
    assert.ok((await window.page.locator('*').count()) < 600);
    await window.visit('door-7777');
});
