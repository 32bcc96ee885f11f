// IEEE 754 doubles as vec2u(low, high), rounding to nearest even.
// They select where they could branch: drivers inline each call, and compile branches slowly.

fn double_abs(x: vec2u) -> vec2u { return vec2u(x.x, x.y & 0x7fffffff); }

fn double_negate(x: vec2u) -> vec2u { return vec2u(x.x, x.y ^ 0x80000000); }

fn double_is_zero(x: vec2u) -> bool { return all(double_abs(x) == vec2u()); }

fn double_is_finite(x: vec2u) -> bool { return double_abs(x).y < 0x7ff00000; }

fn double_is_inf(x: vec2u) -> bool { return all(double_abs(x) == vec2u(0, 0x7ff00000)); }

fn double_is_nan(x: vec2u) -> bool { return u64_less(vec2u(0, 0x7ff00000), double_abs(x)); }

fn double_is_normal(x: vec2u) -> bool { return double_abs(x).y - 0x100000 < 0x7fe00000; }

fn double_equal(a: vec2u, b: vec2u) -> bool {
    return !double_is_nan(a) & (all(a == b) | double_is_zero(a | b));
}

fn double_less(a: vec2u, b: vec2u) -> bool {
    let is_less = i64_less(i64_negate_if(double_abs(a), a.y), i64_negate_if(double_abs(b), b.y));
    return is_less & !double_is_nan(a) & !double_is_nan(b);
}

fn double_less_equal(a: vec2u, b: vec2u) -> bool { return double_less(a, b) | double_equal(a, b); }

fn double_min(a: vec2u, b: vec2u) -> vec2u {
    return select(b, a, double_less(a, b) | double_is_nan(b));
}

fn double_max(a: vec2u, b: vec2u) -> vec2u {
    return select(b, a, double_less(b, a) | double_is_nan(b));
}

fn double_saturate(x: vec2u) -> vec2u {
    return double_min(double_max(x, vec2u()), vec2u(0, 0x3ff00000));
}

// The significand, with its leading one at bit 62.
fn double_digits(x: vec2u) -> vec2u {
    let digits = vec2u(x.x, (x.y & 0xfffff) | (u32((x.y & 0x7ff00000) != 0) << 20));
    return u64_shl(digits, u64_leading_zeros(digits) - 1);
}

// The power of two that scales double_digits(x) to the size of x.
fn double_exponent(x: vec2u) -> i32 {
    let field = i32((x.y >> 20) & 0x7ff);
    return select(field - 1085, -1073 - i32(u64_leading_zeros(double_abs(x))), field == 0);
}

// The double nearest to digits * 2^exponent.
fn nearest_double(sign_word: u32, exponent: i32, digits: vec2u) -> vec2u {
    let shift = min(i32(u64_leading_zeros(digits)) - 1, exponent + 1084);
    let field = u32(exponent + 1084 - shift);
    let top = u64_scale(digits, shift);
    let rounded = u64_shr(u64_add(top, vec2u(0x1ff + ((top.x >> 10) & 1), 0)), 10);
    let size = select(rounded + vec2u(0, field << 20), vec2u(0, 0x7ff00000), field > 2045);
    return select(size, vec2u(), all(digits == vec2u())) | vec2u(0, sign_word & 0x80000000);
}

fn double_add(a: vec2u, b: vec2u) -> vec2u {
    let is_swapped = u64_less(double_abs(a), double_abs(b));
    let large = select(a, b, is_swapped);
    let small = select(b, a, is_swapped);
    let exponent = double_exponent(large);
    let aligned = u64_scale(double_digits(small), double_exponent(small) - exponent);
    let digits = u64_add(double_digits(large), i64_negate_if(aligned, a.y ^ b.y));
    let sum = select(large, nearest_double(large.y, exponent, digits), double_is_finite(large));
    let cancelled = vec2u(0, select(0x7ff80000u, 0u, double_is_finite(a)));
    return select(sum, cancelled, all(a == double_negate(b)));
}

fn double_sub(a: vec2u, b: vec2u) -> vec2u { return double_add(a, double_negate(b)); }

fn u128_add(a: vec4u, b: vec4u) -> vec4u {
    let low = u64_add(a.xy, b.xy);
    return vec4u(low, u64_add(u64_add(a.zw, b.zw), vec2u(u32(u64_less(low, a.xy)), 0)));
}

fn u128_product(a: vec2u, b: vec2u) -> vec4u {
    let outer = vec4u(a.x * b.x, mul_high_u32(a.x, b.x), a.y * b.y, mul_high_u32(a.y, b.y));
    let sum = u128_add(outer, vec4u(0, a.x * b.y, mul_high_u32(a.x, b.y), 0));
    return u128_add(sum, vec4u(0, a.y * b.x, mul_high_u32(a.y, b.x), 0));
}

// Shifts right. Any bit that is lost sets the lowest one.
fn u128_shrink(x: vec4u, count: i32) -> vec4u {
    let low = u64_scale(x.xy, -count) | select(u64_scale(x.zw, 64 - count), vec2u(), count == 0);
    return vec4u(low, select(u64_shr(x.zw, u32(count)), vec2u(), count > 63));
}

// The product where a factor is infinite or NaN.
fn double_unbounded_product(a: vec2u, b: vec2u) -> vec2u {
    let is_invalid = double_is_nan(a) | double_is_nan(b) | double_is_zero(a) | double_is_zero(b);
    return vec2u(0, select(((a.y ^ b.y) & 0x80000000) | 0x7ff00000, 0x7ff80000u, is_invalid));
}

fn double_mul(a: vec2u, b: vec2u) -> vec2u {
    let wide = u128_product(double_digits(a), double_digits(b));
    let digits = wide.zw | vec2u(u32(any(wide.xy != vec2u())), 0);
    let product = nearest_double(a.y ^ b.y, double_exponent(a) + double_exponent(b) + 64, digits);
    return select(double_unbounded_product(a, b), product, double_is_finite(a) & double_is_finite(b));
}

fn double_fma(a: vec2u, b: vec2u, c: vec2u) -> vec2u {
    let product = u128_product(double_digits(a), double_digits(b));
    let addend = vec4u(0, 0, double_digits(c));
    let product_exponent = select(double_exponent(a) + double_exponent(b), -4096, product.w == 0);
    let addend_exponent = select(double_exponent(c) - 64, -4096, addend.w == 0);
    let gap = addend_exponent - product_exponent;
    let aligned = u128_shrink(select(addend, product, gap > 0), abs(gap));
    // Where the signs differ, this subtracts.
    let flip = vec4u(u32(i32(a.y ^ b.y ^ c.y) >> 31));
    let sum = u128_add(select(product, addend, gap > 0) ^ flip, aligned) ^ flip;
    let is_negative = i32(sum.w & flip.w) < 0;
    let size = select(sum, u128_add(~sum, vec4u(1, 0, 0, 0)), is_negative);
    let sign_word = select(a.y ^ b.y, c.y, (gap > 0) != is_negative);
    let excess = 64 - i32(u64_leading_zeros(size.zw));
    let exponent = max(product_exponent, addend_exponent) + excess;
    let cancelled = select(0u, flip.w, all(sum == vec4u()));
    let rounded = nearest_double(sign_word & ~cancelled, exponent, u128_shrink(size, excess).xy);
    let unbounded = double_unbounded_product(a, b);
    let is_invalid = double_is_nan(c) | all(unbounded == double_negate(c));
    let special = select(unbounded, vec2u(0, 0x7ff80000), is_invalid);
    let are_finite = double_is_finite(a) & double_is_finite(b);
    return select(special, select(c, rounded, double_is_finite(c)), are_finite);
}

fn double_div(a: vec2u, b: vec2u) -> vec2u {
    let is_huge = !double_is_finite(a) | double_is_zero(b);
    let is_tiny = !double_is_finite(b) | double_is_zero(a);
    if double_is_nan(a) | double_is_nan(b) | (is_huge & is_tiny) { return vec2u(0, 0x7ff80000); }
    if is_huge | is_tiny { return vec2u(0, ((a.y ^ b.y) & 0x80000000) | (u32(is_huge) * 0x7ff00000)); }
    let divisor = double_digits(b);
    var rest = double_digits(a);
    var quotient = vec2u();
    for (var bit = 0; bit < 57; bit++) {
        let fits = !u64_less(rest, divisor);
        rest = u64_shl(select(rest, u64_sub(rest, divisor), fits), 1);
        quotient = u64_add(quotient, quotient) | vec2u(u32(fits), 0);
    }
    quotient.x |= u32(any(rest != vec2u()));
    return nearest_double(a.y ^ b.y, double_exponent(a) - double_exponent(b) - 56, quotient);
}

fn u64_to_double(x: vec2u) -> vec2u { return nearest_double(0, 0, x); }

fn i64_to_double(x: vec2u) -> vec2u { return nearest_double(x.y, 0, i64_abs(x)); }

fn f32_to_double(x: f32) -> vec2u {
    let bits = bitcast<u32>(x);
    let field = (bits >> 23) & 0xff;
    if field == 0xff { return vec2u(bits << 29, u32(i32(bits) >> 3) | 0x7ff00000); }
    let digits = (bits & 0x7fffff) | (u32(field != 0) << 23);
    return nearest_double(bits, i32(max(field, 1)) - 150, vec2u(digits, 0));
}

fn double_to_f32(x: vec2u) -> f32 {
    if double_is_nan(x) { return bitcast<f32>((x.y & 0x80000000) | 0x7fc00000); }
    return nearest_f32(x.y, double_exponent(x), double_digits(x));
}

// The low word only decides ties, so the step to f32 rounds nothing.
fn double_to_half(x: vec2u) -> f32 {
    return round_to_half(double_to_f32(vec2u(0, x.y | u32(x.x != 0))));
}

fn double_to_u64(x: vec2u) -> vec2u {
    let exponent = double_exponent(x);
    if (i32(x.y) < 0) | double_is_nan(x) | (exponent < -62) { return vec2u(); }
    if exponent > 1 { return ~vec2u(); }
    return u64_shr(u64_shl(double_digits(x), 1), u32(1 - exponent));
}

fn double_to_i64(x: vec2u) -> vec2u { return i64_saturate(double_to_u64(double_abs(x)), x.y); }

fn double_to_u32(x: vec2u) -> u32 {
    let wide = double_to_u64(x);
    return select(wide.x, ~0u, wide.y != 0);
}

fn double_to_i32(x: vec2u) -> i32 {
    let size = double_to_u32(double_abs(x));
    return i32(select(min(size, 0x7fffffff), 0 - min(size, 0x80000000), i32(x.y) < 0));
}
