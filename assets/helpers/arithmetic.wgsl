// Arithmetic with Direct3D's meaning.

fn mul_high_u32(a: u32, b: u32) -> u32 {
    let middle = (a >> 16) * (b & 0xffff) + (((a & 0xffff) * (b & 0xffff)) >> 16);
    let other = (a & 0xffff) * (b >> 16) + (middle & 0xffff);
    return (a >> 16) * (b >> 16) + (middle >> 16) + (other >> 16);
}

fn mul_high_i32(a: i32, b: i32) -> i32 {
    return i32(mul_high_u32(u32(a), u32(b))) - select(0, b, a < 0) - select(0, a, b < 0);
}

fn first_bit_high_u32(x: u32) -> u32 { return select(countLeadingZeros(x), ~0u, x == 0); }

fn first_bit_high_i32(x: i32) -> i32 { return i32(first_bit_high_u32(u32(x ^ (x >> 31)))); }

fn extract_u32(width: u32, offset: u32, x: u32) -> u32 {
    return extractBits(x, offset & 31, width & 31);
}

fn extract_i32(width: u32, offset: u32, x: i32) -> i32 {
    return extractBits(x, offset & 31, width & 31);
}

fn insert_u32(width: u32, offset: u32, field: u32, x: u32) -> u32 {
    return insertBits(x, field, offset & 31, width & 31);
}

fn msad(reference: u32, source: u32, sum: u32) -> u32 {
    let a = (vec4u(reference) >> vec4u(0, 8, 16, 24)) & vec4u(255);
    let b = (vec4u(source) >> vec4u(0, 8, 16, 24)) & vec4u(255);
    return sum + dot(max(a, b) - min(a, b), min(a, vec4u(1)));
}

fn f32tof16(x: f32) -> u32 {
    let bits = bitcast<u32>(x) & 0x7fffffff;
    var half = min((bits - 0x38000000) >> 13, 0x7bff);
    if bits < 0x38800000 { half = u32(abs(x) * 0x1p24); }
    if bits >= 0x7f800000 { half = ((bits >> 13) & 0x7fff) | (u32(bits > 0x7f800000) << 9); }
    return half | ((bitcast<u32>(x) >> 16) & 0x8000);
}

fn f16tof32(half: u32) -> f32 {
    let size = half & 0x7fff;
    var bits = (size << 13) + select(0x38000000u, 0x70000000u, size >= 0x7c00);
    if size < 0x400 { bits = bitcast<u32>(f32(size) * 0x1p-24); }
    return bitcast<f32>(bits | ((half & 0x8000) << 16));
}

fn round_to_half(x: f32) -> f32 {
    let bits = bitcast<u32>(x) & 0x7fffffff;
    var size = (bits + 0xfff + ((bits >> 13) & 1)) & 0xffffe000;
    if size > 0x477fe000 { size = select(0x7f800000u, 0x7fc00000u, bits > 0x7f800000); }
    if bits < 0x38800000 { size = bitcast<u32>(round(x * 0x1p24) * 0x1p-24); }
    return bitcast<f32>(size | (bitcast<u32>(x) & 0x80000000));
}

// Long division of the significands. `%` rounds the quotient, and so can even leave the range.
fn remainder_f32(a: f32, b: f32) -> f32 {
    let x = bitcast<u32>(a) & 0x7fffffff;
    let y = bitcast<u32>(b) & 0x7fffffff;
    if x >= 0x7f800000 || y > 0x7f800000 || y < 0x800000 { return bitcast<f32>(x | 0x7fc00000); }
    if x < y { return a; }
    let divisor = (y & 0x7fffff) | 0x800000;
    var rest = ((x & 0x7fffff) | 0x800000) % divisor;
    for (var places = (x >> 23) - (y >> 23); places > 0; places -= min(places, 8)) {
        rest = (rest << min(places, 8)) % divisor;
    }
    let scaled = bitcast<i32>(f32(rest)) + (i32(y >> 23) - 150) * 0x800000;
    let size = select(u32(scaled), 0u, rest == 0 || scaled < 0x800000);
    return bitcast<f32>(size | (bitcast<u32>(a) & 0x80000000));
}

fn flush_denormal(x: f32) -> f32 {
    let bits = bitcast<u32>(x);
    return bitcast<f32>(select(bits, bits & 0x80000000, (bits & 0x7f800000) == 0));
}
