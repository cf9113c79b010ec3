//! size 1024 8192
//! global N N
//! out u32 N*N
//! in u32 N*N
//! int N
// A 5 by 5 binomial filter on RGBA bytes, clamped at the edges. Every sum is exact.
constant float weight[5] = {1, 4, 6, 4, 1};
kernel void run(global uchar4 *out, global const uchar4 *in, int n) {
    int x = get_global_id(0), y = get_global_id(1);
    float4 sum = 0;
    for (int dy = -2; dy <= 2; dy++)
        for (int dx = -2; dx <= 2; dx++) {
            int at = clamp(y + dy, 0, n - 1) * n + clamp(x + dx, 0, n - 1);
            sum += convert_float4(in[at]) * (weight[dy + 2] * weight[dx + 2]);
        }
    out[y * n + x] = convert_uchar4_sat(sum / 256);
}
