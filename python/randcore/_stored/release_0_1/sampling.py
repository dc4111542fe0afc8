"""Release 0.1 had no Hamiltonian paths, and so no divergences."""

UPGRADES = {"Posterior": lambda fields: {**fields, "divergences": 0}}
