// Kernels with planted mistakes. With -DMENDED each is its correct twin.
//
// A comment that starts with "!" names what is to be reported for its line. cases.py launches each kernel with 128
// work-items in groups of 64. Unless it says otherwise for the kernel's name, `a` and `b` have 128 ints, `b` is read-only,
// `t` has 64 ints, and `n` is 1.

#ifdef MENDED
#define EITHER(wrong, right) right
#else
#define EITHER(wrong, right) wrong
#endif

#define PARAMETERS global int *a, global int *b, local int *t, int n
#define I ((int)get_global_id(0))
#define L ((int)get_local_id(0))
#define MEET barrier(CLK_LOCAL_MEM_FENCE)

// Buffers

kernel void write_past_end(PARAMETERS) {
  a[I + EITHER(1, 0)] = 7; // ! out-of-bounds
}

kernel void read_past_end(PARAMETERS) {
  a[I] = b[I + EITHER(n, 0)]; // ! out-of-bounds
}

kernel void read_before_start(PARAMETERS) {
  a[I] = b[I - EITHER(n, 0)]; // ! out-of-bounds
}

kernel void write_far_away(PARAMETERS) {
  a[I + ((long)n << EITHER(40, 63)) * 2] = 7; // ! out-of-bounds
}

kernel void one_byte_too_far(PARAMETERS) {
  if (I == 0)
    ((global char *)a)[EITHER(512, 511)] = 1; // ! out-of-bounds
}

kernel void loop_one_too_long(PARAMETERS) {
  int sum = 0;
  for (int j = 0; j < 128 + EITHER(n, 0); j++)
    sum += b[j]; // ! out-of-bounds
  a[I] = sum;
}

kernel void walking_pointer(PARAMETERS) {
  int sum = 0;
  for (global int *p = b; p != b + 128 + EITHER(n, 0); p++)
    sum += *p; // ! out-of-bounds
  a[I] = sum;
}

kernel void either_buffer(PARAMETERS) {
  global int *p = I & 1 ? b + EITHER(1, 0) : b;
  a[I] = p[I]; // ! out-of-bounds
}

kernel void vector_load_over_end(PARAMETERS) {
  a[I] = vload4(0, b + min(I, EITHER(125, 124))).w; // ! out-of-bounds
}

kernel void vector_store_over_end(PARAMETERS) {
  if (I < EITHER(43, 42))
    vstore3((int3)I, I, a); // ! out-of-bounds
}

kernel void atomic_past_end(PARAMETERS) {
  atomic_inc(a + I + EITHER(n, 0)); // ! out-of-bounds
}

kernel void exchange_past_end(PARAMETERS) {
  volatile global int *p = a + I + EITHER(n, 0);
  while (atomic_cmpxchg(p, 0, 1) != 0 && n == 0) // ! out-of-bounds
    ;
}

kernel void second_result_past_end(PARAMETERS) {
  t[L] = fract(I * 0.3f, (global float *)a + I + EITHER(n, 0)); // ! out-of-bounds
}

typedef struct {
  int first, rest[2];
} Triple;

kernel void struct_copy_over_end(PARAMETERS) {
  if (I < EITHER(43, 42))
    ((global Triple *)a)[I] = ((global Triple *)b)[0]; // ! out-of-bounds
}

kernel void group_copy_too_long(PARAMETERS) {
  event_t done = async_work_group_copy(t, b + 64 + EITHER(n, 0), 64, 0); // ! out-of-bounds
  wait_group_events(1, &done);
  a[I] = t[L];
}

void put(global int *to, int index) {
  to[index] = 7; // ! out-of-bounds in_a_callee
}

void put_next(global int *to) { put(to, I + EITHER(1, 0)); }

kernel void in_a_callee(PARAMETERS) { put_next(a); }

kernel void pointer_from_memory(PARAMETERS) {
  global int *both[2] = {a, b};
  a[I] = both[n][I + EITHER(n, 0)]; // ! out-of-bounds
}

kernel void sub_buffer_into_parent(PARAMETERS) {
  a[I + EITHER(n, 0)] = 7; // ! out-of-bounds
}

kernel void null_argument(PARAMETERS) {
  if (EITHER(true, a))
    a[I] = 7; // ! null-pointer
}

kernel void misaligned_int(PARAMETERS) {
  if (I < 100)
    a[I] = *(global int *)((global char *)b + 4 * I + EITHER(n, 4)); // ! misaligned
}

kernel void misaligned_vector(PARAMETERS) {
  if (I < 16)
    ((global int4 *)(a + EITHER(n, 4)))[I] = 7; // ! misaligned
}

kernel void write_to_read_only(PARAMETERS) {
  EITHER(b, a)[I] = 7; // ! write-to-read-only
}

kernel void write_only_read(PARAMETERS) {
  a[I] = EITHER(a, b)[I] + 1; // ! read-of-write-only
}

kernel void write_only_components(PARAMETERS) {
  if (I < 32)
    ((global int4 *)a)[I].y EITHER(+=, =) 7; // ! read-of-write-only
}

// SVM

kernel void svm_past_end(PARAMETERS) {
  a[I + EITHER(n, 0)] = 7; // ! out-of-bounds
}

kernel void svm_inside_before_start(PARAMETERS) {
  a[I - EITHER(65, 64)] = 7; // ! out-of-bounds
}

kernel void svm_freed(PARAMETERS) {
  t[L] = EITHER(a, b)[I]; // ! use-after-free
}

kernel void svm_linked_past_end(PARAMETERS) {
  global int *target = *(global int *global *)a;
  target[I + EITHER(n, 0)] = 7; // ! out-of-bounds
}

kernel void svm_linked_freed(PARAMETERS) {
  global int *target = ((global int *global *)a)[EITHER(1, 0)];
  target[I] = 7; // ! use-after-free
}

// Variables

kernel void local_argument_past_end(PARAMETERS) {
  t[L + EITHER(n, 0)] = I; // ! out-of-bounds
}

kernel void local_array_past_end(PARAMETERS) {
  local int tile[64], neighbour[64];
  neighbour[L] = 1;
  tile[L] = I;
  MEET;
  a[I] = tile[L + EITHER(n, 0)] + neighbour[L]; // ! out-of-bounds
}

kernel void private_array_past_end(PARAMETERS) {
  int own[4] = {1, 2, 3, 4};
  own[I % EITHER(5, 4)] = 7; // ! out-of-bounds
  a[I] = own[n];
}

kernel void private_array_fixed_index(PARAMETERS) {
  int own[4] = {I, I, I, I}, *last = own + EITHER(4, 3);
  a[I] = *last; // ! out-of-bounds
}

int sum_of(const int *values, int count) {
  int sum = 0;
  for (int j = 0; j < count; j++)
    sum += values[j]; // ! out-of-bounds private_array_in_a_callee
  return sum;
}

kernel void private_array_in_a_callee(PARAMETERS) {
  int own[3] = {I, n, 3};
  a[I] = sum_of(own, EITHER(4, 3));
}

constant int table[5] = {1, 2, 3, 4, 5};

kernel void constant_table_past_end(PARAMETERS) {
  a[I] = table[I % EITHER(6, 5)]; // ! out-of-bounds
}

#if __OPENCL_C_VERSION__ >= 200
global int counters[128];

kernel void program_variable_past_end(PARAMETERS) {
  counters[I + EITHER(n, 0)] = I; // ! out-of-bounds
}

kernel void generic_pointer_past_end(PARAMETERS) {
  int *p = L & 1 ? (int *)(t + L) : (int *)(a + I);
  p[EITHER(L == 63, 0)] = 7; // ! out-of-bounds
}
#endif

// Barriers

kernel void barrier_in_a_branch(PARAMETERS) {
  if (L < EITHER(32, 64 * n))
    MEET; // ! divergent-barrier
  a[I] = 7;
}

kernel void barrier_after_a_return(PARAMETERS) {
  if (I >= EITHER(100, 64) * n)
    return;
  t[L] = I;
  MEET; // ! divergent-barrier
  a[I] = t[0];
}

kernel void barrier_in_an_uneven_loop(PARAMETERS) {
  int sum = 0;
  for (int j = L; j < EITHER(100, 128) * n; j += 64) {
    sum += b[j];
    MEET; // ! divergent-barrier
  }
  a[I] = sum;
}

kernel void two_different_barriers(PARAMETERS) {
  if (EITHER(L, I / 64) & n) {
    a[I] = 1;
    MEET; // ! divergent-barrier
  } else {
    a[I] = 2;
    MEET; // ! divergent-barrier
  }
}

#if __OPENCL_C_VERSION__ >= 200
kernel void collective_in_a_branch(PARAMETERS) {
  if (L < EITHER(10, 64) * n)
    a[I] = work_group_reduce_add(L); // ! divergent-barrier
}

kernel void sub_group_collective_in_a_branch(PARAMETERS) {
  if (EITHER(get_sub_group_local_id() < 2, get_sub_group_id() == 0))
    a[I] = sub_group_reduce_add(1); // ! divergent-barrier
}
#endif

// Races in local memory

kernel void no_barrier_before_reading(PARAMETERS) {
  t[L] = I; // ! local-race
  EITHER(, MEET);
  a[I] = t[63 - L]; // ! local-race
}

kernel void no_barrier_before_writing(PARAMETERS) {
  t[L] = I;
  MEET;
  int next = t[(L + 1) % 64]; // ! local-race
  EITHER(, MEET);
  t[L] = next; // ! local-race
}

kernel void two_writers(PARAMETERS) {
  t[L / EITHER(2, 1)] = I; // ! local-race
}

kernel void writers_of_one_flag(PARAMETERS) {
  local int flag;
  flag = EITHER(L, n); // ! local-race
  MEET;
  a[I] = flag;
}

kernel void barrier_for_other_memory(PARAMETERS) {
  t[L] = I; // ! local-race
  barrier(EITHER(CLK_GLOBAL_MEM_FENCE, CLK_LOCAL_MEM_FENCE));
  a[I] = t[63 - L]; // ! local-race
}

kernel void reduction_without_barriers(PARAMETERS) {
  t[L] = b[I];
  MEET;
  for (int step = 32; step > 0; step /= 2) {
    if (L < step)
      t[L] += t[L + step]; // ! local-race
    EITHER(, MEET);
  }
}

kernel void atomics_and_an_early_read(PARAMETERS) {
  t[L] = 0;
  MEET;
  atomic_inc(t + L % 4); // ! local-race
  EITHER(, MEET);
  a[I] = t[3]; // ! local-race
}

kernel void neighbouring_bytes(PARAMETERS) {
  local char bytes[65];
  bytes[L] = L;                // ! local-race
  bytes[L + EITHER(1, 0)] = 0; // ! local-race
}

// The CPU's alone: races in global memory, and memory that nobody has written

kernel void all_add_to_one_total(PARAMETERS) {
  EITHER(a[0] += I, atomic_add(a, I)); // ! global-race
}

kernel void all_shift_in_place(PARAMETERS) {
  a[I] = EITHER(a, b)[(I + 1) % 128] + 1; // ! global-race
}

kernel void all_trust_a_barrier_across_groups(PARAMETERS) {
  a[I] = I; // ! global-race
  barrier(CLK_GLOBAL_MEM_FENCE);
  t[L] = a[I ^ EITHER(64, 1)]; // ! global-race
}

kernel void all_fresh_buffer(PARAMETERS) {
  if (I % EITHER(2, 1) == 0)
    a[I] = n;
  a[I] = b[a[I] & 1]; // ! unwritten
}

kernel void all_fresh_local(PARAMETERS) {
  if (L < EITHER(32, 64) + 32 * (I < 64))
    t[L] = 1;
  MEET;
  a[I] = t[63 - L]; // ! unwritten
}

kernel void all_unset_variable(PARAMETERS) {
  int sum EITHER(, = 0);
  sum += b[I]; // ! unwritten
  a[I] = sum;
}

kernel void all_unset_element(PARAMETERS) {
  int own[4];
  for (int j = 0; j < EITHER(3, 4); j++)
    own[j] = j;
  a[I] = own[I % 4]; // ! unwritten
}

// The host's

kernel void mapped_argument(PARAMETERS) { // ! mapped-buffer
  t[L] = a[I];
}

kernel void mapped_for_reading(PARAMETERS) {
  EITHER(a[I], t[L]) = 7; // ! write-to-mapped
}
