// dxc -T ps_6_0 -Zi -Qembed_debug
// A glossy ball under three lamps. It has a bug, which the manual's page on debugging finds.

cbuffer Material : register(b0) {
    float3 tint;
    float glossiness;
};

static const float3 LAMPS[3] = {
    float3(0.0, 0.0, 1.0),
    float3(-0.48, 0.6, 0.64),
    float3(0.8, -0.6, 0.0),
};

float4 main(float2 uv : TEXCOORD) : SV_Target {
    float2 p = float2(2.2, -2.2) * (uv - 0.5);
    float r2 = dot(p, p);
    if (r2 > 1) discard;

    float3 n = float3(p, sqrt(saturate(1 - r2)));
    float3 view = float3(0, 0, 1);
    float3 color = 0.05;
    [loop] for (uint i = 0; i < 3; i++) {
        float facing = dot(n, LAMPS[i]);
        if (facing > 0.75) {
            float3 mirror = reflect(-LAMPS[i], n);
            float aim = dot(mirror, view);
            float shine = pow(aim, 8 + 40 * glossiness);
            color += 0.5 * shine;
        }
        color += 0.45 * tint * saturate(facing);
    }
    return float4(color, 1);
}
