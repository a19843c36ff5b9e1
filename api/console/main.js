// Finds a world to show, and wires the panels to it.
import { Access, storedKey } from './access.js';
import { fromAddress, putInAddress } from './address.js';
import { DetentError, Service } from './detent.js';
import { byId } from './dom.js';
import { mountIcons } from './icons.js';
import { Journal } from './journal.js';
import { Scene } from './level/scene.js';
import { MapView } from './map/map-view.js';
import { mountMapTools } from './map/tools.js';
import { mountActionLog } from './panels/action-log.js';
import { mountActorCard } from './panels/actor-card.js';
import { mountAudit } from './panels/audit.js';
import { mountBacklog } from './panels/backlog.js';
import { mountClock } from './panels/clock.js';
import { mountConnection, showConnection } from './panels/connection.js';
import { mountEventLog } from './panels/event-log.js';
import { mountFileDialog } from './panels/file-dialog.js';
import { mountInspector } from './panels/inspector.js';
import { askForKey, mountAccount, showAccount } from './panels/key-dialog.js';
import { mountObjectList } from './panels/object-list.js';
import { mountOperations } from './panels/operations.js';
import { mountWorldPicker } from './panels/world-picker.js';
import { Cast } from './play/cast.js';
import { mountControls } from './play/controls.js';
import { mountHints } from './play/hints.js';
import { mountNotices } from './play/notices.js';
import { mountPrompt } from './play/prompt.js';
import { mountRoster } from './play/roster.js';
import { Session } from './session.js';
import { Wiring } from './wiring.js';
import { messageOf } from './words/basic.js';

const LOOK_AGAIN_MS = 1000;

// Relative to the page, so that a proxy may put the service under a path.
const service = new Service(new URL('.', location.href).href, {
    token: storedKey,
    retryForMs: 5000,
});

async function worldIds() {
    const { world } = new Access();
    return world === undefined ? (await service.worlds()).map(({ id }) => id) : [world];
}

/** Waits for a key if one is needed, and for a world if there is none. */
async function chooseWorld() {
    for (;;) {
        try {
            const ids = await worldIds();
            const { world, isKey } = new Access();
            const id = world ?? fromAddress('world') ?? ids[0];
            showAccount();
            byId('open-operations').hidden = !isKey;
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
    const session = new Session(service, id);
    putInAddress({ world: id });
    document.title = `${id} · Detent`;
    byId('workspace').hidden = false;

    const scene = new Scene(session);
    const cast = new Cast(session, scene);
    const journal = new Journal(session);
    const wiring = new Wiring(session);
    const map = new MapView(session, scene, cast, wiring);
    const reveal = (/** @type {string} */ object) => {
        session.select(object);
        map.reveal(object);
    };
    mountWorldPicker(id, worldIds);
    mountConnection(session);
    mountClock(session);
    mountBacklog(session);
    mountMapTools(scene, map);
    mountObjectList(session, reveal);
    mountInspector({
        session,
        scene,
        cast,
        journal,
        wiring,
        reveal,
        searchAudit: mountAudit(session),
    });
    mountActorCard(session, scene, cast);
    mountEventLog(session, journal, reveal);
    mountControls(cast);
    mountRoster(session, cast);
    mountPrompt(session, cast);
    mountHints(session, scene, cast);
    mountNotices(session, cast);
    return session;
}

mountIcons();
mountAccount();
byId('skip-list').addEventListener('click', () => byId('map').focus());
addEventListener('hashchange', () => location.reload());
const actionLog = mountActionLog(service);
const fileDialog = mountFileDialog(service, actionLog);
mountOperations(service, actionLog, fileDialog);
try {
    const session = showWorld(await chooseWorld());
    actionLog.follow(session);
    fileDialog.follow(session);
} catch (error) {
    showConnection('closed', messageOf(error));
}
