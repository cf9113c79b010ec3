//! size 4096 16384
//! global N*64
//! local 64
//! out f32 N
//! in f32 N*N
//! in f32 N
//! int N
// A matrix times a vector as it is written for GPUs: a group a row, with strided reads and a tree of sums.
kernel void run(global float *y, global const float *a, global const float *x, int n) {
    local float part[64];
    int me = get_local_id(0), row = get_group_id(0);
    float sum = 0;
    for (int at = me; at < n; at += get_local_size(0)) sum += a[row * n + at] * x[at];
    part[me] = sum;
    for (int step = 32; step > 0; step >>= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < step) part[me] += part[me + step];
    }
    if (me == 0) y[row] = part[0];
}
