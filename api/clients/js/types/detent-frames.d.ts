export function rotate(out: Vector, q: Rotation, v: Vector): Vector;
export function outOfFrame(out: Vector, frame: Frame, point: Vector): Vector;
export function compose(out: Frame, outer: Frame, inner: Frame): Frame;
export function shiftOf(before: Frame, after: Frame): Frame;
export function locate(out: Location, objects: ReadonlyMap<string, Entry>, object: Entry, now: number): Location;
export function travelOf(objects: ReadonlyMap<string, Entry>, object: Entry, arm: number, now: number): number;
/** @import { Entry, Frame, Location, Rotation, Vector } from './detent-types.js' */
export const ANCESTORS_MAX: 8;
/**
 * A copy of where an entry says that it is. One with only points has an `origin` instead.
 * @type {(of: Partial<Entry>) => Frame}
 */
export const frameOf: (of: Partial<Entry>) => Frame;
export function newLocation(): Location;
/** @type {(a: Vector, b?: Vector) => number} */
export const distance: (a: Vector, b?: Vector) => number;
import type { Vector } from './detent-types.js';
import type { Rotation } from './detent-types.js';
import type { Frame } from './detent-types.js';
import type { Location } from './detent-types.js';
import type { Entry } from './detent-types.js';
