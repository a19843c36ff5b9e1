import { drivers } from './drivers.mjs';
import { checkBinaryVectors, checkMirrorVectors, checkPlaceVectors } from './vectors.mjs';

checkMirrorVectors(drivers);
checkBinaryVectors(drivers);
checkPlaceVectors(drivers);
