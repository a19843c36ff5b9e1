// The add-on comes through the scenarios that every client does.
import { playScenarios } from '../clients/scenarios.mjs';
import { startScript } from './godot.mjs';

function start({ url, world, token }, hear) {
    const env = { DETENT_TOKEN: token };
    const godot = startScript('host', [url, encodeURIComponent(world.id)], { env });
    const type = (line) => godot.child.stdin.write(`${line}\n`);
    godot.onLine = hear;
    return {
        press: type,
        renew: (fresh) => type(`token ${fresh}`),
        kill: () => godot.kill(),
        stop() {
            type('');
            return godot.ends();
        },
    };
}

await playScenarios({ godot: { start } });
