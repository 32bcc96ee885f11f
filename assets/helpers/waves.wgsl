// Waves. A mask has one bit for each of up to 128 lanes.

fn wave_is_first() -> bool { return subgroupExclusiveAdd(1u) == 0; }

fn wave_lowest(mask: vec4u) -> u32 {
    let lanes = select(firstTrailingBit(mask) + vec4u(0, 32, 64, 96), vec4u(127), mask == vec4u());
    return min(min(lanes.x, lanes.y), min(lanes.z, lanes.w));
}

fn wave_has(mask: vec4u, lane: u32) -> bool { return ((mask[lane / 32] >> (lane % 32)) & 1) != 0; }

fn wave_only(lane: u32) -> vec4u {
    return select(vec4u(), vec4u(1u << (lane % 32)), vec4u(lane / 32) == vec4u(0, 1, 2, 3));
}

fn wave_without(mask: vec4u, lane: u32) -> vec4u { return mask & ~wave_only(lane); }

fn wave_lanes_below(lane: u32) -> vec4u {
    return select(vec4u(), wave_only(lane) - 1, vec4u(lane / 32) >= vec4u(0, 1, 2, 3));
}

fn wave_count(mask: vec4u) -> u32 { return dot(countOneBits(mask), vec4u(1)); }

// A vertex shader has no built-in for it, but knows its rank among the active lanes.
fn wave_lane_index() -> u32 {
    var lanes = subgroupBallot(true);
    for (var rank = subgroupExclusiveAdd(1u); rank > 0; rank--) {
        lanes = wave_without(lanes, wave_lowest(lanes));
    }
    return wave_lowest(lanes);
}

// The first lane that is no helper. Once only helpers are left, the first of them, so loops end.
fn wave_leader(is_helper: bool) -> u32 {
    let real = subgroupBallot(!is_helper);
    return wave_lowest(select(real, subgroupBallot(true), all(real == vec4u())));
}

fn wave_match(word: u32) -> vec4u {
    var waiting = subgroupBallot(true);
    var own = vec4u();
    while any(waiting != vec4u()) {
        let is_equal = word == subgroupShuffle(word, wave_lowest(waiting));
        let equals = subgroupBallot(is_equal);
        own = select(own, equals, is_equal);
        waiting &= ~equals;
    }
    return own;
}

fn wave_quad_read(word: u32, lane: u32) -> u32 {
    let top = vec2u(quadBroadcast(word, 0u), quadBroadcast(word, 1u));
    return vec4u(top, quadBroadcast(word, 2u), quadBroadcast(word, 3u))[lane % 4];
}
