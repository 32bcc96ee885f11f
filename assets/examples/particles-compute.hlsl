// dxc -T cs_6_0 -Zi -Qembed_debug
// Moves particles, appends those that live on, and counts them by speed with atomics.

#define BINS 64

struct Particle {
    float3 position;
    float age;
    float3 velocity;
    uint bounces;
};

cbuffer Simulation : register(b0) {
    float3 gravity;
    float timeStep;
    uint particleCount;
    float lifetime;
    float restitution;
    float topSpeed;
};

StructuredBuffer<Particle> particles : register(t0);
AppendStructuredBuffer<Particle> survivors : register(u0);
RWStructuredBuffer<uint> histogram : register(u1);
RWByteAddressBuffer mostBounces : register(u2);

// Counting within the group first leaves one global atomic for each bin.
groupshared uint bins[BINS];

[numthreads(BINS, 1, 1)]
void main(uint id : SV_DispatchThreadID, uint lane : SV_GroupIndex) {
    bins[lane] = 0;
    GroupMemoryBarrierWithGroupSync();

    if (id < particleCount) {
        Particle particle = particles[id];
        particle.age += timeStep;
        particle.velocity += gravity * timeStep;
        particle.position += particle.velocity * timeStep;
        if (particle.position.y < 0 && particle.velocity.y < 0) {
            particle.position.y = -particle.position.y;
            particle.velocity.y *= -restitution;
            mostBounces.InterlockedMax(0, ++particle.bounces);
        }
        if (particle.age < lifetime) {
            survivors.Append(particle);
            uint bin = saturate(length(particle.velocity) / topSpeed) * (BINS - 1);
            InterlockedAdd(bins[bin], 1);
        }
    }
    GroupMemoryBarrierWithGroupSync();

    if (bins[lane] != 0) InterlockedAdd(histogram[lane], bins[lane]);
}
