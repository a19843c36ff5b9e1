// The prompt: the service's surface for the focus, and a gauge for the actor's run.
import { button, byId, coalesced, element, find, setText } from '../dom.js';
import { icon } from '../icons.js';
import { progressOf } from '../runs.js';
import { priceText, counted, dotted, duration, grouped, titleOf } from '../words/basic.js';
import { demandsText } from '../words/rules.js';
import { LATCH } from './hands.js';
import { makePressable, pressWith } from './pressing.js';

/** @import { Run, SurfaceCommand } from '../detent.js' */
/** @import { Session } from '../session.js' */
/** @import { Cast } from './cast.js' */

/** @type {(session: Session, object: string | undefined, command: string) => {min?: number} | undefined} */
const coopOf = ({ definitions, mirror }, object, command) =>
    definitions.of(mirror.objects.get(object ?? ''))?.commands.find(({ id }) => id === command)
        ?.coop;

/** @type {(run: Run, session: Session) => string} */
function runText(run, session) {
    switch (run.stage) {
        case 'queued':
            return `Waiting in place ${session.runs.placeOf(run)}`;
        case 'turn':
            return 'Your turn: press again';
        case 'approach':
            return 'Approaching';
        case 'input': {
            if ((run.taps ?? 0) < (run.tapsNeeded ?? 0)) {
                return `Tap ${run.taps ?? 0} of ${run.tapsNeeded}`;
            }
            if (!run.holders) return 'Holding';
            const { min = 2 } = coopOf(session, run.object, run.command) ?? {};
            return `Holding: ${run.holders < min ? `${run.holders} of ${min} actors` : counted(run.holders, 'actor')}`;
        }
        case 'payload':
            return `Playing ${run.payload?.name ?? run.payload?.kind ?? 'the payload'}`;
        default:
            return 'Finishing';
    }
}

/**
 * A row stays the same element while its text changes, so a press on it is not lost.
 * @param {Session} session
 * @param {Cast} cast
 * @param {number} index
 */
function createRow(session, cast, index) {
    const [label, note] = [element('b'), element('small')];
    const key = element('kbd', '', index === 0 ? 'E' : String(index + 1));
    const presser = element('button', 'command', index < 9 && key, label, note);
    makePressable(presser, cast, () => cast.active.promptAt(index));
    const latcher = button(
        'quiet',
        () => pressWith(cast.active, cast.active.promptAt(index), LATCH),
        icon('pin'),
    );
    latcher.ariaLabel = 'Hold hands-free';
    latcher.title = `Hold hands-free${index === 0 ? ' (H)' : ''}`;

    /** @type {(command: SurfaceCommand, ageMs: number) => void} */
    function show(command, ageMs) {
        const { sight, run } = cast.active;
        const { id, prompt, usable, text, retryAfterMs, cost } = command;
        // The service calls the actor busy with it, which the gauge says better.
        const isRunning = run?.object === sight.object?.id && run?.command === id;
        const isLit = usable || (command.reason === 'actor_busy' && isRunning);
        const why = dotted(
            text,
            retryAfterMs && duration(Math.max(retryAfterMs - ageMs, 0)),
            cost?.length && `costs ${priceText(cost)}`,
        );
        presser.classList.toggle('unusable', !isLit);
        latcher.hidden = !command.holdMs || !usable;
        setText(label, prompt);
        setText(
            note,
            isLit ? demandsText({ ...command, coop: coopOf(session, sight.object?.id, id) }) : why,
        );
    }
    return { node: element('div', 'prompt-row', presser, latcher), show };
}

/** @type {(session: Session, cast: Cast) => void} */
export function mountPrompt(session, cast) {
    const gauge = find('run-gauge', HTMLProgressElement);
    /** @type {ReturnType<typeof createRow>[]} */
    const rows = [];
    let heard = { surface: cast.active.sight.surface, at: 0 };

    function drawSurface() {
        const { surface } = cast.active.sight;
        const { commands = [], page = 1, pages = 1 } = surface ?? {};
        if (surface !== heard.surface) heard = { surface, at: session.now };
        commands.forEach((command, index) => {
            const row = (rows[index] ??= createRow(session, cast, index));
            if (!row.node.isConnected) byId('prompt-commands').append(row.node);
            row.show(command, session.now - heard.at);
        });
        for (const row of rows.splice(commands.length)) row.node.remove();
        byId('prompt-page').hidden = pages < 2;
        setText(byId('page-text'), `Page ${page} of ${pages}`);
    }

    /** @param {Run} run */
    function drawRun(run) {
        const progress = progressOf(run, session.now);
        const isHandsFree = run.stage === 'input' && run.holdMs && cast.active.hands.isLatched;
        setText(byId('run-text'), dotted(runText(run, session), isHandsFree && 'hands-free'));
        byId('run-commit').hidden =
            run.stage !== 'payload' || run.payload?.kind === 'delay' || !session.access.isServer;
        gauge.hidden = progress === undefined;
        gauge.value = progress ?? 0;
    }

    function draw() {
        const { run, sight } = cast.active;
        const object =
            (sight.surface && sight.object) ?? session.mirror.objects.get(run?.object ?? '');
        byId('prompt').hidden = !object;
        byId('prompt-run').hidden = !run;
        drawSurface();
        if (!object) return;
        const max = session.definitions.of(object)?.max ?? Infinity;
        const stock =
            object.kind === 'counter' &&
            grouped(object.value) + (max < 2 ** 31 - 1 ? ` of ${grouped(max)}` : '');
        setText(byId('prompt-title'), dotted(titleOf(object), sight.point, stock));
        if (run) drawRun(run);
        if (run || sight.surface?.commands.some(({ retryAfterMs }) => retryAfterMs)) drawSoon();
    }

    const drawSoon = coalesced(draw);
    cast.on('sight', draw);
    session.on('change', draw);
    session.definitions.on('news', draw);
    byId('prompt-page').addEventListener('click', () => cast.active.turnPage());
    byId('run-commit').addEventListener('click', () => cast.active.commit());
    byId('run-cancel').addEventListener('click', () => cast.active.cancel());
}
