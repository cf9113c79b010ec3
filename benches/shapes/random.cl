//! size 65536 4194304
//! global N
//! out u32 N
// Counts random points in a circle, with a generator of 64 bits.
uint next(ulong *state) {
    ulong old = *state;
    *state = old * 6364136223846793005UL + 1442695040888963407UL;
    return rotate((uint)((old >> 18 ^ old) >> 27), (uint)(32 - (old >> 59)));
}
kernel void run(global uint *inside) {
    ulong state = get_global_id(0) * 0x9e3779b97f4a7c15UL;
    uint count = 0;
    for (int i = 0; i < 128; i++) {
        uint x = next(&state) >> 17, y = next(&state) >> 17;
        count += x * x + y * y < 1 << 30;
    }
    inside[get_global_id(0)] = count;
}
