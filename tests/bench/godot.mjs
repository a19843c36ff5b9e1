// What the Godot add-on costs in a frame. tests/godot/scripts/frames.gd is the game.
import { startGodot } from '../godot/godot.mjs';
import { runLoad, startDetent } from './machine.mjs';

const SECONDS = 12;

/** Others press the doors at `rate` a second, all over the world. */
async function frames(doors, rate) {
    const server = await startDetent();
    const game = startGodot(['--max-fps', '60', '--script', 'res://tests/frames.gd'], [server.url, doors, SECONDS]);
    await game.says(/^ready/);
    await runLoad(server, { doors, connections: 2, rate, warmMs: 0, measureMs: (SECONDS + 3) * 1000 });
    const figures = JSON.parse(await game.says(/^{/));
    await game.ends();
    if (figures.inView < 300 || !figures.changes || !figures.focuses) {
        throw new Error(`the game did not do its work: ${JSON.stringify(figures)}`);
    }
    return figures;
}

export const godotTrials = { godot: () => frames(10000, 200) };
