"""Molecular dynamics of a box of water, checked against OpenMM's own CPU platform: openmm_water.py BOX_NM PRECISION."""
import sys

import openmm as mm
from openmm import app, unit

side, precision = float(sys.argv[1]), sys.argv[2]
field = app.ForceField("amber14/tip3p.xml")
model = app.Modeller(app.Topology(), [])
model.addSolvent(field, boxSize=mm.Vec3(side, side, side))
system = field.createSystem(model.topology, nonbondedMethod=app.PME, nonbondedCutoff=0.9, constraints=app.HBonds)


def start(platform, properties):
    context = mm.Context(system, mm.LangevinMiddleIntegrator(300, 1, 0.001), mm.Platform.getPlatformByName(platform), properties)
    context.setPositions(model.positions)
    return context


def potential_energy(context):
    return context.getState(getEnergy=True).getPotentialEnergy() / unit.kilojoule_per_mole


ours, reference = start("OpenCL", {"Precision": precision, "OpenCLPlatformIndex": "0"}), start("CPU", {})
for steps in (0, 300):
    ours.getIntegrator().step(steps)
    state = ours.getState(getPositions=True, getEnergy=True)
    reference.setPositions(state.getPositions())
    found, expected = potential_energy(ours), potential_energy(reference)
    assert abs(found - expected) < 2e-3 * abs(expected), f"after {steps} steps the energy is {found}, not {expected}"

heat = state.getKineticEnergy() / unit.kilojoule_per_mole / system.getNumParticles()
assert 1 < heat < 10, f"each atom has a kinetic energy of {heat}"
print("the energies are right")
