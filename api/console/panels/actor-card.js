// The active actor's tags, which is how the user hands themselves a key or some coins.
import { button, byId, coalesced, element, fill, find, onSubmit, setText } from '../dom.js';
import { icon } from '../icons.js';
import { coordinates, grouped, messageOf, titleOf } from '../words/basic.js';

/** @import { Entry, TagCount } from '../detent.js' */
/** @import { Scene } from '../level/scene.js' */
/** @import { Cast } from '../play/cast.js' */
/** @import { Session } from '../session.js' */

const REST_MS = 100;

/** @type {(session: Session, scene: Scene, cast: Cast) => void} */
export function mountActorCard(session, scene, cast) {
    const { access, mirror, world } = session;
    const [tagInput, countInput] = ['actor-tag', 'actor-count'].map((id) =>
        find(id, HTMLInputElement),
    );
    let shownActor = '';

    /** @param {object} change */
    const edit = (change) => session.act({ op: 'actor', actor: cast.active.actor, ...change });

    /** @type {(text: string, count: number, label: string, remove: () => void) => HTMLElement} */
    function chip(text, count, label, remove) {
        const remover = Object.assign(button('quiet', remove, icon('close')), {
            ariaLabel: label,
            title: label,
        });
        const amount = count > 1 && element('b', '', `× ${grouped(count)}`);
        return element(
            'span',
            'chip',
            element('span', '', text),
            amount,
            access.isServer && remover,
        );
    }

    /** @param {{tags?: string[], counts?: TagCount[]}} actor */
    function showTags({ tags = [], counts = [] }) {
        const countOf = (/** @type {string} */ tag) =>
            counts.find((one) => one.tag === tag)?.count ?? 1;
        fill(
            byId('actor-tags'),
            ...tags.map((tag) =>
                chip(tag, countOf(tag), `Remove ${tag}`, () => edit({ removeTags: [tag] })),
            ),
        );
    }

    function showLoad() {
        const { active } = cast;
        const carried = [...mirror.objects.values()].filter(
            ({ carrier }) => carrier === active.actor,
        );
        const load = (/** @type {Entry} */ object) =>
            chip(`Carrying ${titleOf(object)}`, 1, `Drop ${titleOf(object)}`, () =>
                active.drop(object),
            );
        fill(byId('actor-load'), ...carried.map(load));
    }

    function showPlace() {
        const { isPlaying, body } = cast.active;
        setText(
            byId('actor-place'),
            isPlaying ? `at ${coordinates(scene.plane.toWorld(body))}` : '',
        );
    }

    async function load() {
        const actor = (shownActor = cast.active.actor);
        setText(byId('actor-title'), actor);
        showLoad();
        try {
            const answer = await world.call({ op: 'get_actor', actor });
            if (actor === shownActor) showTags(answer.actor);
        } catch (error) {
            if (actor === shownActor) {
                fill(byId('actor-tags'), element('span', 'error', messageOf(error)));
            }
        }
    }

    byId('actor-card').hidden = !access.mayPlay;
    byId('actor-edit').hidden = !access.isServer;
    byId('actor-limits').hidden = access.isServer;
    if (!access.mayPlay) return;
    cast.on('roster', () => cast.active.actor !== shownActor && load());
    cast.on('roster', showPlace);
    cast.on('walk', coalesced(showPlace, REST_MS));
    mirror.on('snapshot', load);
    const showLoadSoon = coalesced(showLoad, REST_MS);
    mirror.on('event', (event) => {
        if (event.type === 'tags' && event.actor === shownActor) showTags(event);
        if (event.type === 'moved' || event.type === 'removed') showLoadSoon();
    });
    onSubmit('actor-card', () => {
        const [tag, count] = [tagInput.value.trim(), countInput.valueAsNumber];
        if (tag) void edit(Number.isNaN(count) ? { addTags: [tag] } : { counts: [{ tag, count }] });
        tagInput.value = countInput.value = '';
        // Or the next steps would be typed.
        if (cast.active.isPlaying) byId('map').focus({ preventScroll: true });
    });
}
