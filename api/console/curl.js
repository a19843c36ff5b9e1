/** @param {string} word */
const quoted = (word) => `'${word.replaceAll("'", `'\\''`)}'`;

/**
 * A request as a command for a POSIX shell. The key stays out of it.
 * @param {string} url The service's.
 * @param {{method: string, path: string, body?: unknown, file?: string}} request
 * @param {boolean} needsKey
 */
export function curlCommand(url, { method, path, body, file }, needsKey) {
    const words = ['curl', '-X', method, quoted(url + path)];
    if (needsKey) words.push('-H', '"Authorization: Bearer $DETENT_KEY"');
    if (file !== undefined) words.push('--data-binary', quoted(`@${file}`));
    else if (body !== undefined) words.push('-d', quoted(JSON.stringify(body)));
    return words.join(' ');
}
