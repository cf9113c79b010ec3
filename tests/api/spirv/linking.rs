//! Modules link with sources, whichever calls the other.

use super::try_program;
use crate::support::*;

const TYPES: &str = "typedef struct { short a, b; } Small;
typedef struct { int a; float b; long c; } Mixed;
typedef struct { int a[40]; } Large;
#define SHUFFLE Small shuffle_small(Small s, global int *p)
#define MIX Mixed mix_up(char before, Mixed m, float3 after)
#define TURN Large turn(Large l, int by)\n";

const CALLER: &str = "SHUFFLE; MIX; TURN;
kernel void k(global int *p) {
    if (get_global_id(0)) return;
    Small s = shuffle_small((Small){p[0], p[1]}, p);
    Mixed m = mix_up(p[2], (Mixed){p[0], p[1], p[2]}, (float3)(1, 2, 3));
    Large l;
    for (int i = 0; i < 40; i++) l.a[i] = i * p[1];
    Large turned = turn(l, p[2]);
    p[0] = s.a * 100 + s.b, p[1] = m.a * 10000 + m.b * 100 + m.c, p[2] = turned.a[1] * 100 + l.a[p[2]];
}";

const CALLEE: &str = "SHUFFLE { return (Small){s.b, s.a + p[2]}; }
MIX { return (Mixed){m.c + before, m.a + after.z, m.b}; }
TURN { l.a[1] = l.a[by] + 1; l.a[by] = 0; return l; }";

/// The executable, or the log.
fn link(env: Env, parts: [Handle; 2]) -> Result<Handle, String> {
    for part in parts {
        let status = raw!(clCompileProgram(part, 0, null(), null(), 0, null(), null(), None, null_mut()));
        assert_eq!(status, CL_SUCCESS, "{}", env.log(part));
    }
    let mut status = 1;
    let linked = raw!(clLinkProgram(env.context, 0, null(), null(), 2, parts.as_ptr(), None, null_mut(), &mut status));
    if status == CL_SUCCESS { Ok(linked) } else { Err(env.log(linked)) }
}

#[test]
fn structs_pass_between_spirv_and_source_in_both_directions() {
    let (env, [caller, callee]) = (Env::new(), [CALLER, CALLEE].map(|part| format!("{TYPES}{part}")));
    let envs = [env, crate::extensions::offline("gfx1100"), crate::extensions::offline("sm_90")];
    for (module, source) in [(&caller, &callee), (&callee, &caller)] {
        for module in modules!(module) {
            let linked = envs.map(|env| link(env, [try_program(env, &module).unwrap(), env.program(source)]).unwrap());
            assert_eq!(env.apply(linked[0], &[2, 3, 5]), [307, 100_503, 1615]);
        }
    }
}

#[test]
fn a_call_with_the_wrong_types_fails_the_link() {
    let (env, [module, _]) = (Env::new(), modules!("int f(int x); kernel void k(global int *p) { *p = f(*p); }"));
    let log =
        link(env, [try_program(env, &module).unwrap(), env.program("int f(double x) { return x; }")]).unwrap_err();
    assert!(log.contains("'f' is called with other types"), "{log}");
}
