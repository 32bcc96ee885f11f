// dxc -T ps_6_0 -Zi -Qembed_debug
// A metallic-roughness surface under a shadowed sun and a list of point lights.

struct PointLight {
    float3 position;
    float range;
    float3 color;
    float intensity;
};

cbuffer View : register(b0) {
    float4x4 viewProjection;
    float4x4 worldToShadow;
    float3 eye;
    uint lightCount;
    float3 toSun;
    float shadowTexel;
    float3 sunColor;
    float ambient;
};

cbuffer Material : register(b1) {
    float4 tint;
    float metalness;
    float roughness;
    float alphaCutoff;
};

Texture2D<float4> albedoMap : register(t0);
Texture2D<float3> normalMap : register(t1);
Texture2D<float> shadowMap : register(t2);
StructuredBuffer<PointLight> lights : register(t3);
SamplerState surfaceSampler : register(s0);
SamplerComparisonState shadowSampler : register(s1);

struct Varyings {
    float4 position : SV_Position;
    float3 world : WORLD;
    float3 normal : NORMAL;
    float4 tangent : TANGENT;
    float2 uv : TEXCOORD;
};

static const float PI = 3.14159265;

// The light that leaves toward v, for unit light that arrives from l.
float3 reflectance(float3 albedo, float3 n, float3 v, float3 l) {
    float3 h = normalize(v + l);
    float nl = saturate(dot(n, l));
    float nv = saturate(dot(n, v));
    float nh = saturate(dot(n, h));

    float alpha = roughness * roughness;
    float slope = nh * nh * (alpha * alpha - 1) + 1;
    float facets = alpha * alpha / max(PI * slope * slope, 1e-6);
    float visibility = 0.5 / max(lerp(2 * nl * nv, nl + nv, alpha), 1e-4);
    float3 headOn = lerp(0.04, albedo, metalness);
    float3 fresnel = lerp(headOn, 1, pow(1 - saturate(dot(v, h)), 5));

    return (albedo * (1 - metalness) / PI + facets * visibility * fresnel) * nl;
}

// Nine comparisons soften the shadow's edge.
float sunlight(float3 world) {
    float3 at = mul(worldToShadow, float4(world, 1)).xyz;
    float lit = 0;
    [loop] for (int y = -1; y <= 1; y++) {
        [loop] for (int x = -1; x <= 1; x++) {
            float2 uv = at.xy + float2(x, y) * shadowTexel;
            lit += shadowMap.SampleCmpLevelZero(shadowSampler, uv, at.z);
        }
    }
    return lit / 9;
}

float4 main(Varyings input) : SV_Target {
    float4 albedo = albedoMap.Sample(surfaceSampler, input.uv) * tint;
    float3 bump = normalMap.Sample(surfaceSampler, input.uv) * 2 - 1;
    if (albedo.a < alphaCutoff) discard;

    float3 bitangent = cross(input.normal, input.tangent.xyz) * input.tangent.w;
    float3 n = normalize(bump.x * input.tangent.xyz + bump.y * bitangent + bump.z * input.normal);
    float3 v = normalize(eye - input.world);

    float3 color = albedo.rgb * ambient;
    color += reflectance(albedo.rgb, n, v, toSun) * sunColor * sunlight(input.world);
    for (uint i = 0; i < lightCount; i++) {
        PointLight light = lights[i];
        float3 toLight = light.position - input.world;
        float gap = length(toLight);
        if (gap > light.range) continue;
        float fade = saturate(1 - gap / light.range);
        float3 arriving = light.color * light.intensity * fade * fade;
        color += reflectance(albedo.rgb, n, v, toLight / gap) * arriving;
    }
    return float4(color, albedo.a);
}
