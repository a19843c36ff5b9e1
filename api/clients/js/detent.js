// The Detent client for browsers and Node.
export { BinaryDecoder } from './detent-binary.js';
export { Clock } from './detent-clock.js';
export { Consumer } from './detent-consumer.js';
export { DetentError } from './detent-error.js';
export { LocalFocus } from './detent-focus.js';
export { Service, newRequestId } from './detent-http.js';
export { Mirror } from './detent-mirror.js';
export { routeOf } from './detent-routes.js';
export { Subscription } from './detent-stream.js';
export * from './detent-types.js';
export { countdown, decodeDoor, decodeLever, decodePickup } from './detent-words.js';
export { World } from './detent-world.js';
