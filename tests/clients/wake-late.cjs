// Preloaded into a program: on SIGUSR2 its wall clock jumps ahead, as if the machine had slept.
const console = require('node:console');
const process = require('node:process');

process.on('SIGUSR2', () => {
    const { now } = Date;
    Date.now = () => now() + 400_000;
    console.log('awake');
});
