// What the Godot add-on costs in a frame. tests/godot/scripts/frames.gd is the game.
import { startGodot } from '../godot/godot.mjs';
import { runLoad, startDetent } from './machine.mjs';

const [SECONDS, POSE_MS] = [12, 66];

// As the game's server would. Both sides take the player's place from the wall clock.
function report(server, { x, z, radius, pace }) {
    const angle = ((Date.now() / 1000) * pace) / radius;
    const position = [x + radius * Math.cos(angle), 1.6, z + radius * Math.sin(angle)];
    return server.call('PUT', '/v1/worlds/w0/actors/ada', { pose: { position } });
}

/** Others press the doors at `rate` a second, all over the world. */
async function frames(doors, rate) {
    const server = await startDetent();
    const game = startGodot(['--max-fps', '60', '--script', 'res://tests/frames.gd'], [server.url, doors, SECONDS]);
    const { circle } = JSON.parse(await game.says(/"circle"/));
    const reporting = setInterval(() => report(server, circle).catch(() => clearInterval(reporting)), POSE_MS).unref();
    await game.says(/^ready/);
    // One connection, since an unused one would be closed.
    await runLoad(server, { doors, connections: 1, rate, warmMs: 0, measureMs: (SECONDS + 3) * 1000 });
    const figures = JSON.parse(await game.says(/"p99Us"/));
    clearInterval(reporting);
    await game.ends();
    if (figures.inView < 300 || !figures.changes || !figures.focuses) {
        throw new Error(`the game did not do its work: ${JSON.stringify(figures)}`);
    }
    return figures;
}

export const godotTrials = { godot: () => frames(10000, 200) };
