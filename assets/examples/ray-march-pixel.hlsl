// dxc -T ps_6_0 -Zi -Qembed_debug
// Marches a ray through a list of shapes, and follows its reflections.

#define SPHERE 0
#define BOX 1
#define RING 2
#define MAX_STEPS 96
#define MAX_BOUNCES 3
#define FAR 60.0

struct Shape {
    float3 center;
    uint kind;
    float3 size;
    float shine;
    float3 color;
};

cbuffer Scene : register(b0) {
    float3 eye;
    uint shapeCount;
    float3 toSun;
    float2 resolution;
};

StructuredBuffer<Shape> shapes : register(t0);

float distanceTo(Shape shape, float3 world) {
    float3 p = world - shape.center;
    switch (shape.kind) {
    case SPHERE:
        return length(p) - shape.size.x;
    case BOX:
        return length(max(abs(p) - shape.size, 0));
    case RING:
        return length(float2(length(p.xz) - shape.size.x, p.y)) - shape.size.y;
    default:
        return p.y;
    }
}

// Moves `at` along the ray until it touches a shape; false if it never does.
bool march(inout float3 at, float3 direction, out uint nearest) {
    nearest = 0;
    float travelled = 0;
    for (uint steps = 0; steps < MAX_STEPS && travelled < FAR; steps++) {
        float clearance = FAR;
        for (uint i = 0; i < shapeCount; i++) {
            float gap = distanceTo(shapes[i], at);
            if (gap < clearance) {
                clearance = gap;
                nearest = i;
            }
        }
        if (clearance < 0.001) return true;
        at += direction * clearance;
        travelled += clearance;
    }
    return false;
}

float3 normalAt(Shape shape, float3 at) {
    float3 slope = 0;
    [loop] for (uint axis = 0; axis < 6; axis++) {
        float3 side = float3(axis / 2 == uint3(0, 1, 2)) * (axis & 1 ? -1 : 1);
        slope += side * distanceTo(shape, at + side * 0.002);
    }
    return normalize(slope);
}

float4 main(float4 pixel : SV_Position) : SV_Target {
    float2 screen = (2 * pixel.xy - resolution) / resolution.y;
    float3 direction = normalize(float3(screen.x, -screen.y, 1.5));
    float3 at = eye;
    float3 color = 0;
    float share = 1;

    [loop] for (uint bounce = 0; bounce < MAX_BOUNCES; bounce++) {
        uint nearest;
        if (!march(at, direction, nearest)) {
            float3 sky = lerp(float3(0.8, 0.85, 0.9), float3(0.2, 0.4, 0.8), saturate(direction.y));
            return float4(color + sky * share, 1);
        }
        Shape shape = shapes[nearest];
        float3 normal = normalAt(shape, at);
        color += shape.color * (0.15 + saturate(dot(normal, toSun))) * (1 - shape.shine) * share;
        share *= shape.shine;
        if (share < 0.02) break;
        direction = reflect(direction, normal);
        at += normal * 0.01;
    }
    return float4(color, 1);
}
