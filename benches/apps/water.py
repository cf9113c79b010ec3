"""OpenMM: molecular dynamics of a box of water, with PME."""
import pickle
from pathlib import Path
from typing import Any

import openmm as mm
import stages
from openmm import unit


def start(system: Any, positions: Any, platform: str) -> tuple[Any, float]:
    """The context, and its potential energy."""
    context = mm.Context(system, mm.LangevinMiddleIntegrator(300, 1, 0.001), mm.Platform.getPlatformByName(platform))
    context.setPositions(positions)
    return context, context.getState(getEnergy=True).getPotentialEnergy() / unit.kilojoule_per_mole


def prepare(on_gpu: bool) -> None:
    from openmm import app

    field, model, side = app.ForceField("amber14/tip3p.xml"), app.Modeller(app.Topology(), []), 6.2 if on_gpu else 3.0
    model.addSolvent(field, boxSize=mm.Vec3(side, side, side))
    system = field.createSystem(model.topology, nonbondedMethod=app.PME, nonbondedCutoff=0.9, constraints=app.HBonds)
    Path("box").write_bytes(pickle.dumps((system, model.positions, start(system, model.positions, "CPU")[1])))


def run(on_gpu: bool) -> None:
    system, positions, expected = pickle.loads(Path("box").read_bytes())
    context, energy = start(system, positions, "OpenCL")
    stages.expect(abs(energy - expected) < 2e-3 * abs(expected), f"the energy is {energy}, not {expected}")
    context.getIntegrator().step(10000 if on_gpu else 100)
    heat = context.getState(getEnergy=True).getKineticEnergy() / unit.kilojoule_per_mole / system.getNumParticles()
    stages.expect(1 < heat < 10, f"each atom has a kinetic energy of {heat}")


stages.main(prepare, run)
