// The source of the stored binaries beside this file.
constant uint factors[] = {3, 5};

kernel __attribute__((reqd_work_group_size(8, 1, 1))) void k(global uint *p) {
    local uint mirror[8];
    mirror[get_local_id(0)] = p[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    p[get_global_id(0)] = mirror[7 - get_local_id(0)] * factors[get_group_id(0)] + (uint)round(sqrt(4.0f + get_group_id(0)));
}
