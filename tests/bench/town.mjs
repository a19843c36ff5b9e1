// A level of triangles: lots of 10 m, each with bumpy ground, four plain walls and five boulders.
// A lot has 1,000 triangles, of very different sizes, so a larger town is no denser.
const LOT_CM = 1000;

/** The text of a document whose one mesh has this many triangles. */
export function townOf(triangleCount) {
    const [vertices, triangles] = [[], []];
    let seed = 1;
    const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;

    function addSheet(columns, rows, place) {
        const first = vertices.length / 3;
        for (let row = 0; row <= rows; row++) {
            for (let column = 0; column <= columns; column++) {
                vertices.push(...place(column / columns, row / rows).map((n) => Number(n.toFixed(2))));
                const at = first + row * (columns + 1) + column;
                const above = at + columns + 1;
                if (row < rows && column < columns) {
                    triangles.push(at, at + 1, above, at + 1, above + 1, above);
                }
            }
        }
    }

    const side = Math.ceil(Math.sqrt(triangleCount / 1000));
    for (let lot = 0; triangles.length < 3 * triangleCount; lot++) {
        const [left, front] = [(lot % side) * LOT_CM, Math.floor(lot / side) * LOT_CM];
        const anywhere = () => [left + random() * LOT_CM, front + random() * LOT_CM];
        addSheet(12, 8, (u, v) => [left + u * LOT_CM, front + v * LOT_CM, random() * 20]);
        for (let wall = 0; wall < 4; wall++) {
            const [[x, y], turn] = [anywhere(), random() * Math.PI];
            addSheet(1, 1, (u, v) => [x + 400 * u * Math.cos(turn), y + 400 * u * Math.sin(turn), 300 * v]);
        }
        for (let boulder = 0; boulder < 5; boulder++) {
            const [[x, y], radius] = [anywhere(), 20 + random() * 80];
            addSheet(10, 8, (u, v) => {
                const [around, down] = [2 * Math.PI * u, Math.PI * (0.05 + 0.9 * v)];
                const out = radius * Math.sin(down);
                return [x + out * Math.cos(around), y + out * Math.sin(around), radius * (1 + Math.cos(down))];
            });
        }
    }
    const meshes = [{ id: 'town', vertices, triangles }];
    return JSON.stringify({ meshes, blockers: [{ id: 'town', mesh: 'town' }] });
}
