// Finds a world to show, and wires the panels to it.
import { fromAddress, putInAddress } from './address.js';
import { DetentError, Service } from './detent.js';
import { byId } from './dom.js';
import { mountIcons } from './icons.js';
import { MapView } from './map/map-view.js';
import { Scene } from './map/scene.js';
import { mountActionLog } from './panels/action-log.js';
import { mountActorCard } from './panels/actor-card.js';
import { mountClock } from './panels/clock.js';
import { mountConnection, showConnection } from './panels/connection.js';
import { mountEventLog } from './panels/event-log.js';
import { mountFileDialog } from './panels/file-dialog.js';
import { mountInspector } from './panels/inspector.js';
import { askForKey, storedKey, worldOfToken } from './panels/key-dialog.js';
import { mountObjectList } from './panels/object-list.js';
import { mountWorldPicker } from './panels/world-picker.js';
import { mountControls } from './play/controls.js';
import { mountNotices } from './play/notices.js';
import { Player } from './play/player.js';
import { mountPrompt } from './play/prompt.js';
import { Session } from './session.js';
import { messageOf } from './wording.js';

const LOOK_AGAIN_MS = 1000;

// Relative to the page, so that a proxy may put the service under a path.
const service = new Service(new URL('.', location.href).href, {
    token: storedKey,
    retryForMs: 5000,
});

async function worldIds() {
    const only = worldOfToken(storedKey());
    return only === undefined ? (await service.worlds()).map(({ id }) => id) : [only];
}

/** Waits for a key if one is needed, and for a world if there is none. */
async function chooseWorld() {
    for (;;) {
        try {
            const ids = await worldIds();
            const id = fromAddress('world') ?? ids[0];
            byId('welcome').hidden = id !== undefined;
            if (id !== undefined) return id;
            showConnection('live', 'Connected');
        } catch (error) {
            if (error instanceof DetentError && error.status === 401) {
                await askForKey(error.message);
                continue;
            }
            showConnection('reconnecting', messageOf(error));
        }
        await new Promise((resolve) => setTimeout(resolve, LOOK_AGAIN_MS));
    }
}

/** @param {string} id */
function showWorld(id) {
    const actor = fromAddress('actor') ?? `player-${Math.random().toString(36).slice(2, 6)}`;
    const session = new Session(service, id, actor);
    putInAddress('world', id);
    document.title = `${id} · Detent`;
    byId('workspace').hidden = false;

    const scene = new Scene(session);
    const player = new Player(session, scene);
    const map = new MapView(session, scene, player);
    mountWorldPicker(id, worldIds);
    mountConnection(session);
    mountClock(session);
    mountObjectList(session, (object) => map.reveal(object));
    mountInspector(session, player);
    mountActorCard(session);
    mountEventLog(session);
    mountControls(session, player);
    mountPrompt(session, player);
    mountNotices(session);
    return session;
}

mountIcons();
addEventListener('hashchange', () => location.reload());
const actionLog = mountActionLog(service);
const fileDialog = mountFileDialog(service, actionLog);
try {
    const session = showWorld(await chooseWorld());
    actionLog.follow(session);
    fileDialog.follow(session);
} catch (error) {
    showConnection('closed', messageOf(error));
}
