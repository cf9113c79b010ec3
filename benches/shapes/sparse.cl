//! size 131072 4194304
//! global N
//! out f32 N
//! in u32 N 32
//! in u32 N*32 N
//! in f32 N*32
//! in f32 N
// A sparse matrix times a vector, an item a row. Rows have 1 to 32 entries in random columns.
kernel void run(global float *y, global const uint *length, global const uint *column, global const float *entry,
                global const float *x) {
    uint row = get_global_id(0), start = row * 32, end = start + length[row];
    float sum = 0;
    for (uint at = start; at <= end; at++) sum += entry[at] * x[column[at]];
    y[row] = sum;
}
