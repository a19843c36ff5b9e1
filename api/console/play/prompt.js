// The prompt: the service's surface for the focus, and a gauge for the actor's run.
import { byId, coalesced, element, fill, find, setText } from '../dom.js';
import { progressOf } from '../runs.js';
import { counted, seconds, titleOf } from '../wording.js';
import { makePressable, patternText } from './command-button.js';

/** @import { Run, SurfaceCommand } from '../detent.js' */
/** @import { Session } from '../session.js' */
/** @import { Player } from './player.js' */

/**
 * @param {Run} run
 * @param {Session} session
 */
function runText(run, { runs }) {
    switch (run.stage) {
        case 'queued':
            return `Waiting in place ${runs.placeOf(run)}`;
        case 'turn':
            return 'Your turn: press again';
        case 'approach':
            return 'Approaching';
        case 'input':
            if (run.tapsNeeded) return `Tap ${run.taps ?? 0} of ${run.tapsNeeded}`;
            return run.holders ? `Holding: ${counted(run.holders, 'actor')}` : 'Holding';
        case 'payload':
            return `Playing ${run.payload?.name ?? run.payload?.kind ?? 'the payload'}`;
        default:
            return 'Finishing';
    }
}

/**
 * @param {Player} player
 * @param {SurfaceCommand} command Of the focus.
 */
function isRunning({ focus }, command) {
    const run = focus?.surface?.run;
    return run?.object === focus?.focus && run?.command === command.id;
}

/**
 * A row stays the same element while its text changes, so a press on it is not lost.
 * @param {Player} player
 * @param {number} index
 */
function createRow(player, index) {
    const [label, note] = [element('b'), element('small')];
    const key = element('kbd', '', index === 0 ? 'E' : String(index + 1));
    const node = element('button', 'command', index < 9 && key, label, note);
    makePressable(node, player, () => player.pressPrompt(index));

    /** @param {SurfaceCommand} command */
    function show(command) {
        const { prompt, usable, text, retryAfterMs } = command;
        const why = `${text}${retryAfterMs ? `, ${seconds(retryAfterMs)}` : ''}`;
        // The service calls the actor busy with it, which the gauge says better.
        const isLit = usable || (command.reason === 'actor_busy' && isRunning(player, command));
        node.classList.toggle('unusable', !isLit);
        setText(label, prompt);
        setText(note, isLit ? patternText(command) : why);
    }
    return { node, show };
}

/**
 * @param {Session} session
 * @param {Player} player
 */
export function mountPrompt(session, player) {
    const gauge = find('run-gauge', HTMLProgressElement);
    const pager = byId('prompt-page');
    /** @type {ReturnType<typeof createRow>[]} */
    const rows = [];

    function drawSurface() {
        const { commands = [], page = 1, pages = 1 } = player.focus?.surface ?? {};
        commands.forEach((command, index) => {
            const row = (rows[index] ??= createRow(player, index));
            if (!row.node.isConnected) byId('prompt-commands').append(row.node);
            row.show(command);
        });
        for (const row of rows.splice(commands.length)) row.node.remove();
        pager.hidden = pages < 2;
        fill(pager, element('kbd', '', 'Q'), `Page ${page} of ${pages}`);
        drawRun();
    }

    function drawRun() {
        const { run } = player;
        const object = session.mirror.objects.get(player.focus?.focus ?? run?.object ?? '');
        byId('prompt').hidden = !object;
        byId('prompt-run').hidden = !run;
        if (object) setText(byId('prompt-title'), titleOf(object));
        if (!run) return;
        const progress = progressOf(run, session.now);
        setText(byId('run-text'), runText(run, session));
        byId('run-commit').hidden = run.stage !== 'payload' || run.payload?.kind === 'delay';
        gauge.hidden = progress === undefined;
        gauge.value = progress ?? 0;
        drawRunSoon();
    }

    const drawRunSoon = coalesced(drawRun);
    player.on('surface', drawSurface);
    session.on('change', drawRun);
    session.on('actor', drawRun);
    pager.addEventListener('click', () => player.turnPage());
    byId('run-commit').addEventListener('click', () => player.commit());
    byId('run-cancel').addEventListener('click', () => player.cancel());
}
