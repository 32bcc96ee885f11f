// dxc -T cs_6_0 -Zi -Qembed_debug
// A Gaussian blur in one dispatch: a group caches its tile, blurs the rows, then the columns.

#define TILE 16
#define RADIUS 4
#define SPAN (TILE + 2 * RADIUS)

cbuffer Blur : register(b0) {
    uint2 size;
    float strength;
};

Texture2D<float4> source : register(t0);
RWTexture2D<float4> blurred : register(u0);

static const float weights[RADIUS + 1] = {
    70.0 / 256, 56.0 / 256, 28.0 / 256, 8.0 / 256, 1.0 / 256
};

groupshared float3 texels[SPAN][SPAN];
groupshared float3 rows[SPAN][TILE];

[numthreads(TILE, TILE, 1)]
void main(uint2 group : SV_GroupID, uint2 local : SV_GroupThreadID, uint lane : SV_GroupIndex) {
    int2 corner = int2(group * TILE) - RADIUS;
    for (uint i = lane; i < SPAN * SPAN; i += TILE * TILE) {
        uint2 cell = uint2(i % SPAN, i / SPAN);
        texels[cell.y][cell.x] = source[clamp(corner + int2(cell), 0, int2(size) - 1)].rgb;
    }
    GroupMemoryBarrierWithGroupSync();

    for (uint y = local.y; y < SPAN; y += TILE) {
        float3 across = 0;
        [loop] for (int dx = -RADIUS; dx <= RADIUS; dx++) {
            across += texels[y][local.x + RADIUS + dx] * weights[abs(dx)];
        }
        rows[y][local.x] = across;
    }
    GroupMemoryBarrierWithGroupSync();

    float3 down = 0;
    [loop] for (int dy = -RADIUS; dy <= RADIUS; dy++) {
        down += rows[local.y + RADIUS + dy][local.x] * weights[abs(dy)];
    }
    uint2 pixel = group * TILE + local;
    if (all(pixel < size)) {
        float3 sharp = texels[local.y + RADIUS][local.x + RADIUS];
        blurred[pixel] = float4(lerp(sharp, down, strength), 1);
    }
}
