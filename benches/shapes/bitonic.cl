//! size 524288 33554432
//! global N
//! local 256
//! out u32 N
//! in u32 N
// Each group sorts its keys in local memory.
kernel void run(global uint *out, global const uint *in) {
    local uint keys[256];
    uint me = get_local_id(0);
    keys[me] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint size = 2; size <= 256; size *= 2)
        for (uint gap = size / 2; gap > 0; gap /= 2) {
            uint partner = me ^ gap;
            if (partner > me) {
                uint a = keys[me], b = keys[partner];
                if ((a > b) == ((me & size) == 0)) {
                    keys[me] = b;
                    keys[partner] = a;
                }
            }
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    out[get_global_id(0)] = keys[me];
}
