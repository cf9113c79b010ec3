//! size 1024 8192
//! global N N
//! out f32 N*N
//! image N
//! int N
// Turns and scales a picture of RGBA bytes by sampling between its pixels. The steps are exact in a texture unit too.
kernel void run(global float *grey, read_only image2d_t picture, int n) {
    const sampler_t blend = CLK_FILTER_LINEAR | CLK_ADDRESS_CLAMP_TO_EDGE;
    int x = get_global_id(0), y = get_global_id(1);
    float2 place = (float2)(0.75f * x + 0.125f * y, 0.75f * y - 0.125f * x + n / 8);
    grey[y * n + x] = dot(read_imagef(picture, blend, place), (float4)(0.3f, 0.59f, 0.11f, 0.01f));
}
