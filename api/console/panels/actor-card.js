// The actor's tags, which is how the user hands themselves a key.
import { button, byId, element, fill, find } from '../dom.js';
import { icon } from '../icons.js';

/** @import { Session } from '../session.js' */

/** @param {Session} session */
export function mountActorCard(session) {
    const input = find('actor-tag', HTMLInputElement);

    /** @param {{addTags: string[]} | {removeTags: string[]}} change */
    const edit = (change) => session.act({ op: 'actor', actor: session.actor, ...change });

    /** @param {string} tag */
    function chip(tag) {
        const remover = button('quiet', () => edit({ removeTags: [tag] }), icon('close'));
        remover.setAttribute('aria-label', `Remove ${tag}`);
        return element('span', 'chip', element('span', '', tag), remover);
    }

    /** @param {string[]} [tags] */
    const show = (tags = []) => fill(byId('actor-tags'), ...tags.map(chip));

    async function load() {
        const { actor } = session;
        byId('actor-title').textContent = actor;
        const answer = await session.world.call({ op: 'get_actor', actor }).catch(() => undefined);
        if (actor === session.actor) show(answer?.actor.tags);
    }

    session.on('actor', load);
    session.mirror.on('snapshot', load);
    session.mirror.on('event', ({ type, actor, tags }) => {
        if (type === 'tags' && actor === session.actor) show(tags);
    });
    byId('actor-card').addEventListener('submit', (event) => {
        event.preventDefault();
        if (input.value.trim()) void edit({ addTags: [input.value.trim()] });
        input.value = '';
    });
}
