// What the sanitizer's checks call. sites.rs describes the data, and passes/sanitize/ makes the calls.

// These are inlined.

__attribute__((always_inline)) ulong __check_group_id(void) {
  return (get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) + get_group_id(0);
}

// Every work-item of the group calls this at one place in the code, with the number of where it has come from.
__attribute__((always_inline)) uint __check_group_agrees(local uint *votes, uint origin) {
  votes[0] = origin;
  votes[1] = true;
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (votes[0] != origin)
    votes[1] = false;
  barrier(CLK_LOCAL_MEM_FENCE);
  uint agrees = votes[1];
  barrier(CLK_LOCAL_MEM_FENCE);
  return agrees;
}

__attribute__((always_inline)) uint __check_sub_group_is_whole(void) {
  return ballot(true, all_lanes()) == all_lanes();
}

// These are linked after the optimiser has run, which takes them to touch none of the kernel's memory.

typedef struct {
  ulong count, object, offset, detail, item;
} Finding;

__attribute__((cold)) void __check_report(ulong findings, uint site, uint object, ulong offset, ulong detail,
                                          ulong item) {
  global Finding *finding = (global Finding *)(findings + 8) + site;
  if (__scoped_atomic_fetch_add(&finding->count, 1, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE) == 0) {
    finding->object = object, finding->offset = offset, finding->detail = detail, finding->item = item;
    *(global ulong *)findings = true;
  }
}

typedef struct {
  ulong base, size, readable, writable;
} Allocation;

// An address just past the end counts as within.
uint __check_find_allocation(ulong table, uint count, ulong address) {
  global const Allocation *allocations = (global const Allocation *)table;
  uint low = 1, high = count;
  while (high - low > 1) {
    uint middle = (low + high) / 2;
    if (allocations[middle].base <= address)
      low = middle;
    else
      high = middle;
  }
  return address - allocations[low].base <= allocations[low].size ? low : 0;
}

enum { CELL_BYTES = 15, CELL_EFFECT = 3 << 4, CELL_WRITE = 2 << 4, CELL_VALUE = 63 << 6, CELL_ITEM = 4095 << 12 };
enum { CELL_MANY = 1 << 24, CELL_EPOCH_SHIFT = 37 };

HELPER bool is_of_same_epoch(ulong old, ulong own) { return (old ^ own) >> CELL_EPOCH_SHIFT == 0; }
HELPER bool is_by_others(ulong old, ulong own) { return (old ^ own) & (CELL_ITEM | CELL_MANY); }

// Only writes have a value, and two of the same value do no harm.
HELPER bool races_with(ulong old, ulong own) {
  return is_of_same_epoch(old, own) && old & own & CELL_BYTES && is_by_others(old, own) &&
         (old ^ own) & (CELL_EFFECT | CELL_VALUE);
}

// A cell remembers one access, so it keeps that which is likelier to race with a later one.
HELPER ulong next_cell(ulong old, ulong own) {
  if (!is_of_same_epoch(old, own) || !(old & own & CELL_BYTES) || (own & CELL_EFFECT) == CELL_WRITE)
    return own;
  if ((old ^ own) & (CELL_EFFECT | CELL_BYTES))
    return (old & CELL_EFFECT) == CELL_WRITE ? old : own;
  return is_by_others(old, own) ? old | CELL_MANY : old;
}

// Notes an access of local memory. Returns the cell of one that it races with, or 0.
ulong __check_local_access(ulong cells, uint start, uint bytes, ulong access) {
  ulong rival = 0;
  for (uint at = start, end = start + bytes; at < end; at = (at | 3) + 1) {
    global ulong *cell = (global ulong *)cells + at / 4;
    ulong own = access | (((end - at < 4 ? 1 << (end - at) : 16) - 1) << at % 4 & CELL_BYTES);
    ulong old = __scoped_atomic_load_n(cell, __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP), next = next_cell(old, own);
    rival = races_with(old, own) ? old : rival;
    if (next != old && LANES_CONTEND) {
      old = __scoped_atomic_exchange_n(cell, next, __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP);
      rival = races_with(old, own) ? old : rival;
    } else if (next != old) {
      __scoped_atomic_store_n(cell, next, __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP);
    }
  }
  return rival;
}

#if CAN_CALL_HOST
typedef struct {
  ulong (*observe)(ulong observer, ulong address, ulong bytes, ulong group, ulong fields, uint epoch);
} Observer;

ulong __check_observe(ulong observer, ulong address, ulong bytes, ulong group, ulong fields, uint epoch) {
  return ((global Observer *)observer)->observe(observer, address, bytes, group, fields, epoch);
}
#endif
