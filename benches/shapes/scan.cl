//! size 4194304 67108864
//! global N
//! local 256
//! out u32 N
//! in u32 N 1000
//! scratch 1024
// An inclusive prefix sum in each group, by doubling.
kernel void run(global uint *out, global const uint *in, local uint *sums) {
    uint me = get_local_id(0);
    sums[me] = in[get_global_id(0)];
    for (uint gap = 1; gap < get_local_size(0); gap *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        uint before = me >= gap ? sums[me - gap] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[me] += before;
    }
    out[get_global_id(0)] = sums[me];
}
