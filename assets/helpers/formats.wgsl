// Texel formats, mip levels and sample positions.

fn mip_level_2d(size: vec2u, dx: vec2f, dy: vec2f) -> f32 {
    return log2(max(max(length(dx * vec2f(size)), length(dy * vec2f(size))), 0x1p-126));
}

fn mip_level_3d(size: vec3u, dx: vec3f, dy: vec3f) -> f32 {
    return log2(max(max(length(dx * vec3f(size)), length(dy * vec3f(size))), 0x1p-126));
}

fn mip_level_cube(size: vec2u, direction: vec3f, dx: vec3f, dy: vec3f) -> f32 {
    let a = abs(direction);
    let axis = select(select(2, 1, a.y > a.z), 0, a.x > max(a.y, a.z));
    let onto_face = direction / direction[axis];
    let on_face = mip_level_3d(size.xxx, dx - onto_face * dx[axis], dy - onto_face * dy[axis]);
    return on_face - log2(2 * a[axis]);
}

fn sample_position(count: u32, index: u32) -> vec2f {
    let x = vec4u(0x2a6ec400, 0x739bd5f1, 0x352b4df1, 0x9678ac0e);
    let y = vec4u(0x62eac400, 0x97f5b13d, 0xb35ef2d1, 0x87c04a96);
    let at = select(0u, count + index, index < count) % 32;
    return vec2f(extractBits(vec2i(vec2u(x[at / 8], y[at / 8])), at % 8 * 4, 4u)) / 16;
}

// The centre of a pixel that is wholly covered, and else its first covered sample.
fn centroid_position(count: u32, coverage: u32) -> vec2f {
    let is_partial = coverage != 0 && countOneBits(coverage) < count;
    return select(vec2f(), sample_position(count, firstTrailingBit(coverage)), is_partial);
}

// A device that has moved `position` off the centre has moved it to the sample.
fn own_sample_position(position: vec4f, standard: vec2f) -> vec2f {
    let given = fract(position.xy) - 0.5;
    return select(standard, given, any(given != vec2f()));
}

fn step_in_pixel(position: vec4f, offset: vec2f) -> vec2f {
    return offset + 0.5 - fract(position.xy);
}

fn texel_index(at: vec4u, size: vec4u, first: u32) -> u32 {
    let index = ((at.z * size.y + at.y) * size.x + at.x) * size.w + at.w;
    return select(~0u, first + index, all(at < size));
}

fn to_unorm(x: f32, scale: f32) -> u32 {
    return select(u32(min(x, 1) * scale + 0.5), 0, bitcast<u32>(x) > 0x7f800000);
}

fn to_snorm(x: f32, scale: f32) -> i32 {
    let size = i32(to_unorm(abs(x), scale));
    return select(size, -size, x < 0);
}

fn half_to_ufloat(half: u32, dropped: u32) -> u32 {
    return select((half & 0x7fff) >> dropped, 0, half >= 0x8000 && half <= 0xfc00);
}
