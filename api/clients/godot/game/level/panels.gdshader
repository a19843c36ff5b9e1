// Square panels with seams, laid out in the world, so that a wall of any size needs no texture.
shader_type spatial;

uniform vec3 color : source_color;
uniform float panel_size = 1.0;
uniform float roughness = 0.7;

varying vec3 place;
varying vec3 side;

void vertex() {
	place = (MODEL_MATRIX * vec4(VERTEX, 1.0)).xyz;
	side = abs(mat3(MODEL_MATRIX) * NORMAL);
}

void fragment() {
	vec2 grid = (side.y > 0.7 ? place.xz : (side.x > 0.7 ? place.zy : place.xy)) / panel_size;
	vec2 to_seam = (0.5 - abs(fract(grid) - 0.5)) * panel_size;
	vec2 clear = smoothstep(vec2(0.0), 0.014 + fwidth(grid) * panel_size, to_seam);
	float shade = fract(sin(dot(floor(grid), vec2(12.3, 71.7))) * 917.0);
	ALBEDO = color * (0.92 + 0.12 * shade) * mix(0.55, 1.0, min(clear.x, clear.y));
	ROUGHNESS = roughness + 0.1 * shade;
}
