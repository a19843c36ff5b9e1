// Each example world, played from its start to its end with keys and clicks alone.
import assert from 'node:assert/strict';

async function demo(window) {
    await window.visit('lever', 'Pull');
    await window.press('e');
    await window.visit('door', /Open or close Locked/);
    assert.equal((await window.walkIntoWall('w')).y, 175, 'the shut door stops the avatar');
    await window.visit('lever', 'Pull');
    await window.press('e');
    await window.visit('door', /Open or close$/);
    await window.press('e');
    await window.walkUntil('w', ({ y }) => y > 200);
    await window.visit('key', 'Take');
    await window.press('e', /got key.gold/);
    await window.visit('lamp', 'Switch');
    await window.press('e');
    await window.visit('bell', 'Ring');
    await window.press('e');
    await window.shows('#prompt', /Ring .* 3\.0 s/);
    await window.visit('valve', 'Turn hold 2.0 s');
    await window.hold('e', '+10 s');
    await window.shows('#event-log', /committed valve/);
}

async function heist(window) {
    await window.visit('staff-door', 'Needs the red keycard');
    await window.visit('keycard', 'Take');
    await window.press('e', /got card.red/);
    await window.visit('staff-door', /Swipe$/);
    await window.press('e');
    await window.visit('terminal', 'Hack');
    await window.press('e', /started/);
    await window.advance('+10 s');
    await window.press('c', /^commit terminal committed/);
    await window.visit('airlock-outer', /Cycle$/);
    await window.press('e');
    assert.equal((await window.walkIntoWall('d')).x, 275);
    await window.shows('#prompt', 'The other door is not sealed');
    await window.advance('+10 s');
    await window.walkUntil('a', ({ x }) => x < 275);
    await window.visit('airlock-outer', /Cycle$/);
    await window.press('e');
    await window.advance('+10 s');
    await window.visit('airlock-inner', /Cycle$/);
    await window.press('e');

    assert.equal((await window.walkIntoWall('d')).x, 665);
    await window.shows('#hint', 'Vault is used at its points. 2 actors must hold at once.');
    await window.click('left', '#hint');
    await window.shows('#prompt', /left .* hold 3.0 s · 2 must hold/);
    await window.press('h', /started/);
    await window.shows('#prompt', 'Holding: 1 of 2 actors');
    await window.addActor('bob');
    await window.select('vault');
    await window.click('right', '#inspector');
    await window.shows('#prompt', /right .* 2 must hold/);
    await window.hold('e', '+10 s');
    await window.shows('#event-log', 'committed vault ada + bob');

    await window.visit('chest', 'Open');
    await window.press('e', /started/);
    await window.advance('+10 s');
    await window.shows('#notice', 'bob Got loot.bullion');
}

async function roleplay(window) {
    async function search(id, item) {
        await window.visit(id, /Search$/);
        await window.press('e', /started/);
        await window.advance('+10 s');
        await window.shows('#event-log', `got ${item}`);
    }
    await window.visit('station-door', 'Police only');
    await window.visit('medic-board', 'Join the medics');
    await window.hold('e', '+1 s');
    await search('medicine', 'kit.first-aid');
    await search('dumpster', 'item.lockpick');
    await window.visit('cell-door', 'Pick the lock');
    await window.hold('e', '+10 s');
    await window.shows('#prompt', /Open or close$/);
    await window.press('e');
    await window.visit('police-board', 'Join the police');
    await window.hold('e', '+1 s');
    await window.shows('#actor-tags', /^job.police$/);
    await window.visit('station-door', /Open or close$/);
    await window.press('e');
    await search('armoury', 'kit.patrol');
}

async function market(window) {
    await window.visit(
        'toolsmith',
        'Toolsmith · 2 of 2 E Buy a pickaxe Not enough coins · costs 1 × coin',
    );
    await window.visit('fountain', 'Fish for a coin');
    await window.press('e', /got coin/);
    await window.visit('toolsmith', /Buy a pickaxe costs/);
    await window.press('e', /got pickaxe · paid 1 × coin/);
    await window.visit('vein', 'Mine hold');
    for (const left of [2, 1, 0]) {
        await window.hold('e', '+1 s');
        await window.shows('#prompt-title', `${left} of 3`);
    }
    await window.press('e', /refused.*exhausted/);
    await window.advance('+10 s');
    await window.shows('#prompt', /1 of 3 E Mine hold/);
    await window.hold('e', '+1 s');
    await window.visit('assayer', /Sell ore for 4 coins costs/);
    for (let sold = 0; sold < 4; sold++) await window.press('e', /got 4 × coin/);
    await window.shows('#actor-tags', 'coin × 16');

    await window.visit('locksmith', 'Buy a key');
    await window.press('e', /got key/);
    await window.visit('storeroom', /E Unlock/);
    await window.press('e');
    await window.shows('#prompt', /E Open or close$/);
    await window.press('e');
    await window.visit('chest', 'Open');
    await window.shows(
        '#inspector .loot',
        'Grants: 15 × coin 1 to 3 × silk ruby (12.5%) garnet (37.5%) nothing (50%)',
    );
    await window.press('e');
    await window.shows('#inspector dl', /Last use .* ada · got 15 × coin, (\d × )?silk/);
    await window.visit('ledger', 'Copy out the code');
    await window.press('e', /got note.0451/);

    await window.visit('guild-door', 'needs a code');
    await window.keyboard.press('e');
    await window.page.fill('#code-input', '1234');
    await window.press('Enter', /refused.*Wrong code/);
    await window.advance('+10 s');
    await window.shows('#prompt', 'needs a code');
    await window.keyboard.press('e');
    for (const digit of '0451') await window.click(digit, '#question');
    await window.press('Enter');
    for (const bell of ['bell-1', 'bell-2', 'bell-3']) {
        await window.visit(bell, `${{ 1: 'Low', 2: 'Middle', 3: 'High' }[bell.at(-1)]} bell E`);
        await window.press('e');
    }
    await window.shows('#event-log', /gate closed → open/);
    await window.visit('jeweller', 'Buy the crown');
    await window.press('e', /got crown · paid 20 × coin/);
    await window.shows('#actor-tags', /^pickaxe coin crown$/);
}

async function tower(window) {
    await window.shows('#floors', '1 4 m 0 -0.1 m');
    await window.draws('steep');
    await window.visit('fuse', 'Take');
    await window.press('e', /got fuse/);
    await window.visit('gate', 'Someone must stand on the plate');
    assert.equal((await window.walkIntoWall('d')).x, 2.75);

    await window.addActor('bob');
    await window.select('plate');
    await window.click('Go to');
    await window.shows('#inspector .heading', '1 inside');
    await window.keyboard.press('n');
    await window.shows('#actor-title', 'ada');
    assert.deepEqual(await window.walkIntoWall('d'), { x: 5.5, y: 0, z: 0 });
    await window.shows('#prompt', /Ride$/);
    await window.press('e');
    await window.advance('+1 s');
    await window.shows('#actor-place', 'at 5.5, 1, 0');
    await window.advance('+10 s');
    await window.shows('#floors [aria-pressed=true]', '1 4 m');

    assert.deepEqual(await window.walkIntoWall('a'), { x: 0.5, y: 4, z: 0 });
    await window.shows('#prompt', 'Ring');
    await window.hold('e', '+1 s');
    await window.shows('#event-log', 'committed bell ada');
}

export const plays = { demo, heist, roleplay, market, tower };
