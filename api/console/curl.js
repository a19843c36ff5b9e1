/** @typedef {{method: string, path: string, body?: unknown, text?: string}} Request */

/** @param {string} word */
const quoted = (word) => `'${word.replaceAll("'", `'\\''`)}'`;

/**
 * A request as a command for a POSIX shell. The key stays out of it.
 * @param {string} url The service's.
 * @param {Request} request A document comes as `text`.
 * @param {boolean} needsKey
 */
export function curlCommand(url, { method, path, body, text }, needsKey) {
    const words = ['curl', '-X', method, quoted(url + path)];
    if (needsKey) words.push('-H', '"Authorization: Bearer $DETENT_KEY"');
    if (body !== undefined) words.push('-d', quoted(JSON.stringify(body)));
    if (text === undefined) return words.join(' ');
    // The shell's own printf takes a text of any length, which no program's arguments do.
    return `printf %s ${quoted(text)} | ${words.join(' ')} --data-binary @-`;
}
