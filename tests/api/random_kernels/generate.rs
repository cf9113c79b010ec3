//! Writes random kernels that have no race and no undefined behaviour, so that each has one right result.

use crate::support::Random;
use std::fmt::Write;

/// `out` has this many words for each work-item, and then as many counters.
pub const WORDS_PER_ITEM: usize = 32;
/// `in` has this many words more than four for each work-item.
pub const SPARE_INPUT: usize = 1024;

pub struct Case {
    pub source: String,
    pub offset: [usize; 3],
    pub global: [usize; 3],
    pub local: [usize; 3],
}

#[rustfmt::skip]
const LOCAL_SIZES: &[[usize; 3]] = &[
    [64, 1, 1], [128, 1, 1], [32, 2, 1], [16, 4, 1], [8, 8, 1], [32, 4, 2], [4, 4, 2], [24, 2, 1], [37, 1, 1],
    [13, 4, 1], [3, 5, 2], [1, 32, 1], [100, 1, 1], [1, 1, 1],
];

// In a template, E is an expression, C a condition, U an expression that the whole group shares, V a variable,
// K a small constant and S a block. `g` is the linear global id and `l` the local one.

#[rustfmt::skip]
const EXPRESSIONS: &[&str] = &[
    "(E + E)", "(E - E)", "(E * E)", "(E ^ E)", "(E & E)", "(E | E)", "(E + K)", "(E * K)", "(E << K)", "(E >> K)",
    "(E & 15)", "(E & ~7u)", "(E / (E | 1))", "(E % (E % 64 + 1))", "(E / 32)", "(uint)((int)E / (int)(E % 9 + 1))",
    "(uint)((int)E >> K)", "(C ? E : E)", "(uint)(C)", "min(E, E)", "(uint)max((int)E, (int)E)", "rotate(E, E)",
    "popcount(E)", "mul_hi(E, E)", "(uint)(uchar)E", "(uint)(short)E", "(uint)((ulong)E * E >> 20)",
    "(uint)(((ulong)E << 9) / (E | 1))", "(uint)((float)(E % 999) * 0.37f + sqrt((float)(E % 99)))",
    "(uint)((double)E / (E % 7 + 1.5))", "in[E % n]", "in[g + K]", "in[2 * g + K]", "in[3 * g + K]", "in[n - g]",
    "in[g + U % 512]", "in[U % 512]", "in[y * 3 + K]", "in[clamp((int)g - 3, 0, (int)n - 9)]", "in[(g + U) % n]",
    "(g >= K + 1 ? in[g - 1] : 5)", "(V < n ? in[V] : 3)", "in[g / 64]", "(uint)((global const uchar *)in)[g + K]",
    "(uint)((global const short *)in)[E % n]", "table[E % 8]", "words[E % 6]", "words[U % 6]",
    "(uint)((uchar *)words)[E % 24]", "(uint)bytes[E % 5]", "four.y", "four[E & 3]", "(uint)any(as_int4(four) < 0)",
    "as_uint(as_uchar4(E).wzxy + (uchar4)(1, 2, 3, 4))", "(uint)(as_ulong(four.zx) >> 13)", "(pair.low + pair.high)",
    "apart(E, E)",
];

#[rustfmt::skip]
const CONDITIONS: &[&str] = &[
    "E < E", "(E & 1)", "E % 5 == 0", "U & 2", "U < U", "x < K * 8", "x > 31", "y & 1", "(int)E > 0", "g < n - K", "(C && C)",
    "(C || C)", "g == 77",
];

#[rustfmt::skip]
const STATEMENTS: &[&str] = &[
    "V = E;", "V += E;", "V ^= E;", "V = E;", "words[E % 6] = E;", "words[U % 6] += E;", "((uchar *)words)[E % 24] = E;",
    "bytes[E % 5] = E;", "four += (uint4)(E, E, 1, E);", "four = four.yzwx * 3 + vload4(g, in);", "four ^= vload4(0, in + g);",
    "four += ((global const uint4 *)in)[E % n];", "four.xyz += vload3(g, in);", "four += vload4(0, words + E % 3);",
    "pair = ((global const Pair *)in)[E % n];", "out[g] += E;", "out[n + n - 1 - g] = E;", "out[2 * n + 2 * g + (U & 1)] = E;",
    "((global uint4 *)(out + 4 * n))[g] += four;", "((global uchar *)(out + 8 * n))[g] += E;",
    "((global uchar4 *)(out + 9 * n))[g] = convert_uchar4(four);", "out[10 * n + (g + seed) % n] = E;",
    "out[12 * n + 4 * g + E % 4] = E;", "vstore3(four.wzx, g, out + 16 * n);", "((global Pair *)(out + 20 * n))[g] = pair;",
    "((global ulong *)(out + 22 * n))[g] += (ulong)E << 7;", "atomic_add(out + 32 * n + E % 8, E);",
    "atomic_max(out + 32 * n + 8, E);", "V += atomic_inc(out + 24 * n + g);", "{ uint *p = C ? words + 1 : words + E % 6; *p += E; }",
    "fill(escaping, E); V += escaping[E % 3];", "if (C) return;",
];

#[rustfmt::skip]
const BRANCHES: &[&str] = &[
    "if (C) S", "if (C) S", "if (C) S else S", "if (C) S else S", "switch (E % 5) { case 0: S case 2: S break; case 3: S break; default: S }",
];

/// `@` is the loop's counter.
#[rustfmt::skip]
const LOOPS: &[&str] = &[
    "for (uint @ = 0; @ < E % 5; @++) S", "for (int @ = 0; @ < U % 4; @++) S", "for (uint @ = g; @ < n; @ += n / 3 + 1) { V += in[@]; S }",
    "{ uint @ = 0; do S while (++@ < 4 && C); }", "for (uint *@ = words; @ < words + E % 7; @++) *@ ^= E;",
    "for (global const uint *@ = in + g; @ < in + 3 * n; @ += n) if (C) V += *@;",
    // Two ways into one loop.
    "{ uint @ = 0; if (C) goto middle_@; again_@: V += E; middle_@: V ^= E; if (++@ < 3 && C) goto again_@; }",
];

/// These may stand only where the whole group goes.
#[rustfmt::skip]
const TOGETHER: &[&str] = &[
    "if (C) shared[l] = E; B V += shared[E % size]; B", "shared[size - 1 - l] += E; B if (l >= K) V ^= shared[l - (l > 0)]; B",
    "if (C) atomic_add(&tally[E % 4], E); B V += tally[U % 4]; B", "if (l == 0) tally[1] = E; B same += tally[1]; B",
    "for (uint @ = 0; @ < U % 3 + 1; @++) { same += @; T if (U % 4 == 0) break; }", "if (U & 1) T else T",
    "for (uint @ = size / 2; @ > 0; @ /= 4) { if (l < @) shared[l] += shared[l + @]; B }",
];

/// Private arrays, calls, news from other groups, and loops that groups may differ in.
#[rustfmt::skip]
const NOT_FLAT: &[&str] = &["words[", "words +", ")words", "= words", "bytes", "apart", "fill", "atomic_inc", "< E % 5", "@ = g", "in + g;", "do S", "goto"];

const PRELUDE: &str = "#pragma OPENCL FP_CONTRACT OFF
#define B barrier(CLK_LOCAL_MEM_FENCE);
typedef struct { uint low; ushort high, spare; } Pair;
constant uint table[8] = {3, 1, 4, 1, 5, 9, 2, 6};
__attribute__((noinline)) uint apart(uint a, uint b) { return a * 3 + b; }
__attribute__((noinline)) void fill(uint *to, uint value) { to[value % 3] = value; }
kernel void k(global uint *out, global const uint *in, uint n, uint seed, local uint *shared) {
uint x = get_global_id(0) - get_global_offset(0), y = get_global_id(1) - get_global_offset(1);
uint g = ((get_global_id(2) - get_global_offset(2)) * get_global_size(1) + y) * get_global_size(0) + x;
uint a = g, b = in[g], c = seed, d = get_global_id(0), same = seed * 7, words[6] = {1, 2, 3}, escaping[3] = {0};
uchar bytes[5] = {9, 8, 7, 6, 5};
uint4 four = (uint4)(g, 1, x, seed);
Pair pair = {g, 2, 3};
";

const GROUP_PRELUDE: &str = "local uint tally[4];
uint size = get_local_size(0) * get_local_size(1) * get_local_size(2);
uint l = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
same += get_group_id(0); shared[l] = g; if (l == 0) vstore4(1, 0, tally); B
";

struct Writer {
    random: Random,
    text: String,
    names: usize,
    /// Whether `break` and `continue` have somewhere to go.
    is_in_loop: bool,
    /// Whether to keep to what lets a GPU merge groups.
    is_flat: bool,
}

impl Writer {
    fn expand(&mut self, template: &str, depth: u32) {
        self.names += 1;
        let (name, outer) = (self.names, self.is_in_loop);
        let words = template.split_inclusive(|c: char| !c.is_alphanumeric());
        for (word, rest) in
            words.map(|piece| piece.split_at(piece.trim_end_matches(|c: char| !c.is_alphanumeric()).len()))
        {
            match word {
                "E" if depth == 0 || self.random.below(3) == 0 => {
                    self.one_of(&["V", "V", "V", "g", "x", "y", "U", "(uint)K"], 0)
                }
                "E" => self.one_of(EXPRESSIONS, depth.min(2) - 1),
                "C" => self
                    .one_of(&CONDITIONS[..CONDITIONS.len() - if depth == 0 { 3 } else { 0 }], depth.saturating_sub(1)),
                "U" => self.one_of(&["seed", "same", "(same >> K)", "(seed + K)", "in[K]"], 0),
                "V" if template.starts_with("(V < n") => self.text.push('a'),
                "V" => self.one_of(&["a", "b", "c", "d"], 0),
                "K" => _ = write!(self.text, "{}", self.random.below(9)),
                "S" => {
                    self.is_in_loop = outer || template.contains('@');
                    self.block(depth - 1, false);
                    self.is_in_loop = outer;
                }
                "T" => self.block(depth - 1, true),
                _ => self.text.push_str(word),
            }
            self.text.push_str(&rest.replace('@', &format!("i{name}")));
        }
    }

    fn one_of(&mut self, templates: &[&str], depth: u32) {
        let is_flat = |template: &&str| !NOT_FLAT.iter().any(|part| template.contains(part));
        let templates: Vec<_> =
            templates.iter().copied().filter(|template| !self.is_flat || is_flat(template)).collect();
        let template = self.random.pick(&templates);
        self.expand(template, depth);
    }

    fn block(&mut self, depth: u32, is_together: bool) {
        self.text.push_str("{\n");
        for _ in 0..1 + self.random.below(2 + depth as usize / 3 * 2) {
            match self.random.below(10) {
                0..4 if is_together => self.one_of(&TOGETHER[..if depth == 0 { 4 } else { TOGETHER.len() }], depth),
                0..2 | 4 if depth > 0 => self.one_of(BRANCHES, depth),
                2 | 5..7 if depth > 0 => self.one_of(LOOPS, depth),
                7 if self.is_in_loop && !self.is_flat => self.one_of(&["if (C) break;", "if (C) continue;"], 1),
                _ => self.one_of(STATEMENTS, 1),
            }
            self.text.push('\n');
        }
        self.text.push('}');
    }
}

/// The range has at least `items` work-items.
pub fn case(seed: u64, items: usize, is_flat: bool) -> Case {
    let mut writer = Writer { random: Random(seed), text: PRELUDE.into(), names: 0, is_in_loop: false, is_flat };
    let has_groups = writer.random.below(2) == 0;
    writer.text =
        if has_groups { writer.text + GROUP_PRELUDE } else { writer.text.replace(", local uint *shared", "") };
    if is_flat {
        writer.text = writer.text.replace("same += get_group_id(0);", "same += get_group_id(1);");
    }
    writer.block(3, has_groups);
    writer.text += "\nout[31 * n + g] = a + 3 * b + 5 * c + 7 * d + four.x + four.y * four.z + four.w";
    writer.text += if is_flat { ";\n}\n" } else { " + words[a % 6];\n}\n" };

    let random = &mut writer.random;
    let local = random.pick(LOCAL_SIZES);
    let groups = random.pick(if is_flat { &[2, 4, 5, 8] } else { &[1, 2, 3, 8] });
    let (x, z) = (local[0] * groups, local[2] * random.pick(&[1, 1, 2]));
    let y = items.div_ceil(x * z).next_multiple_of(if is_flat { 1 } else { 4 } * local[1]);
    let offset = random.pick(&[[0; 3], [0; 3], [0; 3], [5, 1, 2], [(1 << 32) - 20, 0, 0]]);
    Case { source: writer.text, offset, global: [x, y, z], local }
}
