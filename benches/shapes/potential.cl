//! size 2048 32768
//! global N
//! out f64 N
//! in f64 N*3
//! int N
// A screened pair potential with a cut-off, in double precision.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void run(global double *energy, global const double *place, int n) {
    int me = get_global_id(0);
    double3 here = vload3(me, place);
    double sum = 0;
    for (int other = 0; other < n; other++) {
        double3 d = vload3(other, place) - here;
        double r = sqrt(dot(d, d));
        if (other != me && r < 0.7) sum += exp(-3 * r) / r;
    }
    energy[me] = sum;
}
