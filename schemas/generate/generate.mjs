// Rewrites the generated files that are stale. The build target `contract` runs it.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';

import { generatedFiles } from './files.mjs';

for (const [name, text] of Object.entries(generatedFiles())) {
    const path = new URL(`../../${name}`, import.meta.url);
    if (!existsSync(path) || readFileSync(path, 'utf8') !== text) {
        writeFileSync(path, text);
        console.log(`wrote ${name}`);
    }
}
