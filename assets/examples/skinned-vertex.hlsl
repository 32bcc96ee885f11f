// dxc -T vs_6_0 -Zi -Qembed_debug
// Blends four bones for each vertex. Its outputs are the inputs of lit-pixel.hlsl.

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

cbuffer Skeleton : register(b2) {
    row_major float3x4 bones[64];
};

struct Vertex {
    float3 position : POSITION;
    float3 normal : NORMAL;
    float4 tangent : TANGENT;
    float2 uv : TEXCOORD;
    uint4 joints : BLENDINDICES;
    float4 weights : BLENDWEIGHT;
};

struct Varyings {
    float4 position : SV_Position;
    float3 world : WORLD;
    float3 normal : NORMAL;
    float4 tangent : TANGENT;
    float2 uv : TEXCOORD;
};

Varyings main(Vertex input) {
    float3x4 skin = 0;
    [unroll] for (int i = 0; i < 4; i++) {
        skin += bones[input.joints[i]] * input.weights[i];
    }

    Varyings output;
    output.world = mul(skin, float4(input.position, 1));
    output.position = mul(viewProjection, float4(output.world, 1));
    output.normal = normalize(mul((float3x3)skin, input.normal));
    output.tangent = float4(normalize(mul((float3x3)skin, input.tangent.xyz)), input.tangent.w);
    output.uv = input.uv;
    return output;
}
