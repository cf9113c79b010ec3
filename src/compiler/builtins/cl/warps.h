// A GPU's sub-group is a warp or wave, or an aligned part of one. The target supplies these for a whole one:
//   warp_size(), warp_lane(), first_in_warp(x), warp_active(), warp_ballot(vote, members),
//   warp_read(x, lane, members), warp_meet(members)

PURE uint __ferricl_sub_group_width(void);

HELPER uint lane_count(void) { return __ferricl_sub_group_width(); }
HELPER bool is_whole_warp(void) { return lane_count() == warp_size(); }
HELPER uint lanes_before(void) { return is_whole_warp() ? 0 : warp_lane() & -lane_count(); }
HELPER Lanes own_part(Lanes all) {
  return is_whole_warp() ? all : all >> lanes_before() & (((Lanes)1 << lane_count()) - 1);
}

HELPER uint lane_id(void) { return warp_lane() - lanes_before(); }
HELPER uint first_in_sub_group(uint x) { return is_whole_warp() ? first_in_warp(x) : x; }
HELPER Lanes active_lanes(void) { return own_part(warp_active()); }
HELPER Lanes ballot(bool vote, Lanes members) { return own_part(warp_ballot(vote, members << lanes_before())); }
HELPER uint read_lane(uint x, uint lane, Lanes members) {
  return warp_read(x, is_whole_warp() ? lane : lanes_before() + lane % lane_count(), members << lanes_before());
}
HELPER void meet_lanes(Lanes members) { warp_meet(members << lanes_before()); }
