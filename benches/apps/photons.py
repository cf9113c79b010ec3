"""MCX-CL: photons in a cube of tissue. This is its benchmark `cube60`, in which 17.7% of the light is absorbed."""
import numpy as np
import pmcxcl
import stages


def run(on_gpu: bool) -> None:
    result = pmcxcl.run(
        nphoton=100_000_000 if on_gpu else 200_000,
        vol=np.ones([60, 60, 60], np.uint8),
        prop=[[0, 0, 1, 1], [0.005, 1, 0.01, 1.37]],
        srcpos=[29, 29, 0],
        srcdir=[0, 0, 1],
        issrcfrom0=1,
        isreflect=0,
        tstart=0,
        tend=5e-9,
        tstep=5e-9,
        **({} if on_gpu else {"compileropt": "-cl-std=CL3.0"}),
    )
    absorbed = result["stat"]["energyabs"] / result["stat"]["energytot"]
    stages.expect(abs(absorbed - 0.177) < 0.004, f"{absorbed:.1%} of the light is absorbed")
    # The flux is normalised to that share, so its shape is what remains to be checked.
    by_depth = result["flux"].sum(axis=(0, 1, 3))
    stages.expect((np.diff(by_depth[5::10]) < 0).all(), "the light does not fade with depth")


stages.main(lambda _on_gpu: None, run)
