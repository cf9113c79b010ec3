//! size 1048576 33554432
//! global N
//! out u32 N
//! in f32 N
//! in f32 65536
// Walks an implicit decision tree of 15 levels.
kernel void run(global uint *leaf, global const float *query, global const float *threshold) {
    float value = query[get_global_id(0)];
    uint node = 1;
    while (node < 32768) node = 2 * node + (value > threshold[node]);
    leaf[get_global_id(0)] = node;
}
