// The part of the overlay that all targets share. A target supplies:
//   local_id_of(d), group_id_of(d)   the ids within one launch
//   fence(order, scope)              a memory fence of any order but relaxed
//   meet(flags, scope)               a work-group barrier with its fences
//   is_local(p), is_private(p)       the address space of a generic pointer
//   exp2_of_fraction(x)              2 to a power of about -0.5 to 0.5, within 2 ulp
//   scale(x, n)                      x times 2 to a whole power of -150 to 128, rounded once
//   ATOMIC_ORDER                     the order of an atomic instruction; if relaxed, fences supply the rest

#include "address_spaces.h"
#include "atomics.h"
#include "math.h"
#include "media.h"
#include "printf.h"
#include "synchronise.h"
#include "work_item.h"
