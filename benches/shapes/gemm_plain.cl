//! size 512 2048
//! global N N
//! out f32 N*N
//! in f32 N*N
//! in f32 N*N
//! int N
// A matrix product as everyone first writes it.
kernel void run(global float *c, global const float *a, global const float *b, uint n) {
    uint col = get_global_id(0), row = get_global_id(1);
    if (col >= n || row >= n) return;
    c[row * n + col] = 0;
    for (uint k = 0; k < n; k++) c[row * n + col] += a[row * n + k] * b[k * n + col];
}
