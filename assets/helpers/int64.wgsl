// 64-bit integers as vec2u(low, high).

fn u64_add(a: vec2u, b: vec2u) -> vec2u { return a + b + vec2u(0, u32(a.x + b.x < a.x)); }

fn u64_sub(a: vec2u, b: vec2u) -> vec2u { return a - b - vec2u(0, u32(a.x < b.x)); }

fn u64_mul(a: vec2u, b: vec2u) -> vec2u {
    return vec2u(a.x * b.x, mul_high_u32(a.x, b.x) + a.x * b.y + a.y * b.x);
}

fn u64_less(a: vec2u, b: vec2u) -> bool { return select(a.y < b.y, a.x < b.x, a.y == b.y); }

fn i64_less(a: vec2u, b: vec2u) -> bool {
    return select(i32(a.y) < i32(b.y), a.x < b.x, a.y == b.y);
}

fn u64_shl(x: vec2u, count: u32) -> vec2u {
    let n = count & 31;
    let near = vec2u(x.x << n, (x.y << n) | ((x.x >> 1) >> (31 - n)));
    return select(near, vec2u(0, near.x), (count & 32) != 0);
}

fn u64_shr(x: vec2u, count: u32) -> vec2u {
    let n = count & 31;
    let near = vec2u((x.x >> n) | ((x.y << 1) << (31 - n)), x.y >> n);
    return select(near, vec2u(near.y, 0), (count & 32) != 0);
}

fn i64_shr(x: vec2u, count: u32) -> vec2u {
    let fill = vec2u(u32(i32(x.y) >> 31));
    return u64_shr(x ^ fill, count) ^ fill;
}

fn i64_negate_if(x: vec2u, sign_word: u32) -> vec2u {
    return select(x, u64_sub(vec2u(), x), i32(sign_word) < 0);
}

fn i64_abs(x: vec2u) -> vec2u { return i64_negate_if(x, x.y); }

fn u64_leading_zeros(x: vec2u) -> u32 {
    return select(countLeadingZeros(x.y), 32 + countLeadingZeros(x.x), x.y == 0);
}

// The quotient in xy, the remainder in zw.
fn u64_div_rem(a: vec2u, b: vec2u) -> vec4u {
    if all(b == vec2u()) { return ~vec4u(); }
    if (a.y | b.y) == 0 { return vec4u(a.x / b.x, 0, a.x % b.x, 0); }
    var quotient = vec2u();
    var rest = a;
    for (var bit = i32(u64_leading_zeros(b)) - i32(u64_leading_zeros(a)); bit >= 0; bit--) {
        let part = u64_shl(b, u32(bit));
        let fits = !u64_less(rest, part);
        rest = select(rest, u64_sub(rest, part), fits);
        quotient = u64_add(quotient, quotient) | vec2u(u32(fits), 0);
    }
    return vec4u(quotient, rest);
}

fn u64_div(a: vec2u, b: vec2u) -> vec2u { return u64_div_rem(a, b).xy; }

fn u64_rem(a: vec2u, b: vec2u) -> vec2u { return u64_div_rem(a, b).zw; }

fn i64_div(a: vec2u, b: vec2u) -> vec2u {
    if all(b == vec2u()) { return a; }
    return i64_negate_if(u64_div(i64_abs(a), i64_abs(b)), a.y ^ b.y);
}

fn i64_rem(a: vec2u, b: vec2u) -> vec2u {
    if all(b == vec2u()) { return b; }
    return i64_negate_if(u64_rem(i64_abs(a), i64_abs(b)), a.y);
}

// Shifts left, or right for a negative count. Any bit that is lost sets the lowest one.
fn u64_scale(x: vec2u, count: i32) -> vec2u {
    let lost = select(u64_shl(x, u32(count)), x, count < -63);
    let kept = select(u64_shr(x, u32(-count)), vec2u(), count < -63);
    return select(lost, kept | vec2u(u32(any(lost != vec2u())), 0), count < 0);
}

// The float nearest to digits * 2^exponent.
fn nearest_f32(sign_word: u32, exponent: i32, digits: vec2u) -> f32 {
    let shift = min(i32(u64_leading_zeros(digits)) - 33, exponent + 156);
    let field = u32(min(exponent + 156 - shift, 254));
    let top = u64_scale(digits, shift).x;
    let size = min((field << 23) + ((top + 0x3f + ((top >> 7) & 1)) >> 7), 0x7f800000);
    return bitcast<f32>((sign_word & 0x80000000) | select(size, 0u, top == 0));
}

fn u64_to_f32(x: vec2u) -> f32 { return nearest_f32(0, 0, x); }

fn i64_to_f32(x: vec2u) -> f32 { return nearest_f32(x.y, 0, i64_abs(x)); }

fn f32_to_u64(x: f32) -> vec2u {
    if bitcast<u32>(x) > 0x7f800000 { return vec2u(); }
    if x >= 0x1p64 { return ~vec2u(); }
    let high = floor(x * 0x1p-32);
    return vec2u(u32(x - high * 0x1p32), u32(high));
}

fn i64_saturate(size: vec2u, sign_word: u32) -> vec2u {
    let limit = select(vec2u(0xffffffff, 0x7fffffff), vec2u(0, 0x80000000), i32(sign_word) < 0);
    return select(i64_negate_if(size, sign_word), limit, i32(size.y) < 0);
}

fn f32_to_i64(x: f32) -> vec2u { return i64_saturate(f32_to_u64(abs(x)), bitcast<u32>(x)); }
