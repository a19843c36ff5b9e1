// One object: its live state, what can be done to it, how it is defined, and why it acts as it does.
import { button, byId, coalesced, element, fill } from '../dom.js';
import { messageOf, titleOf } from '../words/basic.js';
import { definitionView } from './definition-view.js';
import { factList, heading, markOf, section, sourceView } from './facts.js';
import { overviewOf } from './overview.js';
import { stateView } from './state-view.js';
import { missingPromptView, wiringView } from './why-view.js';

/** @import { Entry } from '../detent.js' */
/** @import { Journal } from '../journal.js' */
/** @import { Scene } from '../level/scene.js' */
/** @import { Cast } from '../play/cast.js' */
/** @import { Session } from '../session.js' */
/** @import { Wiring } from '../wiring.js' */

/**
 * @typedef {object} Context
 * @property {Session} session
 * @property {Scene} scene
 * @property {Cast} cast
 * @property {Journal} journal
 * @property {Wiring} wiring
 * @property {(id: string) => void} reveal Selects an object, and brings it into view.
 * @property {(fields: Record<string, string>) => void} searchAudit
 */

const TICK_MS = 100;
const EXPLAIN_MS = 500;

/** @type {(context: Context, object: Entry) => {tick(): void, explain(): void, rewire(): void}} */
function showObject({ session, scene, cast, journal, wiring, reveal, searchAudit }, object) {
    const { id, kind } = object;
    const state = stateView(session, journal, object);
    const missing = missingPromptView(session, object);
    const [actions, wires, definition] = [element('div'), element('div'), element('div')];
    const { mayPlay, isServer } = session.access;

    function visit() {
        const sprite = scene.sprites.get(id);
        if (sprite && (kind === 'zone' || object.touch)) cast.active.jumpTo(sprite, sprite.height);
        else if (sprite) cast.active.visit(sprite);
    }

    async function define() {
        try {
            const details = await session.world.get(id);
            const view = await definitionView(session, cast, details, scene.sprites.get(id));
            fill(actions, ...view.actions);
            fill(definition, view.facts, sourceView(details));
        } catch (error) {
            fill(actions, element('p', 'error', messageOf(error)));
        }
    }

    const visitor = mayPlay && scene.sprites.has(id) && button('', visit, 'Go to');
    const historian =
        isServer && button('link', () => searchAudit({ object: id }), 'Who used it, and when');
    fill(
        byId('inspector'),
        heading(markOf(kind), titleOf(object), `${kind} · ${id}`, state.status),
        element('div', 'buttons', ...state.setters, visitor),
        state.stock,
        actions,
        missing.node,
        wires,
        section('State', factList(state.facts), historian),
        definition,
    );
    void define();
    const rewire = () => fill(wires, ...wiringView(session, wiring, reveal));
    rewire();
    return { tick: state.update, explain: () => void missing.update(cast.active), rewire };
}

/** @param {Context} context */
export function mountInspector(context) {
    const { session, cast, wiring, journal } = context;
    /** @type {Entry | undefined} */
    let shown;
    /** @type {ReturnType<typeof showObject> | undefined} */
    let view;

    function showOverview() {
        view = undefined;
        if (session.info) fill(byId('inspector'), ...overviewOf(session.info, session.access));
    }

    function refresh() {
        const object = session.mirror.objects.get(session.selected ?? '');
        // The mirror replaces an entry only when the object is defined anew.
        if (object && object !== shown) view = showObject(context, object);
        else if (object) view?.tick();
        else if (shown) showOverview();
        shown = object;
    }

    const refreshSoon = coalesced(refresh, TICK_MS);
    session.on('select', refresh);
    session.on('change', refreshSoon);
    session.on('clock', refreshSoon);
    journal.on('change', refreshSoon);
    session.on('info', () => shown || showOverview());
    wiring.on('change', () => view?.rewire());
    cast.on(
        'sight',
        coalesced(() => view?.explain(), TICK_MS),
    );
    setInterval(() => (shown?.phaseEnd || shown?.from) && view?.tick(), TICK_MS);
    setInterval(() => view?.explain(), EXPLAIN_MS);
}
