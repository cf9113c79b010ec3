//! size 1048576 33554432
//! global N
//! out f32 N*4
//! in f32 N*4
//! int 1024
// One radix-2 pass of a Stockham transform.
kernel void run(global float2 *out, global const float2 *in, int span) {
    int i = get_global_id(0), k = i & (span - 1);
    float angle = -M_PI_F * k / span, c = cos(angle), s = sin(angle);
    float2 a = in[i], b = in[i + get_global_size(0)];
    b = (float2)(b.x * c - b.y * s, b.x * s + b.y * c);
    out[2 * i - k] = a + b;
    out[2 * i - k + span] = a - b;
}
