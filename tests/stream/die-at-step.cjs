// Preloaded into a program: kill -9 just before or after its FATAL_STEP'th call to the outside.
const fs = require('node:fs');
const process = require('node:process');

let stepsLeft = Number(process.env.FATAL_STEP);

function step() {
    if (--stepsLeft === 0) {
        process.kill(process.pid, 'SIGKILL');
    }
}

function between(act) {
    return (...parameters) => {
        step();
        const result = act(...parameters);
        if (result instanceof Promise) {
            return result.finally(step);
        }
        step();
        return result;
    };
}

globalThis.fetch = between(globalThis.fetch);
fs.writeFileSync = between(fs.writeFileSync);
fs.renameSync = between(fs.renameSync);
