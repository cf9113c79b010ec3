//! size 262144 16777216
//! global N
//! out u32 N*4
//! in u32 N*4
//! in u32 1024
// Ten rounds of a block cipher in the shape of AES: sixteen table look-ups a round.
uint mix_column(global const uint *table, uint a, uint b, uint c, uint d) {
    return table[a & 255] ^ table[256 + (b >> 8 & 255)] ^ table[512 + (c >> 16 & 255)] ^ table[768 + (d >> 24)];
}
kernel void run(global uint4 *out, global const uint4 *in, global const uint *table) {
    uint4 s = in[get_global_id(0)];
    for (uint round = 0; round < 10; round++)
        s = (uint4)(mix_column(table, s.x, s.y, s.z, s.w), mix_column(table, s.y, s.z, s.w, s.x),
                    mix_column(table, s.z, s.w, s.x, s.y), mix_column(table, s.w, s.x, s.y, s.z)) ^ round;
    out[get_global_id(0)] = s;
}
