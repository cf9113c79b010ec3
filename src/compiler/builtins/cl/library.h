// The part of the overlay that all targets share. A target supplies:
//   local_id_of(d), group_id_of(d)   the ids within one launch
//   fence(order, scope)              a memory fence of any order but relaxed
//   meet(flags, scope)               a work-group barrier with its fences
//   is_local(p), is_private(p)       the address space of a generic pointer
//   exp2_of_fraction(x)              2 to a power of about -0.5 to 0.5, within 2 ulp
//   scale(x, n)                      x times 2 to a whole power of -153 to 130, rounded once
//   RARE                             the attribute of a function that few arguments need
//   IMAGE_ACCESS                     the attribute of a function that reads or writes an image
//   ATOMIC_ORDER                     the order of an atomic instruction; if relaxed, fences supply the rest
//   FLOAT_ATOMICS_ARE_EXACT          whether LLVM's own atomic arithmetic on floats is always right
//   LANES_CONTEND                    whether the lanes of a sub-group make their atomic accesses at once
//   CAN_CALL_HOST                    whether a kernel can call a function of the driver
//   IMAGE_SPACE                      the address space that clang gives images
//   Lanes                            an integer with a bit for each lane of a sub-group
//   lane_id(), lane_count()          a work-item's place in its sub-group, and the most that one has
//   first_in_sub_group(id)           some linear id of the sub-group, whichever is cheapest to work with
//   active_lanes()                   the lanes that are here together
//   ballot(vote, members)            those of them whose vote is true
//   read_lane(x, lane, members)      32 bits from a lane, counted modulo their number
//   meet_lanes(members)              a sub-group barrier
//   device_clock(), unit_clock()     the ticks of a clock that the whole device shares, and of a compute unit's

#include "address_spaces.h"
#include "atomics.h"
#include "bfloat16.h"
#include "bits.h"
#include "clock.h"
#include "conversions.h"
#include "half_conversions.h"
#include "images.h"
#include "integers.h"
#include "math.h"
#include "math_edges.h"
#include "media.h"
#include "printf.h"
#include "spirv.h"
#include "synchronise.h"
#include "work_item.h"

#include "polynomials.h"

#include "arcs.h"
#include "elementary.h"

#include "sub_groups.h"

#include "collectives.h"
#include "float_atomics.h"
#include "intel_sub_groups.h"
#include "sanitizer.h"
