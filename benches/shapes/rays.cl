//! size 512 4096
//! global N N
//! local 8 8
//! out f32 N*N*4
//! in f32 256
//! int N
// Shades the nearest of 64 spheres along each ray.
kernel void run(global float4 *picture, global const float4 *spheres, int n) {
    int x = get_global_id(0), y = get_global_id(1), hit = -1;
    float3 eye = (float3)(0.5f, 0.5f, -2), ray = normalize((float3)((float)x / n, (float)y / n, 0) - eye);
    float nearest = INFINITY;
    for (int i = 0; i < 64; i++) {
        float3 to_centre = spheres[i].xyz - eye;
        float along = dot(to_centre, ray), radius = 0.15f * spheres[i].w;
        float3 across = to_centre - along * ray;
        float room = radius * radius - dot(across, across);
        if (room > 0 && along - sqrt(room) < nearest) nearest = along - sqrt(room), hit = i;
    }
    float4 colour = (float4)(0.2f, 0.3f, 0.5f, 1);
    if (hit >= 0) {
        float3 normal = normalize(eye + nearest * ray - spheres[hit].xyz);
        float light = fmax(dot(normal, (float3)(0.48f, 0.6f, -0.64f)), 0.1f);
        colour = spheres[hit] * light + pow(light, 12.5f);
    }
    picture[y * n + x] = colour;
}
