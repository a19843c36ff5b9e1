// The actors of this page. All that are playing keep their places and holds; one has the keys.
import { fromAddress, putInAddress } from '../address.js';
import { Emitter } from '../detent-emitter.js';
import { coalesced } from '../dom.js';
import { keep, kept } from '../keeping.js';
import { Player } from './player.js';

/** @import { Scene } from '../level/scene.js' */
/** @import { Session } from '../session.js' */

export const ACTORS_MOST = 8;
const TONES = 4;
const REPORT_MS = 100;
const FRAME_SECONDS_MOST = 0.25;

const newName = () => `player-${Math.random().toString(36).slice(2, 6)}`;

/**
 * `roster` follows any change in who there is, who plays and who has the keys. `walk` is for any
 * actor, and the rest are the active one's.
 * @extends {Emitter<{roster: [], walk: [player: Player], sight: [], jump: []}>}
 */
export class Cast extends Emitter {
    /** @type {Player[]} */
    players;
    /** @type {Player} */
    active;
    #frameMs = 0;
    #stepSoon = coalesced(() => this.#step());
    #session;
    #scene;

    /**
     * @param {Session} session
     * @param {Scene} scene
     */
    constructor(session, scene) {
        super();
        this.#session = session;
        this.#scene = scene;
        /** @type {string[]} */
        const earlier = session.access.actor ? [] : (kept('actors') ?? []);
        const first = session.access.actor ?? fromAddress('actor') ?? earlier[0] ?? newName();
        const names = earlier.includes(first) ? earlier : [first];
        this.players = names.map((name) => this.#create(name));
        this.active = this.players[names.indexOf(first)];
        keep('actors', names);

        scene.whereIs = (actor) => {
            const body = this.playing.find((player) => player.actor === actor)?.body;
            return body && { x: body.x, y: body.y, height: body.height + 1 };
        };
        scene.on('layout', () => this.players.forEach((player) => player.followLayout()));
        session.mirror.on('event', () => this.players.forEach(({ hands }) => hands.followRun()));
        // A step of a manual clock may end a cooldown that no event tells of.
        session.on('clock', () => this.playing.forEach((player) => player.turnPage(0)));
        // On a timer, since a window that is hidden gets no frames.
        setInterval(() => this.playing.forEach((player) => player.report()), REPORT_MS);
        addEventListener('pagehide', () => this.#part());
    }

    get playing() {
        return this.players.filter(({ isPlaying }) => isPlaying);
    }

    /**
     * The name of its colour in the style sheet.
     * @param {Player} player
     */
    toneOf(player) {
        return `actor-${this.players.indexOf(player) % TONES}`;
    }

    /** @param {Player} player */
    activate(player) {
        if (player !== this.active) {
            this.active.steer(undefined);
            this.active.hands.latch();
        }
        this.active = player;
        keep(
            'actors',
            this.players.map(({ actor }) => actor),
        );
        putInAddress({ actor: player.actor });
        this.emit('roster');
        this.emit('sight');
        if (player.isPlaying) this.emit('jump');
    }

    next() {
        const { players } = this;
        this.activate(players[(players.indexOf(this.active) + 1) % players.length]);
    }

    /** The newcomer joins the active actor, if that one is playing. */
    add() {
        const { isPlaying, body } = this.active;
        const player = this.#create(newName());
        this.players.push(player);
        this.activate(player);
        if (isPlaying) player.join(body);
    }

    remove() {
        const leaver = this.active;
        this.next();
        leaver.stop();
        this.players = this.players.filter((player) => player !== leaver);
        this.activate(this.active);
    }

    /** @param {string} name */
    rename(name) {
        const namesake = this.players.find(({ actor }) => actor === name);
        if (namesake) {
            this.activate(namesake);
            return;
        }
        const [old, player] = [this.active, this.#create(name)];
        this.players[this.players.indexOf(old)] = player;
        this.activate(player);
        player.body.angle = old.body.angle;
        const { isPlaying, body } = old;
        old.stop();
        if (isPlaying) player.jumpTo(body, body.height);
    }

    /** @param {string} name */
    #create(name) {
        const player = new Player(this.#session, this.#scene, name);
        player.on('playing', () => {
            this.emit('roster');
            this.#stepSoon();
        });
        player.on('walk', () => this.emit('walk', player));
        player.on('sight', () => player === this.active && this.emit('sight'));
        player.on('jump', () => player === this.active && this.emit('jump'));
        return player;
    }

    #step() {
        const [{ playing }, nowMs] = [this, performance.now()];
        const seconds = Math.min((nowMs - (this.#frameMs || nowMs)) / 1000, FRAME_SECONDS_MOST);
        this.#frameMs = playing.length > 0 ? nowMs : 0;
        for (const player of playing) player.step(seconds);
        if (playing.length > 0) this.#stepSoon();
    }

    #part() {
        const operations = this.players.flatMap((player) => {
            const { actor, hands } = player;
            const all = player.isPlaying
                ? [...hands.lettingGo(), ...player.parting()]
                : player.parting();
            return all.map((operation) => ({ ...operation, actor }));
        });
        if (operations.length > 0) this.#session.sendLast(operations);
    }
}
