//! size 1024 8192
//! global N N
//! local 16 16
//! out f32 N*N
//! in f32 N*N
//! int N
// A 3 by 3 median filter that sorts in a private array.
kernel void run(global float *out, global const float *in, int n) {
    int x = get_global_id(0), y = get_global_id(1), count = 0;
    if (x < 1 || y < 1 || x >= n - 1 || y >= n - 1) return;
    float window[9];
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) {
            float value = in[(y + dy) * n + x + dx];
            int at = count++;
            for (; at > 0 && window[at - 1] > value; at--) window[at] = window[at - 1];
            window[at] = value;
        }
    out[y * n + x] = window[4];
}
