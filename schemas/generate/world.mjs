// The JSON Schema of world files, and the fingerprint of their format.
import { createHash } from 'node:crypto';

import { inputSchemas } from './inputs.mjs';
import { closed, reachable, selfContained } from './schema.mjs';
import { builtInPresets, fieldsOf, shapesWithin, tables } from './tables.mjs';

/** Rules out another kind's fields where `key` names a built-in. Only a check follows a chain. */
function kindRules(key) {
    return builtInPresets.map((preset) => {
        const foreign = fieldsOf('object').filter(({ kinds }) => kinds && !kinds.includes(preset));
        return {
            if: { properties: { [key]: { const: preset } }, required: [key] },
            then: { properties: Object.fromEntries(foreign.map(({ name }) => [name, false])) },
        };
    });
}

export function worldSchema() {
    const document = closed(inputSchemas.Document);
    const definitions = closed(reachable(document, inputSchemas));
    document.properties.schemaVersion.maximum = tables.schemaVersion;
    definitions.ObjectDefinition.allOf = kindRules('preset');
    definitions.Preset.allOf = kindRules('extends');
    definitions.Blocker.anyOf = [{ required: ['center', 'size'] }, { required: ['mesh'] }];
    const schema = selfContained({
        $schema: 'http://json-schema.org/draft-07/schema#',
        title: 'Detent world',
        ...document,
        definitions,
    });
    // int64 is OpenAPI's word, and editors do not know it.
    return JSON.parse(JSON.stringify(schema), (_, value) =>
        value === 'int64' ? undefined : value,
    );
}

/**
 * Changes when a field that a document can hold is added, removed, retyped or moved, or an enum's
 * values change. Descriptions, defaults and bounds do not count.
 */
export function fingerprint(fieldsOfShape = fieldsOf) {
    const lines = shapesWithin('document').flatMap((shape) =>
        fieldsOfShape(shape).map(({ tag, name, type, shape: inner, names, kinds, required }) =>
            JSON.stringify([shape, tag, name, type, inner, names, kinds, required]),
        ),
    );
    return createHash('sha256').update(lines.sort().join('\n')).digest('hex');
}
