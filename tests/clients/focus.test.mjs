import { drivers } from './drivers.mjs';
import { checkFocusVectors } from './focus.mjs';

await checkFocusVectors(drivers);
