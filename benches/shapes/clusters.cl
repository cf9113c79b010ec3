//! size 131072 4194304
//! global N
//! out u32 N
//! in f32 N*16
//! in f32 512
//! int 16
//! int 32
// The nearest centre of each point, whose features lie side by side.
#pragma OPENCL FP_CONTRACT OFF
kernel void run(global uint *nearest, global const float *points, global const float *centres, int features, int count) {
    int me = get_global_id(0), best = 0;
    float least = INFINITY;
    for (int centre = 0; centre < count; centre++) {
        float distance = 0;
        for (int f = 0; f < features; f++) {
            float d = points[me * features + f] - centres[centre * features + f];
            distance += d * d;
        }
        if (distance < least) least = distance, best = centre;
    }
    nearest[me] = best;
}
